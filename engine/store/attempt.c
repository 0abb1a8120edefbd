#include "engine/store/attempt.h"

#include "engine/kept.h"
#include "lib/log.h"
#include "lib/units.h"

#define MAX_REQUEST_DEPTH 32
#define QUEUE_PAUSE_MS 100
/* A launcher that was killed takes its worker with it in far less, and a passing fault may pass. */
#define FAULT_PAUSE_MS 250
#define STORE_PAUSE_MS 1000

struct finishing {
	struct attempt *attempt;
	struct job_ending ending;
};

/* A request in memory counts as a body does. Unlike a client, a stored job can wait for ever. */
static int enter_queue(const struct attempt *attempt, struct caller *caller, struct error *err)
{
	struct admission *admission = attempt->engine->admission;
	const struct stored_job *job = &attempt->claim.job;
	while (!(caller->ticket =
			 ticket_open_stored(admission, caller->key, caller->settings->concurrency,
					    job->is_low_priority, err)))
		if (check_not_cancelled(caller->cancel_fd, QUEUE_PAUSE_MS, err) < 0)
			return -1;
	caller->request = caller->ticket;
	return ticket_reserve_stored(admission, caller->ticket, job->request_bytes,
				     caller->cancel_fd, err);
}

static int read_request(const struct attempt *attempt, json_object **request, struct error *err)
{
	auto_buffer struct buffer text = { 0 };
	if (jobs_read(&attempt->scope, &attempt->claim.job, JOB_REQUEST, &text, err) < 0)
		return -1;
	if (json_parse(&text, INT64_MAX, MAX_REQUEST_DEPTH, request, err) < 0)
		return fail_context(err, "the stored request is damaged");
	return 0;
}

static int run_request(const struct attempt *attempt, struct caller *caller,
		       struct job_ending *ending, struct error *err)
{
	auto_json json_object *request = NULL;
	if (enter_queue(attempt, caller, err) < 0 || read_request(attempt, &request, err) < 0)
		return -1;
	struct reloading *source = &attempt->engine->catalog;
	struct reloading_value *catalog = reloading_take(source, err);
	int status =
		catalog ? attempt->claim.dialect->run(caller, catalog->data, &attempt->claim.job,
						      request, ending, err)
			: -1;
	reloading_release(source, catalog);
	return status;
}

static void end_with_error(const struct attempt *attempt, const struct error *cause,
			   struct job_ending *ending)
{
	struct error err;
	if (attempt->claim.dialect->give_up(&attempt->claim.job, cause->text, ending, &err) < 0)
		log_message("error", "store", err.text);
	ending->is_our_fault = cause->kind == ERROR_SYSTEM || cause->kind == ERROR_BUSY ||
			       cause->kind == ERROR_UNAVAILABLE || cause->kind == ERROR_NO_SPACE;
}

static int finish(struct sql *sql, void *context, struct error *err)
{
	const struct finishing *finishing = context;
	return claim_finish(sql, finishing->attempt->claimant, &finishing->attempt->claim,
			    &finishing->ending, err);
}

static void save_ending(struct finishing *finishing)
{
	const struct attempt *attempt = finishing->attempt;
	struct error err;
	for (int tries = 0;
	     store_write(attempt->scope.store, WRITE_DURABLE, finish, finishing, &err) < 0;
	     tries++) {
		if (!tries) {
			error_prepend(&err, "the result of %s waits", attempt->claim.job.id);
			log_message("error", "store", err.text);
		}
		if (check_not_cancelled(attempt->cancelled, STORE_PAUSE_MS, &err) < 0)
			return;
	}
	signal_all(signal_of_job(attempt->scope.signals, attempt->claim.job.number));
}

void attempt_run(struct attempt *attempt)
{
	struct caller caller = { .engine = attempt->engine,
				 .key = attempt->claim.key->name,
				 .settings = &attempt->claim.key->settings,
				 .cancel_fd = attempt->cancelled,
				 .job_id = attempt->claim.job.id,
				 .has_started = &attempt->has_started };
	struct finishing finishing = { .attempt = attempt };
	struct error err;
	if (run_request(attempt, &caller, &finishing.ending, &err) < 0)
		end_with_error(attempt, &err, &finishing.ending);
	caller_keep_at_least(&caller, (int64_t)finishing.ending.result.size);
	int pause_ms = finishing.ending.is_our_fault ? FAULT_PAUSE_MS : 0;
	if (check_not_cancelled(attempt->cancelled, pause_ms, &err) == 0)
		save_ending(&finishing);
	buffer_free(&finishing.ending.result);
	ticket_close(attempt->engine->admission, caller.ticket);
}
