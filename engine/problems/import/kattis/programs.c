/* The languages and the entries of the package's programs, and the files that it includes. */
#include "engine/problems/import/kattis/kattis.h"
#include "lib/scope.h"

#define START_BYTES 4096
#define INCLUDES_MAX 100

/* The second is a code of DOMjudge's. */
const char *kattis_language(const char *code)
{
	return strcmp(code, "objectivec") == 0 ? "objective-c"
	       : strcmp(code, "py3") == 0      ? "python3"
					       : code;
}

static const char *name_of(json_object *files, size_t index)
{
	return json_text_at(json_object_array_get_idx(files, index), "name", "");
}

static const char *extension_of(const char *name)
{
	const char *dot = strrchr(basename(name), '.');
	return dot ? dot : "";
}

static const char *language_by_first_line(const char *text)
{
	struct bytes line = { text, strncmp(text, "#!", 2) == 0 ? strcspn(text, "\n") : 0 };
	for (const char *const *name = NAMES("python2", "python", "perl"); *name; name++)
		if (memmem(line.data, line.size, *name, strlen(*name)))
			return strcmp(*name, "python") == 0 ? "python3" : *name;
	return NULL;
}

/* Where the endings of the format, or of DOMjudge, differ from our manifests. */
static const char *language_by_extension(const struct kattis *kattis, const char *name)
{
	static const struct {
		const char *extension, *language;
	} own[] = { { ".py2", "python2" }, { ".py3", "python3" }, { ".C", "cpp" },
		    { ".pm", "perl" },	   { ".p", "pascal" },	  { ".txt", NULL },
		    { ".out", NULL } };
	const char *extension = extension_of(name);
	for (size_t i = 0; i < COUNT_OF(own); i++)
		if (strcmp(own[i].extension, extension) == 0)
			return own[i].language;
	if (strcmp(extension, ".pl") == 0 && !kattis->is_domjudge)
		return "prolog";
	const struct language *language = draft_language_of(kattis->draft, name);
	return language ? language->id : NULL;
}

static bool is_pascal_unit(const char *text)
{
	return strncasecmp(text, "unit ", strlen("unit ")) == 0 || strcasestr(text, "\nunit ");
}

/* `name` is that of one of the files of the program at `path`. It gives NULL for a file that cannot
 * be an entry. */
static int language_of(struct kattis *kattis, const char *path, const char *name, const char **out,
		       struct error *err)
{
	struct package *package = kattis->draft->package;
	struct package_file *file = package_find(package, "%s", path);
	auto_buffer struct buffer start = { 0 };
	file = file ? file : package_find(package, "%s/%s", path, name);
	*out = language_by_extension(kattis, name);
	bool is_pascal = *out && strcmp(*out, "pascal") == 0;
	if (file && (is_pascal || name_is_among(extension_of(name), NAMES("", ".py", ".pl"))) &&
	    kattis_read(kattis, file, START_BYTES, &start, err) < 0)
		return -1;
	if (is_pascal && is_pascal_unit(buffer_text(&start)))
		*out = NULL;
	else if (language_by_first_line(buffer_text(&start)))
		*out = language_by_first_line(buffer_text(&start));
	return 0;
}

static bool has_stem(const char *name, const char *stem, size_t size)
{
	return strncasecmp(name, stem, size) == 0 && name + size == extension_of(name);
}

static bool is_named_as_entry(const char *name)
{
	return has_stem(name, "__main__", strlen("__main__")) ||
	       has_stem(name, "main", strlen("main"));
}

/* An entry point is a file's name, or a class such as `app.Main` or `MainKt`. */
static bool is_entry_point(const char *name, const char *entry)
{
	const char *class = strrchr(entry, '.') ? strrchr(entry, '.') + 1 : entry;
	size_t size = strlen(class) - (name_ends_with(class, "Kt") ? strlen("Kt") : 0);
	return strcmp(name, entry) == 0 || has_stem(basename(name), class, size);
}

