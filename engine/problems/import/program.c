/* A package's programs, and their languages. */
#include "engine/problems/import/importer.h"

static const struct language *next_language(const struct draft *draft, const struct language *after)
{
	return draft->options->catalog ? catalog_next(draft->options->catalog, "", after) : NULL;
}

const struct language *draft_language_of(const struct draft *draft, const char *file_name)
{
	const struct language *best = NULL;
	for (const struct language *each = NULL; (each = next_language(draft, each));)
		if (language_is_source(each, file_name) &&
		    (!best || each->priority > best->priority))
			best = each;
	return best;
}

const struct language *draft_language_named(const struct draft *draft, const char *name)
{
	const struct language *each = NULL;
	while ((each = next_language(draft, each)) && !language_is_named(each, name))
		;
	return each;
}

void draft_add_to_program(json_object *program, struct package_file *file, const char *name)
{
	json_object *files = draft_list(program, "files");
	package_use(file);
	for (size_t i = 0; i < json_count(files); i++)
		if (strcmp(json_text_at(json_object_array_get_idx(files, i), "name", ""), name) ==
		    0)
			return;
	json_object *added = draft_add_content(files, NULL, file, false);
	json_add_text(added, "name", name);
	if (file->executable)
		json_add_bool(added, "executable", true);
}

static bool has_stem(const char *name, const char *stem)
{
	size_t size = strlen(stem);
	return strncasecmp(name, stem, size) == 0 && name[size] == '.';
}

/* How likely a source is to be the entry. A compiled program may have scripts beside it. */
static int rank_entry(const char *name, const struct language *language, const char *folder)
{
	int by_name = has_stem(name, "__main__") ? 3
		      : has_stem(name, "main")	 ? 2
						 : has_stem(name, basename(folder));
	return 4 * by_name + 2 * !strchr(name, '/') + language_is_compiled(language);
}

/* Sets `language` to the entry's, unless it is given. */
static struct package_file *find_entry(const struct draft *draft, struct package_files files,
				       size_t start, const char *folder,
				       const struct language **language)
{
	const struct language *given = *language;
	struct package_file *entry = NULL;
	int best = -1;
	for (size_t i = 0; i < files.count; i++) {
		const char *name = files.items[i]->path + start;
		const struct language *own = !given ? draft_language_of(draft, name)
					     : language_is_source(given, name) ? given
									       : NULL;
		int rank = own && *files.items[i]->name != '.' ? rank_entry(name, own, folder) : -1;
		if (rank > best) {
			best = rank;
			entry = files.items[i];
			*language = own;
		}
	}
	return entry || !given || files.count > 1 ? entry : files.items[0];
}

/* How much of each path under a folder is the folder's: all that they share of it. */
static size_t folder_size(const struct draft *draft, const char *folder,
			  const struct package_file *first)
{
	for (const char *slash = first->path; (slash = strchr(slash, '/'));)
		if (package_find(draft->package, "./%s/%s", folder, ++slash) == first)
			return (size_t)(slash - first->path);
	return 0;
}

static int fill_program(struct draft *draft, const char *path, const struct language *language,
			json_object *program, struct error *err)
{
	struct package_file *single = package_find(draft->package, "%s", path);
	struct package_files files =
		single ? (struct package_files){ &single, 1 } : package_under(draft->package, path);
	if (!files.count)
		return fail_invalid(err, "the package has no file %.300s", path);
	if (files.count > PROGRAM_FILES_MAX)
		return fail_as(err, ERROR_TOO_MANY, "the program %.300s has more than %d files",
			       path, PROGRAM_FILES_MAX);
	size_t start = single ? (size_t)(single->name - single->path)
			      : folder_size(draft, path, files.items[0]);
	struct package_file *entry = find_entry(draft, files, start, path, &language);
	if (!entry)
		return fail_as(err, ERROR_UNSUPPORTED, "%.300s is in no language that is installed",
			       path);
	json_add_text(program, "language", language->id);
	draft_add_to_program(program, entry, entry->path + start);
	for (size_t i = 0; i < files.count; i++)
		if (*files.items[i]->name != '.')
			draft_add_to_program(program, files.items[i], files.items[i]->path + start);
	return 0;
}

json_object *draft_program(struct draft *draft, const char *path, const char *language,
			   struct error *err)
{
	const struct language *given = language ? draft_language_named(draft, language) : NULL;
	auto_json json_object *program = json_object_new_object();
	if (language && !given) {
		error_set(err, ERROR_UNSUPPORTED, "%.300s is in %.50s, which is not installed",
			  path, language);
		return NULL;
	}
	return fill_program(draft, path, given, program, err) < 0 ? NULL : json_object_get(program);
}
