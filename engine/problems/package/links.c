/* From a list of entries to files. A link to a folder brings a copy of each name under it. */
#include <inttypes.h>

#include "engine/problems/package/entries.h"
#include "lib/scope.h"

#define CHAIN_MAX 40

struct tree {
	struct package *package;
	struct entry *entries; /* in the order of strcmp */
	size_t count;
	const char *prefix;
	struct buffer *files;
	int64_t steps;
};

static int compare_entries(const void *a, const void *b)
{
	return strcmp(((const struct entry *)a)->path, ((const struct entry *)b)->path);
}

static const char *entry_path_at(const void *entries, size_t index)
{
	return ((const struct entry *)entries)[index].path;
}

static struct entry *find_entry(const struct tree *tree, const char *path)
{
	size_t index = path_search(tree->entries, tree->count, entry_path_at, path);
	bool found = index < tree->count && strcmp(tree->entries[index].path, path) == 0;
	return found ? &tree->entries[index] : NULL;
}

/* The entries under a folder lie from the result up to `end`. */
static size_t find_under(const struct tree *tree, const char *folder, size_t *end)
{
	char bound[PACKAGE_PATH_MAX + 1];
	snprintf(bound, sizeof bound, "%s%c", folder, '/' + 1);
	*end = *folder ? path_search(tree->entries, tree->count, entry_path_at, bound)
		       : tree->count;
	snprintf(bound, sizeof bound, "%s/", folder);
	return *folder ? path_search(tree->entries, tree->count, entry_path_at, bound) : 0;
}

static bool has_entries_under(const struct tree *tree, const char *path)
{
	size_t end;
	return find_under(tree, path, &end) < end;
}

/* Which of two such entries counted would depend on the tool that unpacked them. */
static int check_unique(const struct tree *tree, struct error *err)
{
	for (size_t i = 0; i < tree->count; i++) {
		const struct entry *entry = &tree->entries[i];
		if (i && strcmp(entry[-1].path, entry->path) == 0 &&
		    (entry[-1].kind != ENTRY_FOLDER || entry->kind != ENTRY_FOLDER))
			return fail_invalid(err, "the package has %s twice", entry->path);
		if (entry->kind != ENTRY_FOLDER && has_entries_under(tree, entry->path))
			return fail_invalid(err,
					    "the package has files under %s, which is no folder",
					    entry->path);
	}
	return 0;
}

static int fail_link(const struct entry *link, const char *fault, struct error *err)
{
	return fail_invalid(err, "the link %.200s -> %.200s %s", link->path, link->target, fault);
}

static int fail_leaving(const struct tree *tree, const struct entry *link, struct error *err)
{
	return fail_link(
		link,
		tree->package->folder < 0
			? "leaves the package"
			: "leaves the package; if you trust the folder, add --follow-links",
		err);
}

static int resolve(const struct tree *tree, struct entry *link, int depth, struct error *err);

/* Moves `at` by one part of the link's target. */
/* NOLINTNEXTLINE(misc-no-recursion): CHAIN_MAX bounds it */
static int follow_part(const struct tree *tree, const struct entry *link, struct bytes part,
		       char at[static PACKAGE_PATH_MAX], int depth, struct error *err)
{
	char joined[2 * PACKAGE_PATH_MAX];
	snprintf(joined, sizeof joined, "./%s/%.*s", at, (int)part.size, part.data);
	if (!path_normalise(joined, at))
		return fail_leaving(tree, link, err);
	struct entry *next = find_entry(tree, at);
	if (!next || !next->target)
		return 0;
	if (resolve(tree, next, depth + 1, err) < 0)
		return -1;
	snprintf(at, PACKAGE_PATH_MAX, "%s", next->resolved);
	return 0;
}