/* A compiled program may have scripts beside it. Among equals, the first by name is the entry. */
static int rank_entry(const struct kattis *kattis, const char *name, const char *language)
{
	const struct language *installed = draft_language_named(kattis->draft, language);
	return 1 + 4 * is_named_as_entry(name) +
	       2 * (installed && language_is_compiled(installed)) + !strchr(name, '/');
}

struct choice {
	const char *name, *language;
	int rank;
};

static int choose_entry(struct kattis *kattis, const char *path, json_object *files,
			struct choice wanted, struct choice *best, struct error *err)
{
	for (size_t i = 0; i < json_count(files); i++) {
		struct choice each = { .name = name_of(files, i) };
		if (wanted.name && !is_entry_point(each.name, wanted.name))
			continue;
		if (language_of(kattis, path, each.name, &each.language, err) < 0)
			return -1;
		if (each.language)
			each.rank =
				rank_entry(kattis, each.name, each.language) +
				8 * (wanted.language && !strcmp(wanted.language, each.language));
		if (!best->name || each.rank > best->rank)
			*best = each;
	}
	return 0;
}

/* C compilers only warned of these until 2024, and the programs of legacy packages have them. */
static void allow_older_c(json_object *owner)
{
	for (const char *const *flag =
		     NAMES("-Wno-error=implicit-function-declaration", "-Wno-error=implicit-int",
			   "-Wno-error=int-conversion", "-Wno-error=incompatible-pointer-types");
	     *flag; flag++)
		json_add_text(draft_list(owner, "compile_args"), NULL, *flag);
}

/* Kattis and DOMjudge load all of a Prolog program's files and call `main`; our manifest only loads
 * the entry. */
static void start_as_the_format_does(const struct kattis *kattis, json_object *program)
{
	const char *language = json_text_at(program, "language", "");
	if (kattis->is_legacy && strcmp(language, "c") == 0)
		allow_older_c(program);
	if (strcmp(language, "prolog") != 0)
		return;
	draft_append_names(program, "run_command",
			   NAMES("swipl", "-q", "-g", "prompt(_, ''), main", "-t", "halt"));
	json_object *files = json_at(program, "files");
	const char *extension = extension_of(json_text_at(program, "entry", ""));
	for (size_t i = 0; i < json_count(files); i++)
		if (strcmp(extension_of(name_of(files, i)), extension) == 0)
			draft_append_names(program, "run_command", NAMES("-s", name_of(files, i)));
	draft_append_names(program, "run_command", NAMES("--"));
}

int kattis_program(struct kattis *kattis, const char *path, const char *language, const char *entry,
		   json_object *program, struct error *err)
{
	struct choice wanted = { entry, language ? kattis_language(language) : NULL, 0 },
		      best = { 0 };
	if (kattis_add_files(kattis, program, path, true, err) < 0 ||
	    choose_entry(kattis, path, json_at(program, "files"), wanted, &best, err) < 0)
		return -1;
	if (!best.name)
		return entry ? fail_invalid(err, "%.200s has no entry point '%.100s'", path, entry)
			     : fail_invalid(err, "%.200s has no files", path);
	/* Its ending is the best name that there is for a language which is not installed. */
	const char *ending = *extension_of(best.name) ? extension_of(best.name) + 1 : "unknown";
	json_add_text(program, "entry", best.name);
	json_add_text(program, "language",
		      wanted.language	       ? wanted.language
		      : best.language	       ? best.language
		      : !strcmp(ending, "txt") ? "unknown"
					       : ending);
	start_as_the_format_does(kattis, program);
	return 0;
}

/* Legacy packages from olympiads call their driver `grader`, which is then the first by name. */
static int rank_included(const struct kattis *kattis, const char *name)
{
	if (!language_by_extension(kattis, name))
		return 0;
	if (is_named_as_entry(name))
		return *name == '_' ? 3 : 2;
	return kattis->is_legacy && has_stem(name, "grader", strlen("grader"));
}

