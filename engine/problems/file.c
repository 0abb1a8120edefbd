#include "engine/problems/file.h"

#include <endian.h>
#include <inttypes.h>
#include <sodium.h>

#include "lib/files.h"
#include "lib/scope.h"

#define MAX_VALUES 4000000
#define MAX_DEPTH 64

static void swap(int64_t *number)
{
	*number = (int64_t)le64toh((uint64_t)*number);
}

void problem_header_swap(struct problem_header *header)
{
	swap(&header->format);
	swap(&header->revision);
	swap(&header->stored_ms);
	swap(&header->files_bytes);
	for (int section = 0; section < SECTION_COUNT; section++)
		swap(&header->sections[section].bytes);
}

void problem_digest(struct bytes data, unsigned char digest[PROBLEM_DIGEST_SIZE])
{
	crypto_generichash(digest, PROBLEM_DIGEST_SIZE, (const unsigned char *)data.data, data.size,
			   NULL, 0);
}

int problem_digest_range(int fd, int64_t offset, int64_t size,
			 unsigned char digest[PROBLEM_DIGEST_SIZE])
{
	unsigned char block[64 * KIB];
	crypto_generichash_state state;
	crypto_generichash_init(&state, NULL, 0, PROBLEM_DIGEST_SIZE);
	for (int64_t done = 0, count; done < size; done += count) {
		count = least(size - done, sizeof block);
		if (read_all_at(fd, block, (size_t)count, offset + done) < 0)
			return -1;
		crypto_generichash_update(&state, block, (size_t)count);
	}
	return crypto_generichash_final(&state, digest, PROBLEM_DIGEST_SIZE);
}

static int damaged(struct error *err, const char *part)
{
	return fail(err, "its file is damaged in %s; store it again", part);
}

static bool has_digest(struct bytes data, const unsigned char expected[PROBLEM_DIGEST_SIZE])
{
	unsigned char digest[PROBLEM_DIGEST_SIZE];
	problem_digest(data, digest);
	return memcmp(digest, expected, sizeof digest) == 0;
}

static bool sizes_add_up(const struct problem_header *header, int64_t size)
{
	int64_t left = size - (int64_t)sizeof *header;
	for (int section = 0; section < SECTION_COUNT; section++) {
		int64_t bytes = header->sections[section].bytes;
		if (bytes < 0 || bytes > PROBLEM_MAX_SECTION_BYTES)
			return false;
		left -= bytes;
	}
	return left >= 0 && left == header->files_bytes;
}

int problem_file_open(struct problem_file *file, int fd, struct error *err)
{
	*file = (struct problem_file){ .fd = fd };
	struct problem_header *header = &file->header;
	struct stat status;
	if (fstat(fd, &status) < 0 || pread(fd, header, sizeof *header, 0) < 0)
		return fail_errno(err, "read its file");
	file->size = status.st_size;
	bool is_intact = has_digest(
		(struct bytes){ (char *)header, offsetof(struct problem_header, digest) },
		header->digest);
	problem_header_swap(header);
	if (memcmp(header->magic, PROBLEM_MAGIC, sizeof header->magic) != 0)
		return damaged(err, "the header");
	if (header->format > PROBLEM_FORMAT)
		return fail_as(err, ERROR_UNSUPPORTED,
			       "its file has format %" PRId64 ", and this release reads up to %d",
			       header->format, PROBLEM_FORMAT);
	if (!is_intact || header->format < 1)
		return damaged(err, "the header");
	return sizes_add_up(header, file->size) ? 0 : damaged(err, "its length");
}

static const char *section_name(enum problem_section section)
{
	if (section == SECTION_TABLE)
		return "the table";
	return section == SECTION_DESCRIPTION ? "the description" : "the summary";
}

static int read_section(const struct problem_file *file, enum problem_section section,
			struct buffer *out, struct error *err)
{
	const struct problem_header *header = &file->header;
	int64_t offset = (int64_t)sizeof *header + header->files_bytes;
	for (enum problem_section before = 0; before < section; before++)
		offset += header->sections[before].bytes;
	size_t size = (size_t)header->sections[section].bytes;
	char *room = buffer_reserve(out, size);
	if (!room)
		return fail_memory(err);
	if (read_all_at(file->fd, room, size, offset) < 0)
		return fail_errno(err, "read its file");
	buffer_commit(out, size);
	return has_digest(buffer_bytes(out), header->sections[section].digest)
		       ? 0
		       : damaged(err, section_name(section));
}

int problem_file_read(const struct problem_file *file, enum problem_section section,
		      json_object **object, struct error *err)
{
	auto_buffer struct buffer text = { 0 };
	if (read_section(file, section, &text, err) < 0)
		return -1;
	if (json_parse(&text, MAX_VALUES, MAX_DEPTH, object, err) < 0)
		return err->kind == ERROR_SYSTEM ? -1 : damaged(err, "its JSON");
	return json_object_is_type(*object, json_type_object) ? 0 : damaged(err, "its JSON");
}

bool problem_file_holds(const struct problem_file *file, int64_t offset, int64_t size)
{
	int64_t start = sizeof file->header, end = start + file->header.files_bytes;
	return offset >= start && offset <= end && size >= 0 && size <= end - offset;
}

int problem_file_check(const struct problem_file *file, struct error *err)
{
	auto_buffer struct buffer table = { 0 };
	if (read_section(file, SECTION_TABLE, &table, err) < 0)
		return -1;
	int64_t offset = sizeof file->header;
	struct problem_table_row *rows = (struct problem_table_row *)table.data;
	for (size_t i = 0; i < table.size / sizeof *rows; offset += rows[i++].size) {
		unsigned char digest[PROBLEM_DIGEST_SIZE];
		swap(&rows[i].size);
		if (!problem_file_holds(file, offset, rows[i].size))
			return damaged(err, "the table");
		if (problem_digest_range(file->fd, offset, rows[i].size, digest) < 0)
			return fail_errno(err, "read its file");
		if (memcmp(digest, rows[i].digest, sizeof digest) != 0)
			return damaged(err, "a test or a program");
	}
	return problem_file_holds(file, offset, 1) ? damaged(err, "the table") : 0;
}

void problem_file_close(struct problem_file *file)
{
	close_fd(&file->fd);
}
