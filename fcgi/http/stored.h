/* What the routes of stored jobs have in common, whatever their API. engine/store/jobs.h has the
 * rest. */
#pragma once

#include "engine/store/jobs.h"
#include "fcgi/http/http.h"

/* The jobs of the request's key. */
struct job_scope http_job_scope(const struct http *http, const struct stored_dialect *dialect);
/* Whether strangers share the request's key, so that only a job's id keeps it from them. */
bool http_is_anonymous(const struct http *http);
/* jobs_submit, unless the pool drains or the key has used up its CPU quota. */
[[nodiscard]] int http_submit_jobs(struct http *http, const struct job_scope *scope,
				   struct new_job *jobs, size_t count, struct error *err);
/* Brings `job` up to date until it has ended or the time is up. It fails if the client leaves. A
 * draining pool ends the wait early, unless `must_run`: then it goes on running stored jobs.
 * It drops the request's `body`, so nothing may point into that any more. */
[[nodiscard]] int http_await_job(struct http *http, const struct job_scope *scope,
				 struct stored_job *job, int64_t timeout_us, bool must_run,
				 struct error *err);
/* jobs_read, within the key's share of the memory for replies. */
[[nodiscard]] int http_read_job(struct http *http, const struct job_scope *scope,
				const struct stored_job *job, enum job_part part,
				struct buffer *out, struct error *err);
