#include "fcgi/judge0/stored.h"

#include "engine/kept.h"
#include "engine/runner.h"
#include "fcgi/http/stored.h"
#include "fcgi/judge0/judge0.h"
#include "fcgi/judge0/languages.h"
#include "fcgi/judge0/outcome.h"
#include "fcgi/judge0/program.h"
#include "fcgi/judge0/view.h"

/* Until a run is not accepted. The compile cache spares the later ones their compiling. */
static int run_repeatedly(struct caller *caller, const struct judge0_submission *submission,
			  const struct job *job, struct job_ending *ending, struct error *err)
{
	for (struct judge0_usage usage = { .runs = 1 };; usage.runs++) {
		auto_job_result struct job_result result = JOB_RESULT_EMPTY;
		int64_t kept_bytes = caller->kept_bytes;
		if (job_run(caller, job, NULL, &result, err) < 0)
			return -1;
		usage.cpu_us += result.run.cpu_us;
		usage.memory_kb += result.run.memory_kb;
		if (usage.runs >= submission->limits[LIMIT_RUNS] ||
		    judge0_judge(submission, &result) != STATUS_ACCEPTED)
			return judge0_end(submission, &result, usage, ending, err);
		caller_keep(caller, kept_bytes - caller->kept_bytes);
	}
}

static int reserve(const struct caller *caller, int64_t bytes, struct error *err)
{
	return ticket_reserve_stored(caller->engine->admission, caller->ticket, bytes,
				     caller->cancel_fd, err);
}

/* What a zip unpacks to counts as a part of the request. The job gives up its share before it waits
 * for a larger one, so that no two jobs wait for each other. */
static int make_job(const struct caller *caller, const struct judge0_submission *submission,
		    int64_t request_bytes, struct job *job, struct error *err)
{
	int64_t most =
		judge0_unpacked_bytes(caller->settings, submission->contents[CONTENT_ZIP].size);
	if (most && (reserve(caller, 0, err) < 0 || reserve(caller, request_bytes + most, err) < 0))
		return -1;
	if (judge0_make_job(submission, caller->settings, job, err) < 0)
		return -1;
	int64_t unpacked = 0;
	for (size_t i = 1; i < job->program.files.count; i++)
		unpacked += (int64_t)job->program.files.items[i].content.size;
	return most ? reserve(caller, request_bytes + unpacked, err) : 0;
}

static int run(struct caller *caller, const struct catalog *catalog, enum edition edition,
	       const struct stored_job *stored, json_object *request, struct job_ending *ending,
	       struct error *err)
{
	auto_arena struct arena arena = { 0 };
	struct judge0_submission submission;
	auto_job struct job job = { 0 };
	if (judge0_load_submission(request, &arena, &submission, err) < 0)
		return -1;
	submission.language = judge0_find_language(catalog, caller->settings, edition,
						   submission.language_id, err);
	if (!submission.language ||
	    make_job(caller, &submission, stored->request_bytes, &job, err) < 0)
		return -1;
	return run_repeatedly(caller, &submission, &job, ending, err);
}

static int run_ce(struct caller *caller, const struct catalog *catalog,
		  const struct stored_job *job, json_object *request, struct job_ending *ending,
		  struct error *err)
{
	return run(caller, catalog, EDITION_CE, job, request, ending, err);
}

static int run_extra(struct caller *caller, const struct catalog *catalog,
		     const struct stored_job *job, json_object *request, struct job_ending *ending,
		     struct error *err)
{
	return run(caller, catalog, EDITION_EXTRA, job, request, ending, err);
}

static int give_up([[maybe_unused]] const struct stored_job *job, const char *message,
		   struct job_ending *ending, struct error *err)
{
	return judge0_end_with_fault(message, ending, err);
}

/* The usual fields, always in base64. */
static int announce(const struct stored_job *job, struct bytes result, struct buffer *body,
		    struct error *err)
{
	auto_arena struct arena arena = { 0 };
	struct buffer parts[2] = { 0 };
	struct judge0_view view;
	if (judge0_read_view("", true, &view, err) < 0)
		return -1;
	buffer_append(&parts[JOB_RESULT], result.data, result.size);
	if (parts[JOB_RESULT].failed)
		return fail_memory(err);
	json_object *submission = judge0_render(view, job, parts, &arena, err);
	return submission ? judge0_write_json(submission, body, err) : -1;
}

#define STORED_DIALECT(dialect, runner) \
	{ .name = (dialect),            \
	  .callback_method = "PUT",     \
	  .keeps_request = true,        \
	  .run = (runner),              \
	  .give_up = give_up,           \
	  .announce = announce }

const struct stored_dialect judge0_stored_dialect = STORED_DIALECT(CE_DIALECT, run_ce);
const struct stored_dialect judge0_extra_stored_dialect = STORED_DIALECT(EXTRA_DIALECT, run_extra);

struct job_scope judge0_scope(const struct http *http)
{
	bool is_ce = judge0_edition(http) == EDITION_CE;
	return http_job_scope(http, is_ce ? &judge0_stored_dialect : &judge0_extra_stored_dialect);
}
