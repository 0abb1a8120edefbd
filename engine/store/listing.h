/* Many stored jobs at once. */
#pragma once

#include "engine/store/jobs.h"

struct job_page {
	int state; /* an enum job_state, or -1 for all */
	int64_t before; /* only lower numbers; or INT64_MAX */
	int64_t skip, limit;
	struct stored_job *jobs; /* room for `limit` */
	size_t count; /* the result */
};

/* Newest first. */
[[nodiscard]] int jobs_list(const struct job_scope *scope, struct job_page *page,
			    struct error *err);
[[nodiscard]] int jobs_count(const struct job_scope *scope, int64_t counts[JOB_STATE_COUNT],
			     struct error *err);
/* Shows `visit` every job of the scope, newest first. */
[[nodiscard]] int jobs_visit(const struct job_scope *scope,
			     void (*visit)(void *context, const struct stored_job *job),
			     void *context, struct error *err);

/* What a key has in the store, through all APIs. */
struct job_totals {
	int64_t jobs, queued, running, bytes;
};

[[nodiscard]] int jobs_total(struct store *store, const struct key *key, struct job_totals *totals,
			     struct error *err);
