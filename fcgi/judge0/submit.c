/* POST /submissions and /submissions/batch */
#include <inttypes.h>
#include <stdio.h>

#include "fcgi/http/stored.h"
#include "fcgi/judge0/fetch.h"
#include "fcgi/judge0/judge0.h"
#include "fcgi/judge0/languages.h"
#include "fcgi/judge0/request.h"
#include "fcgi/judge0/stored.h"
#include "fcgi/judge0/token.h"
#include "lib/units.h"

/* Any time will do, since the wait is renewed. */
#define WAIT_US (60 * US_PER_S)

/* The valid submissions of a request, ready to store. */
struct batch {
	struct new_job *jobs;
	struct buffer *requests; /* which the jobs point into */
	size_t count;
	json_object *answers; /* for every entry: its token, or its faults */
};

static void batch_free(struct batch *batch)
{
	for (size_t i = 0; i < batch->count; i++)
		buffer_free(&batch->requests[i]);
	json_object_put(batch->answers);
}
#define auto_batch __attribute__((cleanup(batch_free)))

static int batch_open(struct http *http, struct batch *batch, size_t size, struct error *err)
{
	batch->jobs = arena_array(&http->arena, size, sizeof *batch->jobs);
	batch->requests = arena_array(&http->arena, size, sizeof *batch->requests);
	batch->answers = json_object_new_array();
	return batch->jobs && batch->requests && batch->answers ? 0 : fail_memory(err);
}

static int add_valid(struct http *http, struct batch *batch,
		     const struct judge0_submission *submission, struct error *err)
{
	struct new_job *job = &batch->jobs[batch->count];
	struct buffer *request = &batch->requests[batch->count++];
	char title[TITLE_SIZE];
	judge0_make_token(http->server->settings->node_name, job->job.id);
	snprintf(job->job.language, sizeof job->job.language, "%" PRId64 " %s",
		 submission->language_id, judge0_title(submission->language, title));
	if (submission->callback_url &&
	    !(job->callback_url = arena_printf(&http->arena, "%s", submission->callback_url)))
		return fail_memory(err);
	if (judge0_write_submission(submission, request, err) < 0)
		return -1;
	job->request = buffer_bytes(request);
	json_object *answer = json_add(batch->answers, NULL, json_object_new_object());
	json_add_text(answer, "token", job->job.id);
	return answer ? 0 : fail_memory(err);
}

/* What an entry decodes and unpacks to is freed before the next is read. */
static int batch_add(struct http *http, struct batch *batch, json_object *fields, struct error *err)
{
	int64_t before_us = clock_us(CLOCK_THREAD_CPUTIME_ID);
	auto_arena struct arena arena = { 0 };
	struct judge0_submission submission;
	json_object *faults;
	int status = judge0_read_submission(http, fields, &arena, &submission, &faults, err);
	if (status == 0 && faults)
		status = json_add(batch->answers, NULL, faults) ? 0 : fail_memory(err);
	else if (status == 0)
		status = add_valid(http, batch, &submission, err);
	http_charge_cpu(http, clock_us(CLOCK_THREAD_CPUTIME_ID) - before_us);
	return status;
}

static int batch_store(struct http *http, struct batch *batch, struct error *err)
{
	struct job_scope scope = judge0_scope(http);
	http_drop_body(http);
	if (batch->count && http_submit_jobs(http, &scope, batch->jobs, batch->count, err) < 0)
		return -1;
	for (size_t i = 0; i < batch->count; i++)
		buffer_free(&batch->requests[i]);
	return 0;
}

static int reply_when_ended(struct http *http, struct judge0_view view, struct stored_job *job,
			    struct error *err)
{
	struct job_scope scope = judge0_scope(http);
	int status = 0;
	while (status == 0 && !job_has_ended(job))
		status = http_await_job(http, &scope, job, WAIT_US, true, err);
	if (status == 0 && judge0_reply_submission(http, 201, view, job, err) == 0)
		return 0;
	/* A balancer takes 503 to mean that nothing was stored, and would try another node. */
	err->kind = err->kind == ERROR_UNAVAILABLE ? ERROR_SYSTEM : err->kind;
	return fail_context(err, "the submission is stored as %s", job->id);
}

int judge0_submit(struct http *http, struct error *err)
{
	struct judge0_view view;
	auto_batch struct batch batch = { 0 };
	if (judge0_begin_view(http, &view, err) < 0)
		return -1;
	bool waits = judge0_param_is_true(http, "wait");
	if (batch_open(http, &batch, 1, err) < 0 || batch_add(http, &batch, http->body, err) < 0 ||
	    batch_store(http, &batch, err) < 0)
		return -1;
	if (batch.count && waits)
		return reply_when_ended(http, view, &batch.jobs[0].job, err);
	http_reply(http, batch.count ? 201 : 422,
		   json_object_get(json_object_array_get_idx(batch.answers, 0)));
	return 0;
}

int judge0_submit_batch(struct http *http, struct error *err)
{
	auto_batch struct batch batch = { 0 };
	if (judge0_read_params(http, err) < 0)
		return -1;
	json_object *entries = json_at(http->body, "submissions");
	size_t count = json_count(entries);
	if (judge0_check_batch_size(http, count, err) < 0 ||
	    batch_open(http, &batch, count, err) < 0)
		return -1;
	for (size_t i = 0; i < count; i++)
		if (batch_add(http, &batch, json_object_array_get_idx(entries, i), err) < 0)
			return -1;
	if (batch_store(http, &batch, err) < 0)
		return -1;
	http_reply(http, batch.count ? 201 : 422, json_object_get(batch.answers));
	return 0;
}
