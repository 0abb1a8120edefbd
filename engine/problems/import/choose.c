/* Finding a package's root, and the importer for it. */
#include "engine/problems/import/importer.h"
#include "lib/scope.h"

#define SHOWN_ROOTS 5

/* Where two know a package by the same file, the earlier has it. */
static const struct importer *const importers[] = {
	&hydro_importer,   &dmoj_importer, &qduoj_importer, &kattis_importer,
	&polygon_importer, &cms_importer,  &plain_importer,
};

struct root {
	const char *folder; /* "" or with a slash at its end */
	const struct importer *importer;
};

struct search {
	struct draft *draft;
	const struct importer *wanted; /* NULL for any */
	struct root first;
	size_t count;
	struct buffer names;
};

static int find_importer(const char *name, const struct importer **out, struct error *err)
{
	auto_buffer struct buffer known = { 0 };
	for (size_t i = 0; i < COUNT_OF(importers); i++) {
		if (strcmp(importers[i]->name, name) == 0) {
			*out = importers[i];
			return 0;
		}
		buffer_printf(&known, "%s%s", i ? ", " : "", importers[i]->name);
	}
	return fail_invalid(err, "there is no format '%.50s'; there are %s", name,
			    buffer_text(&known));
}

/* Sets the importer of `root`, if its folder is one. */
static int recognise(const struct search *search, struct root *root, struct error *err)
{
	const char *first_mark = NULL;
	for (size_t i = 0; i < COUNT_OF(importers); i++) {
		const struct importer *each = importers[i];
		const char *mark = each->recognise && (!search->wanted || each == search->wanted)
					   ? each->recognise(search->draft->package, root->folder)
					   : NULL;
		if (mark && first_mark && strcmp(mark, first_mark) != 0)
			return fail_invalid(
				err,
				"the package has both %s%s and %s%s; remove one, or give "
				"its format as %s or %s",
				root->folder, first_mark, root->folder, mark, root->importer->name,
				each->name);
		if (mark && !first_mark) {
			first_mark = mark;
			root->importer = each;
		}
	}
	return 0;
}

/* Looks at any depth, so that no problem's description is taken for a stray file among tests. */
/* NOLINTNEXTLINE(misc-no-recursion): the length of a path bounds it */
static int find_roots(struct search *search, const char *path, struct error *err)
{
	struct root root = { arena_printf(search->draft->arena, "%s%s", path, *path ? "/" : ""),
			     NULL };
	struct package_children children;
	if (!root.folder)
		return fail_memory(err);
	if (recognise(search, &root, err) < 0)
		return -1;
	if (root.importer) {
		if (search->count < SHOWN_ROOTS)
			buffer_printf(&search->names, "%s%.60s", search->count ? ", " : "", path);
		search->first = search->count++ ? search->first : root;
		return 0;
	}
	if (package_list(search->draft->package, path, PACKAGE_NATURAL, &children, err) < 0)
		return -1;
	for (size_t i = 0; i < children.count && search->count <= SHOWN_ROOTS; i++)
		if (!children.items[i].file && find_roots(search, children.items[i].path, err) < 0)
			return -1;
	return 0;
}

static void enter_root(struct draft *draft, const char *folder)
{
	struct package_files all = package_under(draft->package, "");
	for (size_t i = 0; i < all.count; i++)
		if (*all.items[i]->name != '.' &&
		    strncmp(all.items[i]->path, folder, strlen(folder)) != 0) {
			draft_warn(
				draft,
				"the problem is in %s, and %s and all else outside it is not used",
				folder, all.items[i]->path);
			break;
		}
	package_enter(draft->package, folder);
}

/* A folder that its user named is the root. An archive may hold that folder. */
static int unwrap(struct package *package, struct error *err)
{
	struct package_children top;
	if (package_list(package, "", PACKAGE_LEXICOGRAPHIC, &top, err) < 0)
		return -1;
	if (package_is_archive(package) && top.count == 1 && !top.items[0].file)
		package_enter(package, top.items[0].path);
	return 0;
}

static int choose(struct draft *draft, const struct importer **out, struct error *err)
{
	struct search search = { .draft = draft };
	const char *format = draft->options->format;
	if (format && find_importer(format, &search.wanted, err) < 0)
		return -1;
	int status = find_roots(&search, "", err);
	if (status == 0 && search.count > 1)
		status = fail_invalid(err, "this holds several problems (%s%s); take one at a time",
				      buffer_text(&search.names),
				      search.count > SHOWN_ROOTS ? " and more" : "");
	buffer_free(&search.names);
	if (status < 0)
		return -1;
	*out = search.count ? search.first.importer : format ? search.wanted : &plain_importer;
	if (!search.count)
		return unwrap(draft->package, err);
	enter_root(draft, search.first.folder);
	return 0;
}

/* A limit that was asked for holds for every test. */
static void replace_limit(json_object *description, const char *field, int64_t value)
{
	if (!value)
		return;
	json_add_int(draft_object(description, "limits"), field, value);
	json_object_object_del(description, field);
	for (const char *const *name = NAMES("tests", "groups"); *name; name++) {
		json_object *list = json_object_object_get(description, *name);
		for (size_t i = 0; i < json_count(list); i++)
			json_object_object_del(json_object_array_get_idx(list, i), field);
	}
}

int package_import(struct package *package, const struct import_options *options,
		   json_object **description, struct error *err)
{
	auto_arena struct arena arena = { 0 };
	auto_json json_object *made = json_object_new_object();
	struct draft draft = { package, options, made, .arena = &arena };
	const struct importer *importer;
	json_add_int(made, "format", 1);
	if (!draft_list(made, "warnings"))
		return fail_memory(err);
	if (choose(&draft, &importer, err) < 0)
		return -1;
	json_add_text(made, "origin", importer->name);
	if (importer->import(&draft, err) < 0)
		return -1;
	replace_limit(made, "time_ms", options->time_limit_ms);
	replace_limit(made, "memory_kb", options->memory_kb);
	draft_warn_of_leftovers(&draft);
	*description = json_object_get(made);
	return 0;
}
