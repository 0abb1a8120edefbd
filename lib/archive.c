#include "lib/archive.h"

#include <string.h>
#include <sys/mman.h>

#include "lib/files.h"
#include "lib/scope.h"

#define SEALS (F_SEAL_SEAL | F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_WRITE)

/* Followed by the name, without a NUL, and the data. */
struct header {
	uint32_t kind, name_size;
	uint64_t data_size;
};

int archive_create(struct error *err)
{
	int archive = memfd_create("archive", MFD_CLOEXEC | MFD_ALLOW_SEALING);
	return archive < 0 ? fail_errno(err, "create an archive") : archive;
}

static int add_header(int archive, enum archive_kind kind, const char *name, uint64_t size)
{
	struct {
		struct header header;
		char name[ARCHIVE_NAME_SIZE];
	} start = { .header = { kind, (uint32_t)strlen(name), size } };
	if (start.header.name_size >= sizeof start.name) {
		errno = ENAMETOOLONG;
		return -1;
	}
	memcpy(start.name, name, start.header.name_size);
	return write_all(archive, &start, sizeof start.header + start.header.name_size);
}

int archive_add(int archive, enum archive_kind kind, const char *name, struct bytes data,
		struct error *err)
{
	if (add_header(archive, kind, name, data.size) < 0 ||
	    write_all(archive, data.data, data.size) < 0)
		return fail_errno(err, "add a file to an archive");
	return 0;
}

int archive_add_file(int archive, enum archive_kind kind, const char *name, int file, int64_t size,
		     struct error *err)
{
	return archive_add_range(archive, kind, name, file, 0, size, err);
}

int archive_add_range(int archive, enum archive_kind kind, const char *name, int file,
		      int64_t offset, int64_t size, struct error *err)
{
	if (add_header(archive, kind, name, (uint64_t)size) < 0 ||
	    copy_range(archive, file, offset, size) < 0)
		return fail_errno(err, "add a file to an archive");
	return 0;
}

void archive_gather(struct buffer *entries, enum archive_kind kind, const char *text)
{
	struct header header = { kind, 0, strlen(text) };
	buffer_append(entries, &header, sizeof header);
	buffer_append_text(entries, text);
}

int archive_seal(int archive, struct error *err)
{
	return fcntl(archive, F_ADD_SEALS, SEALS) < 0 ? fail_errno(err, "seal an archive") : 0;
}

bool archive_is_sealed(int archive)
{
	int seals = fcntl(archive, F_GET_SEALS);
	return seals >= 0 && (seals & SEALS) == SEALS;
}

bool archive_path_is_plain(const char *name)
{
	for (const char *part = name;;) {
		size_t size = strcspn(part, "/");
		if (size <= 2 && strspn(part, ".") == size)
			return false;
		if (!part[size])
			return part != name;
		part += size + 1;
	}
}

int archive_next(int archive, struct archive_entry *entry, struct error *err)
{
	struct stat status;
	if (fstat(archive, &status) < 0)
		return fail_errno(err, "read an archive");
	int64_t at = entry->offset + entry->size;
	if (at == status.st_size)
		return 0;

	struct header header;
	if (read_all_at(archive, &header, sizeof header, at) < 0 ||
	    header.kind >= ARCHIVE_KIND_COUNT || header.name_size >= sizeof entry->name ||
	    read_all_at(archive, entry->name, header.name_size, at + (int64_t)sizeof header) < 0)
		return fail(err, "an archive has a malformed entry");
	entry->name[header.name_size] = '\0';
	entry->kind = header.kind;
	entry->offset = at + (int64_t)sizeof header + header.name_size;
	if (header.data_size > (uint64_t)(status.st_size - entry->offset))
		return fail(err, "an archive is cut short");
	entry->size = (int64_t)header.data_size;
	if (entry->kind <= ARCHIVE_EXECUTABLE &&
	    (strlen(entry->name) != header.name_size || !archive_path_is_plain(entry->name)))
		return fail(err, "an archive has a malformed name");
	return 1;
}

int archive_read(int archive, const struct archive_entry *entry, struct buffer *out,
		 struct error *err)
{
	char *room = buffer_reserve(out, (size_t)entry->size);
	if (!room)
		return fail_memory(err);
	if (read_all_at(archive, room, (size_t)entry->size, entry->offset) < 0)
		return fail_errno(err, "read an archive");
	buffer_commit(out, (size_t)entry->size);
	return 0;
}
