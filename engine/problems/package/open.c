/* Making a package, and adding to it. */
#include <sys/mman.h>

#include "engine/problems/package/entries.h"
#include "lib/files.h"
#include "lib/scope.h"
#include "lib/units.h"

/* Small archives of regular data reach any ratio, and do no harm. */
#define RATIO_FREE_BYTES (64 * MIB)

struct package_limits package_limits_from(const struct settings *settings)
{
	return (struct package_limits){ .file_bytes = settings->max_package_file_bytes,
					.total_bytes = settings->max_package_bytes,
					.count = settings->max_package_files,
					.ratio = settings->max_package_ratio };
}

static struct package *package_new(const struct package_limits *limits)
{
	struct package *package = malloc(sizeof *package);
	if (package)
		*package = (struct package){
			.limits = *limits, .folder = -1, .spool = -1, .ratio_bytes = INT64_MAX
		};
	return package;
}

void package_close(struct package **package)
{
	if (!*package)
		return;
	close_fd(&(*package)->folder);
	close_fd(&(*package)->spool);
	buffer_free(&(*package)->contents);
	arena_free(&(*package)->arena);
	free(*package);
	*package = NULL;
}

static int compare_files(const void *a, const void *b)
{
	return strcmp((*(struct package_file *const *)a)->path,
		      (*(struct package_file *const *)b)->path);
}

/* The old index stays as it is, since lists point into it. */
static int add_entries(struct package *package, struct buffer *entries, const char *prefix,
		       struct error *err)
{
	size_t size = sizeof(struct package_file *);
	auto_buffer struct buffer files = { 0 };
	if (package->files.count)
		buffer_append(&files, package->files.items, package->files.count * size);
	if (links_resolve(package, entries, prefix, &files, err) < 0)
		return -1;
	struct package_file **items = arena_array(&package->arena, files.size + size, 1);
	if (!items || files.failed)
		return fail_memory(err);
	memcpy(items, buffer_text(&files), files.size);
	package->files = (struct package_files){ items, files.size / size };
	qsort(items, package->files.count, size, compare_files);
	return 0;
}

/* An archive within an archive gets no ratio of its own, which would multiply the two. */
static int add_archive(struct package *package, int file, int64_t offset, int64_t size,
		       const char *prefix, struct error *err)
{
	int64_t allowed;
	if (package->ratio_bytes == INT64_MAX &&
	    !__builtin_mul_overflow(size, package->limits.ratio, &allowed) &&
	    allowed < INT64_MAX / 2)
		package->ratio_bytes = package->total_bytes + greatest(allowed, RATIO_FREE_BYTES);
	auto_buffer struct buffer entries = { 0 };
	if (archive_list(package, file, offset, size, &entries, err) < 0)
		return -1;
	return add_entries(package, &entries, prefix, err);
}

static int add_folder(struct package *package, int folder, struct error *err)
{
	auto_buffer struct buffer entries = { 0 };
	if ((package->folder = fcntl(folder, F_DUPFD_CLOEXEC, 0)) < 0)
		return fail_errno(err, "open the package");
	return folder_list(package, &entries, err) < 0 ? -1
						       : add_entries(package, &entries, "", err);
}

int package_open(int source, int spool, const struct package_limits *limits, struct package **out,
		 struct error *err)
{
	struct stat status;
	auto_package struct package *package = package_new(limits);
	if (!package)
		return fail_memory(err);
	if (fstat(source, &status) < 0 || (package->spool = fcntl(spool, F_DUPFD_CLOEXEC, 0)) < 0)
		return fail_errno(err, "open the package");
	if (!S_ISDIR(status.st_mode) && !S_ISREG(status.st_mode))
		return fail_invalid(err, "a package is a folder, a zip or a tar");
	if ((S_ISDIR(status.st_mode)
		     ? add_folder(package, source, err)
		     : add_archive(package, source, 0, status.st_size, "", err)) < 0)
		return -1;
	*out = package;
	package = NULL;
	return 0;
}

int package_unpack(struct package *package, struct package_file *archive, struct error *err)
{
	if (package_has_folder(package, "%s", package_use(archive)))
		return 0;
	int64_t offset;
	const char *prefix = arena_printf(&package->arena, "%s/", archive->path);
	if (!prefix)
		return fail_memory(err);
	auto_close int file = package_open_file(package, archive, &offset, err);
	if (file < 0)
		return -1;
	if (add_archive(package, file, offset, archive->size, prefix, err) < 0)
		return fail_context(err, "%s", archive->path);
	return 0;
}

static int add_from_memory(struct package *package, const struct package_entry *given,
			   struct buffer *entries, struct error *err)
{
	struct entry entry = { .kind = given->link ? ENTRY_LINK : ENTRY_FILE,
			       .executable = given->executable };
	struct content content = { .offset = package->spool_bytes,
				   .size = (int64_t)given->content.size };
	int keeps = entry_admit(package, given->path, &entry, err);
	if (keeps <= 0)
		return keeps;
	if (entry_check_size(package, entry.path, content.size, package->total_bytes, err) < 0 ||
	    spool_append(package, given->content, err) < 0 ||
	    (given->link ? entry_set_target(package, &entry, given->link, err)
			 : entry_set_content(package, &entry, content, err)) < 0)
		return -1;
	package->total_bytes += content.size;
	return entry_append(entries, &entry, err);
}

int package_from_memory(const struct package_entry *entries, size_t count,
			const struct package_limits *limits, struct package **out,
			struct error *err)
{
	auto_buffer struct buffer list = { 0 };
	auto_package struct package *package = package_new(limits);
	if (!package || (package->spool = memfd_create("package", MFD_CLOEXEC)) < 0)
		return fail_errno(err, "make a package");
	for (size_t i = 0; i < count; i++)
		if (add_from_memory(package, &entries[i], &list, err) < 0)
			return -1;
	if (add_entries(package, &list, "", err) < 0)
		return -1;
	*out = package;
	package = NULL;
	return 0;
}
