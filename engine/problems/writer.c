#include "engine/problems/writer.h"

#include <endian.h>
#include <sodium.h>

#include "lib/files.h"
#include "lib/scope.h"

int fail_if_full(struct error *err)
{
	if (err->kind == ERROR_SYSTEM && (err->errnum == ENOSPC || err->errnum == EDQUOT))
		error_set(err, ERROR_NO_SPACE, "the disk is full");
	return -1;
}

static int fail_write(struct error *err)
{
	error_set_errno(err, "write the problem's file");
	return fail_if_full(err);
}

int64_t writer_size(const struct problem_writer *writer)
{
	return (int64_t)sizeof writer->header + writer->header.files_bytes;
}

int writer_begin_file(struct problem_writer *writer, int64_t most_bytes, struct error *err)
{
	int64_t start = writer_size(writer);
	if (writer->reserve && writer->reserve(writer->context, start + most_bytes, err) < 0)
		return -1;
	return lseek(writer->fd, start, SEEK_SET) < 0 ? fail_write(err) : 0;
}

/* A file that repeats an earlier one is left for the next to overwrite. */
int writer_end_file(struct problem_writer *writer, struct problem_range *range, struct error *err)
{
	int64_t start = writer_size(writer), size = lseek(writer->fd, 0, SEEK_CUR) - start;
	struct problem_table_row row = { .size = (int64_t)htole64((uint64_t)size) };
	if (size < 0 || problem_digest_range(writer->fd, start, size, row.digest) < 0)
		return fail_write(err);
	char name[2 * PROBLEM_DIGEST_SIZE + 1];
	sodium_bin2hex(name, sizeof name, row.digest, sizeof row.digest);
	if (!writer->offsets)
		writer->offsets = json_object_new_object();
	json_object *offset = json_object_object_get(writer->offsets, name);
	if (!offset) {
		offset = json_add(writer->offsets, name, json_object_new_int64(start));
		buffer_append(&writer->table, &row, sizeof row);
		writer->header.files_bytes += size;
	}
	*range = (struct problem_range){ json_object_get_int64(offset), size };
	return !offset || writer->table.failed ? fail_memory(err) : 0;
}

int writer_add_bytes(struct problem_writer *writer, struct bytes content,
		     struct problem_range *range, struct error *err)
{
	if (writer_begin_file(writer, (int64_t)content.size, err) < 0)
		return -1;
	return write_all(writer->fd, content.data, content.size) < 0
		       ? fail_write(err)
		       : writer_end_file(writer, range, err);
}

int writer_add_range(struct problem_writer *writer, int from, int64_t offset, int64_t size,
		     struct problem_range *range, struct error *err)
{
	if (writer_begin_file(writer, size, err) < 0)
		return -1;
	return copy_range(writer->fd, from, offset, size) < 0 ? fail_write(err)
							      : writer_end_file(writer, range, err);
}

int writer_set_revision(struct problem_writer *writer, int64_t revision, struct error *err)
{
	writer->header.revision = revision;
	writer->header.stored_ms = epoch_ms();
	struct problem_header header = writer->header;
	problem_header_swap(&header);
	problem_digest((struct bytes){ (char *)&header, offsetof(struct problem_header, digest) },
		       header.digest);
	if (lseek(writer->fd, 0, SEEK_SET) < 0 || write_all(writer->fd, &header, sizeof header) < 0)
		return fail_write(err);
	return 0;
}

static int note_section(struct problem_header *header, enum problem_section section,
			struct bytes content, struct error *err)
{
	if (!content.data)
		return fail_memory(err);
	if (content.size > PROBLEM_MAX_SECTION_BYTES)
		return fail_as(err, ERROR_TOO_LARGE, "the problem's description exceeds %d MiB",
			       (int)(PROBLEM_MAX_SECTION_BYTES / MIB));
	header->sections[section].bytes = (int64_t)content.size;
	problem_digest(content, header->sections[section].digest);
	return 0;
}

int writer_finish(struct problem_writer *writer, json_object *description, json_object *summary,
		  struct error *err)
{
	const struct bytes sections[SECTION_COUNT] = { buffer_bytes(&writer->table),
						       json_serialise(description),
						       json_serialise(summary) };
	int64_t bytes = 0;
	for (int section = 0; section < SECTION_COUNT; bytes += (int64_t)sections[section++].size)
		if (note_section(&writer->header, section, sections[section], err) < 0)
			return -1;
	if (writer_begin_file(writer, bytes, err) < 0)
		return -1;
	for (int section = 0; section < SECTION_COUNT; section++)
		if (write_all(writer->fd, sections[section].data, sections[section].size) < 0)
			return fail_write(err);
	if (ftruncate(writer->fd, writer_size(writer) + bytes) < 0)
		return fail_write(err);
	memcpy(writer->header.magic, PROBLEM_MAGIC, sizeof writer->header.magic);
	writer->header.format = PROBLEM_FORMAT;
	return writer_set_revision(writer, 1, err);
}

void writer_free(struct problem_writer *writer)
{
	buffer_free(&writer->table);
	json_object_put(writer->offsets);
	writer->offsets = NULL;
}
