/* Writes a problem file: first its files, one after another, and then the rest.
 * Ownership: the writer borrows `fd`. A range can be read through it as soon as it is returned. */
#pragma once

#include "engine/problems/file.h"

struct problem_range {
	int64_t offset, size;
};

/* Set `fd` to an empty file that is open to read and write, perhaps `reserve`, and zero the rest.
 */
struct problem_writer {
	int fd;
	/* Asked before the file grows to `bytes`. It may make the file that long, or refuse. */
	int (*reserve)(void *context, int64_t bytes, struct error *err);
	void *context;

	struct problem_header header;
	struct buffer table;
	json_object *offsets; /* of the files so far, by their digests */
};

/* Each adds one file, unless an equal one is there. A full disk is ERROR_NO_SPACE. */
[[nodiscard]] int writer_add_bytes(struct problem_writer *writer, struct bytes content,
				   struct problem_range *range, struct error *err);
[[nodiscard]] int writer_add_range(struct problem_writer *writer, int from, int64_t offset,
				   int64_t size, struct problem_range *range, struct error *err);
/* The same in two steps, between which the caller writes at most `most_bytes` to `fd`. */
[[nodiscard]] int writer_begin_file(struct problem_writer *writer, int64_t most_bytes,
				    struct error *err);
[[nodiscard]] int writer_end_file(struct problem_writer *writer, struct problem_range *range,
				  struct error *err);
/* Where the files so far end. */
int64_t writer_size(const struct problem_writer *writer);

/* Completes the file, as revision 1. Nothing is flushed to the disk. */
[[nodiscard]] int writer_finish(struct problem_writer *writer, json_object *description,
				json_object *summary, struct error *err);
/* Changes the revision of a file that is complete, and that nobody else has seen. */
[[nodiscard]] int writer_set_revision(struct problem_writer *writer, int64_t revision,
				      struct error *err);
void writer_free(struct problem_writer *writer);
#define auto_writer __attribute__((cleanup(writer_free)))

/* Makes ERROR_NO_SPACE of an error whose errno says that the disk is full. Returns -1. */
int fail_if_full(struct error *err);
