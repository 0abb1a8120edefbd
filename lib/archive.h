/* The form in which a command and files cross the wall of a box: entries in a sealed memfd.
 * Trust: the reader takes an archive for hostile, and checks every size and name.
 * Archives never reach a disk, so the layout is native and has no version. */
#pragma once

#include <stdint.h>

#include "lib/buffer.h"
#include "lib/error.h"

#define ARCHIVE_NAME_SIZE 1024

enum archive_kind {
	/* The name is a path on the box's disk: under box/, tmp/, shm/ or layer/. */
	ARCHIVE_FILE,
	ARCHIVE_EXECUTABLE,
	/* These have no name; the data is the text. */
	ARCHIVE_ARGUMENT,
	ARCHIVE_VARIABLE, /* NAME=VALUE */
	ARCHIVE_SEARCH_PATH, /* where to look for the command */
	ARCHIVE_FETCH, /* a path or glob of files to send back */
	ARCHIVE_KIND_COUNT,
};

struct archive_entry {
	enum archive_kind kind;
	char name[ARCHIVE_NAME_SIZE];
	int64_t offset, size; /* of its data in the archive */
};

/* Returns a descriptor. */
[[nodiscard]] int archive_create(struct error *err);
[[nodiscard]] int archive_add(int archive, enum archive_kind kind, const char *name,
			      struct bytes data, struct error *err);
[[nodiscard]] int archive_add_file(int archive, enum archive_kind kind, const char *name, int file,
				   int64_t size, struct error *err);
[[nodiscard]] int archive_add_range(int archive, enum archive_kind kind, const char *name, int file,
				    int64_t offset, int64_t size, struct error *err);
/* Entries without a name are small and many, so they are gathered for a single write. */
void archive_gather(struct buffer *entries, enum archive_kind kind, const char *text);
[[nodiscard]] int archive_seal(int archive, struct error *err);
bool archive_is_sealed(int archive);

/* A folder and a name at least, with no empty, "." or ".." part. */
bool archive_path_is_plain(const char *name);
/* Moves a zeroed `entry` to the first entry, and on from there. Returns 1, or 0 at the end. */
[[nodiscard]] int archive_next(int archive, struct archive_entry *entry, struct error *err);
/* Appends an entry's data. */
[[nodiscard]] int archive_read(int archive, const struct archive_entry *entry, struct buffer *out,
			       struct error *err);
