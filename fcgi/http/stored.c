#include "fcgi/http/stored.h"

#include "engine/kept.h"
#include "fcgi/http/access.h"
#include "lib/units.h"

#define LOOK_AT_CLIENT_US (250 * US_PER_MS)
/* A job that a sweep ends, or whose worker dies just after the commit, sends no signal. */
#define LOOK_AT_STORE_US US_PER_S

struct job_scope http_job_scope(const struct http *http, const struct stored_dialect *dialect)
{
	const struct stored_runner *runner = &http->server->stored;
	return (struct job_scope){ runner->store, runner->signals, http->key, dialect };
}

bool http_is_anonymous(const struct http *http)
{
	return strcmp(http->key->name, http->server->settings->anonymous_key) == 0;
}

int http_submit_jobs(struct http *http, const struct job_scope *scope, struct new_job *jobs,
		     size_t count, struct error *err)
{
	if (access_admit_job(http, err) < 0 || http_announce_effect(http, err) < 0)
		return -1;
	return jobs_submit(scope, jobs, count, err);
}

static bool may_wait(const struct http *http, int64_t deadline_us, bool must_run,
		     const struct stored_job *job)
{
	bool is_hopeless = http->server->engine.draining && !must_run && job->state == JOB_QUEUED;
	return !job_has_ended(job) && now_us() < deadline_us && !is_hopeless;
}

static int await_end(struct http *http, const struct job_scope *scope, struct stored_job *job,
		     int64_t deadline_us, bool must_run, struct error *err)
{
	job_signal *signal = signal_of_job(scope->signals, job->number);
	const struct stored_job first = *job;
	for (;;) {
		uint32_t seen = *signal;
		if (jobs_find(scope, first.id, job, err) < 0)
			return -1;
		if (!may_wait(http, deadline_us, must_run, job))
			return 0;
		int64_t until_us = least(deadline_us, now_us() + LOOK_AT_STORE_US);
		for (int64_t left_us; *signal == seen && (left_us = until_us - now_us()) > 0;) {
			signal_await(signal, seen, least(left_us, LOOK_AT_CLIENT_US));
			if (check_not_cancelled(http->caller.cancel_fd, 0, err) < 0)
				return -1;
		}
		/* The job would be held until the quota renews. */
		if (must_run && job->state == JOB_QUEUED && *signal == seen &&
		    access_check_quota(http, err) < 0)
			return -1;
	}
}

int http_await_job(struct http *http, const struct job_scope *scope, struct stored_job *job,
		   int64_t timeout_us, bool must_run, struct error *err)
{
	if (job_has_ended(job) || timeout_us <= 0)
		return 0;
	/* The job needs the budget for bodies to run, so its request must not sit on it. */
	http_drop_body(http);
	if (ticket_reserve(http->server->engine.admission, http->caller.ticket, 0,
			   http->caller.cancel_fd, err) < 0)
		return -1;
	int64_t deadline_us = now_us() + least(timeout_us, MS_PER_DAY * US_PER_MS);
	http->server->stored.needed_by += must_run;
	int status = await_end(http, scope, job, deadline_us, must_run, err);
	http->server->stored.needed_by -= must_run;
	return status;
}

int http_read_job(struct http *http, const struct job_scope *scope, const struct stored_job *job,
		  enum job_part part, struct buffer *out, struct error *err)
{
	int64_t bytes = part == JOB_RESULT ? job->result_bytes : job->request_bytes;
	if (bytes <= LITTLE_OUTPUT_BYTES)
		caller_keep(&http->caller, bytes);
	else if (caller_await_room(&http->caller, bytes, err) < 0)
		return -1;
	return jobs_read(scope, job, part, out, err);
}
