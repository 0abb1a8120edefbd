/* A problem as one file that never changes: a header, the bytes of its files, a table of those, its
 * description and a summary. docs/reference/contests/problem-file.md gives the layout. writer.h
 * makes one. Trust: a worker may have written it, so the reader checks every size. */
#pragma once

#include "lib/json/json.h"
#include "lib/units.h"

#define PROBLEM_FORMAT 1
#define PROBLEM_MAGIC "SQBXPROB"
#define PROBLEM_DIGEST_SIZE 16
#define PROBLEM_MAX_SECTION_BYTES (64 * MIB)

/* In the order of the file. */
enum problem_section {
	SECTION_TABLE,
	SECTION_DESCRIPTION,
	SECTION_SUMMARY,
	SECTION_COUNT,
};

/* On disk, its numbers are little-endian. Every format starts with the first three. */
struct problem_header {
	char magic[8];
	int64_t format, revision;
	int64_t stored_ms; /* since 1970 */
	int64_t files_bytes;
	struct {
		int64_t bytes;
		unsigned char digest[PROBLEM_DIGEST_SIZE];
	} sections[SECTION_COUNT];
	unsigned char digest[PROBLEM_DIGEST_SIZE]; /* of all before it */
};

/* One for each distinct file, in their order. */
struct problem_table_row {
	int64_t size;
	unsigned char digest[PROBLEM_DIGEST_SIZE];
};

struct problem_file {
	int fd;
	struct problem_header header;
	int64_t size;
};
#define PROBLEM_FILE_EMPTY ((struct problem_file){ .fd = -1 })

/* Takes over `fd`, and reads only the header. A damaged file is ERROR_SYSTEM, and a newer format
 * ERROR_UNSUPPORTED; the caller adds the name. Call problem_file_close even if this fails. */
[[nodiscard]] int problem_file_open(struct problem_file *file, int fd, struct error *err);
/* The description or the summary, as an object that the caller owns. */
[[nodiscard]] int problem_file_read(const struct problem_file *file, enum problem_section section,
				    json_object **object, struct error *err);
/* Reads all of the files' bytes, and compares them with the table. */
[[nodiscard]] int problem_file_check(const struct problem_file *file, struct error *err);
/* Whether a range lies among the files' bytes. */
bool problem_file_holds(const struct problem_file *file, int64_t offset, int64_t size);
void problem_file_close(struct problem_file *file);
#define auto_problem_file __attribute__((cleanup(problem_file_close)))

/* For the writer. Swapping turns the order of a header's bytes from the host's to the disk's, and
 * back. */
void problem_header_swap(struct problem_header *header);
void problem_digest(struct bytes data, unsigned char digest[PROBLEM_DIGEST_SIZE]);
/* Returns -1 with errno set. */
[[nodiscard]] int problem_digest_range(int fd, int64_t offset, int64_t size,
				       unsigned char digest[PROBLEM_DIGEST_SIZE]);
