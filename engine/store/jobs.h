/* What routes do with stored jobs.
 * Trust: a scope reaches the jobs of one key in one API. Any other is ERROR_NOT_FOUND, and so is a
 * job of an earlier key with the same name. */
#pragma once

#include "engine/store/signals.h"
#include "engine/store/store.h"
#include "engine/store/stored_job.h"
#include "lib/config/keys.h"

#define JOBS_DIGEST_SIZE 32

struct job_scope {
	struct store *store;
	struct job_signals *signals;
	const struct key *key;
	const struct stored_dialect *dialect;
};

struct new_job {
	/* Set its `id`, `language` and `is_low_priority`. It comes back as it is stored. */
	struct stored_job job;
	struct bytes request; /* a JSON object */
	const char *callback_url; /* NULL, or one that callback_hosts allows */
	/* With a key that was used before, `job` becomes that first job. Its digest must be the
	 * same, or it is ERROR_CONFLICT. */
	const char *idempotency_key;
	unsigned char digest[JOBS_DIGEST_SIZE];
};

/* Stores all of the jobs or none, durably. Past the key's bounds it is ERROR_QUOTA, and on a full
 * disk ERROR_NO_SPACE. */
[[nodiscard]] int jobs_submit(const struct job_scope *scope, struct new_job *jobs, size_t count,
			      struct error *err);
/* Returns 1, and sets `job->job`, if its idempotency key was used before. It writes nothing. */
[[nodiscard]] int jobs_find_repeat(const struct job_scope *scope, struct new_job *job,
				   struct error *err);

[[nodiscard]] int jobs_find(const struct job_scope *scope, const char *id, struct stored_job *job,
			    struct error *err);

enum job_part {
	JOB_REQUEST,
	JOB_RESULT,
};

/* Appends a part of a job that was found. One that it does not have yet is empty. */
[[nodiscard]] int jobs_read(const struct job_scope *scope, const struct stored_job *job,
			    enum job_part part, struct buffer *out, struct error *err);

/* Cancels a job that has not ended, and forgets one that has. `job` is what it then is, or was.
 * Returns 1 if it was forgotten. */
[[nodiscard]] int jobs_delete(const struct job_scope *scope, const char *id, struct stored_job *job,
			      struct error *err);
