/* Storing one problem, within its key's bounds. Until that is over, the length of its new file
 * stands for all the disk that it may use, so the key's other imports count it, on any node. */
#pragma once

#include "engine/problems/options.h"
#include "engine/problems/stored/new_file.h"

struct storing {
	const struct settings *settings; /* the owner's */
	struct new_file file;
	struct problem_writer writer;
	int64_t upload_bytes, spool_bytes, file_bytes, claimed_bytes;
	bool replaced; /* set by storing_commit */
};

/* Past max_problems it is ERROR_QUOTA. `storing` must not move. Call storing_end even if this
 * fails; nothing is left unless it was committed. */
[[nodiscard]] int storing_begin(struct storing *storing, int dir, const struct key *key,
				const char *name, struct error *err);
void storing_end(struct storing *storing);
#define auto_storing __attribute__((cleanup(storing_end)))

/* Returns a file on the problems' disk that has no name, and which the caller closes. */
[[nodiscard]] int storing_scratch(struct storing *storing, struct error *err);
/* Claims room for an upload of up to `bytes` in such a file. Without it, it is ERROR_QUOTA or
 * ERROR_NO_SPACE. `storing` is a struct storing. */
[[nodiscard]] int storing_expect_upload(void *storing, int64_t bytes, struct error *err);

/* Builds the problem from a folder or an archive. */
[[nodiscard]] int storing_import(struct storing *storing, struct caller *caller, int source,
				 const struct problem_options *options, struct error *err);
/* Puts what was built in place, as the next revision. With a NULL `sharing`, a problem that is
 * replaced stays shared as it was. */
[[nodiscard]] int storing_commit(struct storing *storing, json_object *sharing, struct error *err);
/* What was committed, even if it has been replaced since. Its descriptor stays the storing's. */
struct problem_file storing_result(const struct storing *storing);
