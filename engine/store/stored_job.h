/* A job in the store, and what an API supplies so that its jobs can run with nobody waiting. The
 * request and the result are that API's own JSON, and part of the store's format. */
#pragma once

#include "engine/engine.h"
#include "lib/json/json.h"

#define STORED_ID_SIZE 100
#define STORED_LABEL_SIZE 100

/* These numbers are stored. */
enum job_state {
	JOB_QUEUED,
	JOB_RUNNING,
	JOB_DONE,
	JOB_CANCELLED,
	JOB_STATE_COUNT,
};
extern const char *const job_state_names[JOB_STATE_COUNT];

struct stored_job {
	int64_t number; /* rises with each job */
	char id[STORED_ID_SIZE];
	enum job_state state;
	bool is_low_priority, has_callback;
	int64_t created_ms, finished_ms; /* since 1970; the second is 0 until it has ended */
	char language[STORED_LABEL_SIZE], outcome[STORED_LABEL_SIZE]; /* the API's own labels */
	int64_t request_bytes, result_bytes;
};

static inline bool job_has_ended(const struct stored_job *job)
{
	return job->state >= JOB_DONE;
}

struct job_ending {
	struct buffer result; /* see job_ending_set */
	char outcome[STORED_LABEL_SIZE];
	bool is_our_fault; /* so the job runs again, if it has attempts left */
};

/* Writes `result` down, so that it may borrow from what is about to be freed. Takes it over. */
[[nodiscard]] int job_ending_set(struct job_ending *ending, json_object *result,
				 const char *outcome, struct error *err);

struct stored_dialect {
	const char *name; /* stored with each job; an API finds only its own */
	const char *callback_method;
	bool keeps_request; /* once the job has ended */
	/* Runs the job through job_run. If it fails, `give_up` gives the result; the job first runs
	 * again if the error is ERROR_SYSTEM, ERROR_BUSY or ERROR_UNAVAILABLE. */
	int (*run)(struct caller *caller, const struct catalog *catalog,
		   const struct stored_job *job, json_object *request, struct job_ending *ending,
		   struct error *err);
	/* The result of a job that could not be run: an internal error, with `message`. */
	int (*give_up)(const struct stored_job *job, const char *message, struct job_ending *ending,
		       struct error *err);
	/* Appends the body of a callback. `result` is empty if the job was cancelled. */
	int (*announce)(const struct stored_job *job, struct bytes result, struct buffer *body,
			struct error *err);
};

/* The APIs that store jobs. */
struct stored_dialects {
	const struct stored_dialect *const *items;
	size_t count;
};

/* Returns NULL on failure. */
const struct stored_dialect *stored_dialect_find(const struct stored_dialects *dialects,
						 const char *name, struct error *err);
