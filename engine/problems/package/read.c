/* Reading a package's files, as they are or as text. */
#include <inttypes.h>

#include "engine/problems/package/entries.h"
#include "lib/files.h"
#include "lib/scope.h"
#include "lib/units.h"

#define CHUNK_BYTES (32 * KIB)
/* Links can make one text many, and each that is read stays in memory. */
#define ALL_TEXT_MAX (64 * MIB)

struct reading {
	const struct package_file *file;
	int fd;
	int64_t offset;
	size_t mark_size;
	bool has_nul, has_cr, has_lf;
};

int package_open_file(const struct package *package, const struct package_file *file,
		      int64_t *offset, struct error *err)
{
	const struct content *content =
		(const struct content *)package->contents.data + file->content;
	struct stat status;
	if (content->is_special)
		return fail_invalid(err, "%s is not a regular file", file->path);
	auto_close int fd = content->path ? folder_open_file(package, content->path)
					  : fcntl(package->spool, F_DUPFD_CLOEXEC, 0);
	if (fd < 0 || fstat(fd, &status) < 0)
		return fail_errno(err, "open %s", file->path);
	if (content->path && (!S_ISREG(status.st_mode) || status.st_size != content->size))
		return fail_invalid(err, "%s changed while the package was read", file->path);
	*offset = content->offset;
	return take_fd(&fd);
}

int package_read_start(const struct package *package, const struct package_file *file, size_t size,
		       struct buffer *out, struct error *err)
{
	int64_t offset;
	auto_close int fd = package_open_file(package, file, &offset, err);
	if (fd < 0)
		return -1;
	size = size < (size_t)file->size ? size : (size_t)file->size;
	char *room = buffer_reserve(out, size);
	if (!room)
		return fail_memory(err);
	if (read_all_at(fd, room, size, offset) < 0)
		return fail_errno(err, "read %s", file->path);
	buffer_commit(out, size);
	return 0;
}

/* Reads up to CHUNK_BYTES, and returns how many. The byte after them, or a NUL, follows. */
static int64_t read_chunk(const struct reading *reading, int64_t at,
			  char chunk[static CHUNK_BYTES + 1], struct error *err)
{
	int64_t left = reading->file->size - at, size = least(left, CHUNK_BYTES);
	chunk[size] = '\0';
	if (read_all_at(reading->fd, chunk, (size_t)least(left, size + 1), reading->offset + at) <
	    0)
		return fail_errno(err, "read %s", reading->file->path);
	return size;
}

static int survey(struct reading *reading, struct error *err)
{
	char chunk[CHUNK_BYTES + 1];
	for (int64_t at = 0, size; at < reading->file->size && !reading->has_nul; at += size) {
		if ((size = read_chunk(reading, at, chunk, err)) < 0)
			return -1;
		if (!at && (!strncmp(chunk, "\xff\xfe", 2) || !strncmp(chunk, "\xfe\xff", 2)))
			return fail_invalid(err, "%s is UTF-16; convert it to UTF-8",
					    reading->file->path);
		if (!at && !strncmp(chunk, "\xef\xbb\xbf", 3))
			reading->mark_size = 3;
		reading->has_nul = memchr(chunk, '\0', (size_t)size);
		reading->has_cr = reading->has_cr || memchr(chunk, '\r', (size_t)size);
		reading->has_lf = reading->has_lf || memchr(chunk, '\n', (size_t)size);
	}
	return 0;
}

/* It looks at the byte after `size`. */
static size_t mend_line_ends(char *text, size_t size, bool lone_cr_ends_line)
{
	size_t kept = 0;
	for (size_t i = 0; i < size; i++) {
		if (text[i] == '\r' && text[i + 1] == '\n')
			continue;
		text[kept++] = text[i] == '\r' && lone_cr_ends_line ? '\n' : text[i];
	}
	return kept;
}

static int fail_to_copy(const struct package_file *file, struct error *err)
{
	return errno == ENOSPC || errno == EDQUOT
		       ? fail_as(err, ERROR_NO_SPACE, "the disk has no room for %s", file->path)
		       : fail_errno(err, "copy %s", file->path);
}

static int64_t copy_mended(const struct reading *reading, bool as_lines, int to, struct error *err)
{
	char chunk[CHUNK_BYTES + 1];
	int64_t written = 0;
	for (int64_t at = (int64_t)reading->mark_size, size; at < reading->file->size; at += size) {
		if ((size = read_chunk(reading, at, chunk, err)) < 0)
			return -1;
		size_t kept = mend_line_ends(chunk, (size_t)size, as_lines || !reading->has_lf);
		if (as_lines && at + size == reading->file->size && chunk[kept - 1] != '\n')
			chunk[kept++] = '\n';
		if (write_all(to, chunk, kept) < 0)
			return fail_to_copy(reading->file, err);
		written += (int64_t)kept;
	}
	return written;
}

int64_t package_copy_file(const struct package *package, const struct package_file *file,
			  enum package_form form, int to, struct error *err)
{
	struct reading reading = { .file = file };
	auto_close int fd = package_open_file(package, file, &reading.offset, err);
	reading.fd = fd;
	if (fd < 0 || (form != PACKAGE_BYTES && survey(&reading, err) < 0))
		return -1;
	if (form == PACKAGE_LINES || (!reading.has_nul && (reading.has_cr || reading.mark_size)))
		return copy_mended(&reading, form == PACKAGE_LINES, to, err);
	return copy_range(to, fd, reading.offset, file->size) < 0 ? fail_to_copy(file, err)
								  : file->size;
}

int package_read_text(struct package *package, struct package_file *file, char **text,
		      struct error *err)
{
	package_use(file);
	if (file->size > PACKAGE_TEXT_MAX || (package->text_bytes += file->size) > ALL_TEXT_MAX)
		return fail_as(err, ERROR_TOO_LARGE,
			       "%s is too large: a package's settings may have %" PRId64
			       " MiB in a file, and %" PRId64 " MiB in all",
			       file->path, PACKAGE_TEXT_MAX / MIB, ALL_TEXT_MAX / MIB);
	struct reading reading = { .file = file };
	auto_close int fd = package_open_file(package, file, &reading.offset, err);
	reading.fd = fd;
	if (fd < 0 || survey(&reading, err) < 0)
		return -1;
	if (reading.has_nul)
		return fail_invalid(err, "%s has a NUL byte: it is UTF-16, or no text at all",
				    file->path);
	size_t size = (size_t)file->size - reading.mark_size;
	if (!(*text = arena_array(&package->arena, size + 1, 1)))
		return fail_memory(err);
	if (read_all_at(fd, *text, size, reading.offset + (int64_t)reading.mark_size) < 0)
		return fail_errno(err, "read %s", file->path);
	(*text)[mend_line_ends(*text, size, !reading.has_lf)] = '\0';
	return 0;
}
