#include "engine/problems/package/entries.h"

#include <fnmatch.h>

#include <inttypes.h>

#include "lib/files.h"
#include "lib/scope.h"
#include "lib/unpack/libarchive.h"

bool path_normalise(const char *path, char out[static PACKAGE_PATH_MAX])
{
	size_t used = 0;
	if (*path == '/')
		return false;
	for (size_t size; *path; path += size + (path[size] == '/')) {
		size = strcspn(path, "/");
		if (size == 2 && strncmp(path, "..", 2) == 0) {
			if (!used)
				return false;
			const char *slash = memrchr(out, '/', used);
			used = slash ? (size_t)(slash - out) : 0;
		} else if (size > 1 || (size && *path != '.')) {
			if (used + size + 2 >= PACKAGE_PATH_MAX)
				return false;
			used += (size_t)sprintf(out + used, "%s%.*s", used ? "/" : "", (int)size,
						path);
		}
	}
	out[used] = '\0';
	return true;
}

size_t path_search(const void *items, size_t count, const char *(*path_at)(const void *, size_t),
		   const char *path)
{
	size_t low = 0;
	for (size_t high = count; low < high;) {
		size_t middle = low + (high - low) / 2;
		if (strcmp(path_at(items, middle), path) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* What editors, file managers and version control leave behind. */
static bool is_litter(const char *path, bool is_folder)
{
	static const char *const names[] = { ".DS_Store", "Thumbs.db", "desktop.ini", "Icon\r" };
	const char *part = path;
	for (size_t size;; part += size + 1) {
		size = strcspn(part, "/");
		bool holds_files = part[size] || is_folder;
		if (holds_files && (*part == '.' || (size == 8 && !strncmp(part, "__MACOSX", 8))))
			return true;
		if (!part[size])
			break;
	}
	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (strcmp(part, names[i]) == 0)
			return true;
	return !*part || strncmp(part, "._", 2) == 0 || strncmp(part, ".#", 2) == 0 ||
	       fnmatch("*:Zone.Identifier", part, 0) == 0;
}

static size_t count_parts(const char *path)
{
	size_t count = 1;
	for (; (path = strchr(path, '/')); path++)
		count++;
	return count;
}

static int check_length(const char *name, struct error *err)
{
	if (strlen(name) + 2 >= PACKAGE_PATH_MAX || count_parts(name) > PACKAGE_DEPTH_MAX)
		return fail_as(err, ERROR_TOO_MANY,
			       "a path in the package passes %d bytes or %d folders: '%.100s'",
			       PACKAGE_PATH_MAX - 3, PACKAGE_DEPTH_MAX, name);
	return 0;
}

/* Names go into messages, and so to terminals. */
static int check_characters(const char *name, struct error *err)
{
	for (const char *at = name; *at; at++)
		if ((unsigned char)*at < ' ' || *at == '\x7f')
			return fail_invalid(
				err, "a name in the package has a control character, after '%.*s'",
				(int)(at - name), name);
	return 0;
}

int entry_admit(struct package *package, const char *name, struct entry *entry, struct error *err)
{
	if (++package->entry_count > package->limits.count)
		return fail_as(err, ERROR_TOO_MANY,
			       "the package has more than %" PRId64
			       " files and folders (max_package_files)",
			       package->limits.count);
	auto_arena struct arena arena = { 0 };
	char path[PACKAGE_PATH_MAX] = "";
	if (!(name = name_as_utf8(&arena, name)))
		return fail_memory(err);
	bool is_inside = path_normalise(name, path);
	if (is_inside && is_litter(path, entry->kind == ENTRY_FOLDER))
		return 0;
	if (check_characters(name, err) < 0 || check_length(name, err) < 0)
		return -1;
	if (!is_inside)
		return fail_invalid(err, "the name '%.255s' leaves the package", name);
	entry->path = arena_printf(&package->arena, "%s", path);
	return entry->path ? 1 : fail_memory(err);
}

int entry_check_size(const struct package *package, const char *name, int64_t size, int64_t others,
		     struct error *err)
{
	const struct package_limits *limits = &package->limits;
	if (size > limits->file_bytes)
		return fail_as(err, ERROR_TOO_LARGE,
			       "%.255s is larger than %" PRId64 " bytes (max_package_file_bytes)",
			       name, limits->file_bytes);
	if (size > limits->total_bytes - others)
		return fail_as(err, ERROR_TOO_LARGE,
			       "the package's files are larger than %" PRId64
			       " bytes in all (max_package_bytes)",
			       limits->total_bytes);
	if (size > package->ratio_bytes - others)
		return fail_as(err, ERROR_TOO_LARGE,
			       "the archive unpacks to more than %" PRId64
			       " times its size (max_package_ratio)",
			       limits->ratio);
	return 0;
}

int entry_set_content(struct package *package, struct entry *entry, struct content content,
		      struct error *err)
{
	entry->content = package->contents.size / sizeof content;
	buffer_append(&package->contents, &content, sizeof content);
	return package->contents.failed ? fail_memory(err) : 0;
}

int entry_set_target(struct package *package, struct entry *entry, const char *target,
		     struct error *err)
{
	if (check_characters(target, err) < 0 || check_length(target, err) < 0)
		return fail_context(err, "the link %.255s", entry->path);
	entry->target = name_as_utf8(&package->arena, target);
	return entry->target ? 0 : fail_memory(err);
}

int entry_append(struct buffer *entries, const struct entry *entry, struct error *err)
{
	buffer_append(entries, entry, sizeof *entry);
	return entries->failed ? fail_memory(err) : 0;
}

int spool_append(struct package *package, struct bytes data, struct error *err)
{
	const struct package_limits *limits = &package->limits;
	if (limits->before_spooling &&
	    limits->before_spooling(limits->context, package->spool_bytes + (int64_t)data.size,
				    err) < 0)
		return -1;
	if (lseek(package->spool, package->spool_bytes, SEEK_SET) < 0 ||
	    write_all(package->spool, data.data, data.size) < 0)
		return errno == ENOSPC || errno == EDQUOT
			       ? fail_as(err, ERROR_NO_SPACE,
					 "the disk has no room for the package")
			       : fail_errno(err, "unpack the package");
	package->spool_bytes += (int64_t)data.size;
	return 0;
}