/* Finds the path, with no link in it, that a link leads to. */
/* NOLINTNEXTLINE(misc-no-recursion): CHAIN_MAX bounds it */
static int resolve(const struct tree *tree, struct entry *link, int depth, struct error *err)
{
	if (link->resolved)
		return 0;
	if (link->is_resolving || depth > CHAIN_MAX)
		return fail_link(link, "goes round in a circle, or through too many links", err);
	if (*link->target == '/')
		return fail_leaving(tree, link, err);
	link->is_resolving = true;
	char at[PACKAGE_PATH_MAX];
	const char *slash = link->kind == ENTRY_LINK ? strrchr(link->path, '/') : NULL;
	snprintf(at, sizeof at, "%.*s", slash ? (int)(slash - link->path) : 0, link->path);
	for (const char *part = link->target; *part; part += strspn(part, "/")) {
		size_t size = strcspn(part, "/");
		if (follow_part(tree, link, (struct bytes){ part, size }, at, depth, err) < 0)
			return -1;
		part += size;
	}
	if (!*link->target || (!find_entry(tree, at) && !has_entries_under(tree, at)))
		return fail_link(link, "leads to nothing in the package", err);
	link->resolved = arena_printf(&tree->package->arena, "%s", at);
	return link->resolved ? 0 : fail_memory(err);
}

static int add_file(struct tree *tree, const struct entry *entry, const char *path,
		    struct error *err)
{
	struct package *package = tree->package;
	struct package_file *file = arena_array(&package->arena, 1, sizeof *file);
	if (!file || !(file->path = arena_printf(&package->arena, "%s%s", tree->prefix, path)))
		return fail_memory(err);
	if (strlen(file->path) + 2 >= PACKAGE_PATH_MAX)
		return fail_as(err, ERROR_TOO_MANY, "a path in the package is too long: '%.100s'",
			       file->path);
	file->name = basename(file->path);
	file->size = ((const struct content *)package->contents.data)[entry->content].size;
	file->content = entry->content;
	file->executable = entry->executable;
	buffer_append(tree->files, &file, sizeof(struct package_file *));
	return tree->files->failed ? fail_memory(err) : 0;
}

static int add_folder(struct tree *tree, const char *folder, const char *as, struct error *err);

/* NOLINTNEXTLINE(misc-no-recursion): a link that is being copied is never entered again */
static int add_link(struct tree *tree, struct entry *link, const char *path, struct error *err)
{
	const struct entry *target = find_entry(tree, link->resolved);
	if (target && target->kind == ENTRY_FILE)
		return add_file(tree, target, path, err);
	if (link->is_resolving)
		return fail_link(link, "leads to a folder that holds it", err);
	link->is_resolving = true;
	int status = add_folder(tree, link->resolved, path, err);
	link->is_resolving = false;
	return status;
}

/* Adds what is under `folder`, as if it were under `as`. */
/* NOLINTNEXTLINE(misc-no-recursion): the length of a path bounds it */
static int add_folder(struct tree *tree, const char *folder, const char *as, struct error *err)
{
	size_t end, skipped = *folder ? strlen(folder) + 1 : 0;
	for (size_t i = find_under(tree, folder, &end); i < end; i++) {
		struct entry *entry = &tree->entries[i];
		auto_buffer struct buffer path = { 0 };
		buffer_printf(&path, "%s%s%s", as, *as ? "/" : "", entry->path + skipped);
		if (path.failed)
			return fail_memory(err);
		if (++tree->steps > tree->package->limits.count || path.size > PACKAGE_PATH_MAX)
			return fail_as(err, ERROR_TOO_MANY,
				       "with its links followed, the package is too deep, or has "
				       "more than %" PRId64
				       " files and folders (max_package_files)",
				       tree->package->limits.count);
		if ((entry->kind == ENTRY_FILE && add_file(tree, entry, path.data, err) < 0) ||
		    (entry->target && add_link(tree, entry, path.data, err) < 0))
			return -1;
	}
	return 0;
}

int links_resolve(struct package *package, struct buffer *entries, const char *prefix,
		  struct buffer *files, struct error *err)
{
	struct tree tree = { .package = package,
			     .entries = (struct entry *)entries->data,
			     .count = entries->size / sizeof(struct entry),
			     .prefix = prefix,
			     .files = files,
			     .steps = (int64_t)package->files.count };
	if (!tree.count)
		return 0;
	qsort(tree.entries, tree.count, sizeof *tree.entries, compare_entries);
	if (check_unique(&tree, err) < 0)
		return -1;
	for (size_t i = 0; i < tree.count; i++)
		if (tree.entries[i].target && resolve(&tree, &tree.entries[i], 0, err) < 0)
			return -1;
	for (size_t i = 0; i < tree.count; i++)
		tree.entries[i].is_resolving = false;
	return add_folder(&tree, "", "", err);
}
