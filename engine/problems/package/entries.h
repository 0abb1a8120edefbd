/* What a folder or an archive lists, before its links are resolved. Only this folder uses it. */
#pragma once

#include "engine/problems/package/package.h"

#define PACKAGE_PATH_MAX 1024
#define PACKAGE_DEPTH_MAX 32

/* Where a file's bytes are. */
struct content {
	const char *path; /* in the package's folder, as the disk spells it; NULL for the spool */
	int64_t offset, size;
	bool is_special; /* a pipe or a device, which is an error only if it is read */
};

struct package {
	struct package_files files; /* in the order of strcmp */
	struct buffer contents; /* of struct content */
	struct package_limits limits;
	int folder, spool;
	int64_t spool_bytes, total_bytes, text_bytes, entry_count;
	int64_t ratio_bytes; /* what max_package_ratio allows in all */
	struct arena arena;
};

enum entry_kind {
	ENTRY_FILE,
	ENTRY_FOLDER,
	ENTRY_LINK,
	ENTRY_HARD_LINK, /* its target is a path from the root */
};

struct entry {
	enum entry_kind kind;
	const char *path, *target;
	size_t content;
	bool executable;
	/* For links.c. */
	bool is_resolving;
	const char *resolved;
};

/* Counts an entry, and gives its path in the package. Returns 0 for litter, and otherwise 1. */
[[nodiscard]] int entry_admit(struct package *package, const char *name, struct entry *entry,
			      struct error *err);
/* Fails if a file of `size`, beside `others` bytes, would pass a limit. */
[[nodiscard]] int entry_check_size(const struct package *package, const char *name, int64_t size,
				   int64_t others, struct error *err);
[[nodiscard]] int entry_set_content(struct package *package, struct entry *entry,
				    struct content content, struct error *err);
[[nodiscard]] int entry_set_target(struct package *package, struct entry *entry, const char *target,
				   struct error *err);
[[nodiscard]] int entry_append(struct buffer *entries, const struct entry *entry,
			       struct error *err);
[[nodiscard]] int spool_append(struct package *package, struct bytes data, struct error *err);

/* Removes `.`, `..` and spare slashes. Returns false if the path leaves the root, or is too long.
 */
bool path_normalise(const char *path, char out[static PACKAGE_PATH_MAX]);
/* The first of `count` sorted items whose path is not before `path`. */
size_t path_search(const void *items, size_t count, const char *(*path_at)(const void *, size_t),
		   const char *path);

/* Each appends to `entries`, a buffer of struct entry. */
[[nodiscard]] int folder_list(struct package *package, struct buffer *entries, struct error *err);
[[nodiscard]] int archive_list(struct package *package, int file, int64_t offset, int64_t size,
			       struct buffer *entries, struct error *err);
/* Opens a file that folder_list found. */
[[nodiscard]] int folder_open_file(const struct package *package, const char *path);
/* Appends to `files`, a buffer of pointers, each file that `entries` have or link to, with `prefix`
 * before its path. */
[[nodiscard]] int links_resolve(struct package *package, struct buffer *entries, const char *prefix,
				struct buffer *files, struct error *err);
