/* Finding and listing a package's files. */
#include "engine/problems/package/entries.h"
#include "lib/scope.h"

static const char *file_path_at(const void *files, size_t index)
{
	return ((struct package_file *const *)files)[index]->path;
}

static size_t search(const struct package *package, const char *path)
{
	return path_search(package->files.items, package->files.count, file_path_at, path);
}

[[gnu::format(printf, 2, 0)]] static bool format_path(char path[static PACKAGE_PATH_MAX],
						      const char *format, va_list args)
{
	char given[2 * PACKAGE_PATH_MAX];
	return vsnprintf(given, sizeof given, format, args) < (int)sizeof given &&
	       path_normalise(given, path);
}

struct package_file *package_find(const struct package *package, const char *format, ...)
{
	char path[PACKAGE_PATH_MAX];
	va_list args;
	va_start(args, format);
	size_t index = format_path(path, format, args) ? search(package, path) : SIZE_MAX;
	va_end(args);
	struct package_file *file =
		index < package->files.count ? package->files.items[index] : NULL;
	return file && strcmp(file->path, path) == 0 ? file : NULL;
}

bool package_has_folder(const struct package *package, const char *format, ...)
{
	char path[PACKAGE_PATH_MAX];
	va_list args;
	va_start(args, format);
	bool is_inside = format_path(path, format, args);
	va_end(args);
	return is_inside && package_under(package, path).count;
}

struct package_files package_under(const struct package *package, const char *folder)
{
	char path[PACKAGE_PATH_MAX];
	if (!path_normalise(folder, path))
		return (struct package_files){ package->files.items, 0 };
	size_t size = strlen(path);
	if (!size)
		return package->files;
	path[size + 1] = '\0';
	path[size] = '/';
	size_t first = search(package, path);
	path[size] = '/' + 1;
	return (struct package_files){ package->files.items + first,
				       search(package, path) - first };
}

/* How much of each path under a folder is the folder's. */
static size_t prefix_size(const char *folder)
{
	char path[PACKAGE_PATH_MAX];
	return path_normalise(folder, path) && *path ? strlen(path) + 1 : 0;
}

void package_enter(struct package *package, const char *folder)
{
	size_t size = prefix_size(folder);
	package->files = package_under(package, folder);
	for (size_t i = 0; i < package->files.count; i++)
		package->files.items[i]->path += size;
}

static int compare_names(const void *a, const void *b, void *order)
{
	const struct package_child *one = a, *other = b;
	return (*(enum package_order *)order == PACKAGE_NATURAL ? strverscmp : strcmp)(one->name,
										       other->name);
}

int package_list(struct package *package, const char *folder, enum package_order order,
		 struct package_children *out, struct error *err)
{
	struct package_files files = package_under(package, folder);
	auto_buffer struct buffer list = { 0 };
	for (size_t i = 0, start = prefix_size(folder); i < files.count;) {
		struct package_file *file = files.items[i];
		struct package_child child = { file->path, file->name, file };
		const char *slash = strchr(file->path + start, '/');
		if (slash) {
			child.path = arena_printf(&package->arena, "%.*s",
						  (int)(slash - file->path), file->path);
			if (!child.path)
				return fail_memory(err);
			child = (struct package_child){ child.path, child.path + start, NULL };
		}
		if (*child.name != '.')
			buffer_append(&list, &child, sizeof child);
		i += slash ? package_under(package, child.path).count : 1;
	}
	out->count = list.size / sizeof *out->items;
	out->items = arena_array(&package->arena, out->count + 1, sizeof *out->items);
	if (list.failed || !out->items)
		return fail_memory(err);
	memcpy(out->items, buffer_text(&list), list.size);
	qsort_r(out->items, out->count, sizeof *out->items, compare_names, &order);
	return 0;
}

const char *package_use(struct package_file *file)
{
	file->used = true;
	return file->path;
}

void package_use_folder(struct package *package, const char *folder)
{
	struct package_files files = package_under(package, folder);
	for (size_t i = 0; i < files.count; i++)
		package_use(files.items[i]);
}

size_t package_content_count(const struct package *package)
{
	return package->contents.size / sizeof(struct content);
}

bool package_is_archive(const struct package *package)
{
	return package->folder < 0;
}