/* `field` of `holder` keeps the name of the likeliest entry. */
static void offer_entry(const struct kattis *kattis, json_object *holder, const char *field,
			const char *name)
{
	const char *held = json_object_get_string(json_object_object_get(holder, field));
	if (rank_included(kattis, name) > (held ? rank_included(kattis, held) : 0))
		json_add_text(holder, field, name);
}

/* In 2025-09 a language's own folder takes the place of default/. problemtools adds the two. */
static int add_defaults(struct kattis *kattis, json_object *include, const char *path,
			struct error *err)
{
	auto_json json_object *defaults = json_object_new_object();
	if (kattis_add_files(kattis, defaults, "include/default", true, err) < 0)
		return -1;
	json_object *files = json_at(defaults, "files");
	for (size_t i = 0; i < json_count(files); i++)
		if (!package_find(kattis->draft->package, "%s/%s", path, name_of(files, i)))
			json_add(draft_list(include, "files"), NULL,
				 json_object_get(json_object_array_get_idx(files, i)));
	return 0;
}

static json_object *new_include(const struct kattis *kattis, const char *language)
{
	json_object *include = json_add(draft_list(kattis->draft->description, "includes"), NULL,
					json_object_new_object());
	if (language)
		json_add_text(draft_list(include, "languages"), NULL, language);
	return include;
}

/* A driver among them is the entry for its own language alone. */
static int add_default_includes(struct kattis *kattis, struct error *err)
{
	auto_json json_object *defaults = json_object_new_object();
	json_object *entries = draft_object(defaults, "entries");
	if (kattis_add_files(kattis, defaults, "include/default", true, err) < 0)
		return -1;
	if (!entries)
		return fail_memory(err);
	json_object *files = json_at(defaults, "files");
	for (size_t i = 0; i < json_count(files); i++) {
		const char *language = language_by_extension(kattis, name_of(files, i));
		if (language)
			offer_entry(kattis, entries, language, name_of(files, i));
	}
	json_object_object_foreach (entries, language, entry) {
		json_object *include = new_include(kattis, language);
		json_add(include, "entry", json_object_get(entry));
		if (kattis_add_files(kattis, include, "include/default", true, err) < 0)
			return -1;
	}
	json_add(new_include(kattis, NULL), "files", json_object_get(files));
	return 0;
}

static int add_include(struct kattis *kattis, const char *path, const char *code, struct error *err)
{
	json_object *include = new_include(kattis, kattis_language(code));
	if (kattis_add_files(kattis, include, path, true, err) < 0)
		return -1;
	json_object *files = json_at(include, "files");
	for (size_t i = 0; i < json_count(files); i++)
		offer_entry(kattis, include, "entry", name_of(files, i));
	if (kattis->is_legacy && strcmp(code, "c") == 0)
		allow_older_c(include);
	return kattis->is_legacy ? add_defaults(kattis, include, path, err) : 0;
}

int kattis_add_includes(struct kattis *kattis, struct error *err)
{
	struct package *package = kattis->draft->package;
	struct package_children children;
	if (package_list(package, "include", PACKAGE_LEXICOGRAPHIC, &children, err) < 0)
		return -1;
	if (children.count > INCLUDES_MAX)
		return fail_as(err, ERROR_TOO_MANY, "include/ has more than %d folders",
			       INCLUDES_MAX);
	for (struct package_child *child = children.items; children.count--; child++) {
		if (kattis_passes_over(child->name) || strcmp(child->name, "default") == 0)
			continue;
		if (child->file)
			draft_warn(kattis->draft,
				   "%.300s is in no language's folder, and is not used",
				   child->path);
		else if (add_include(kattis, child->path, child->name, err) < 0)
			return -1;
	}
	if (kattis->is_legacy && !package_has_folder(package, "include/c") &&
	    add_include(kattis, "include/c", "c", err) < 0)
		return -1;
	return package_has_folder(package, "include/default") ? add_default_includes(kattis, err)
							      : 0;
}
