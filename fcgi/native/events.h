/* A job as server-sent events: its stages, their output, its tests and its result. What waits for
 * a client that stalls is no more than the output that the job keeps. */
#pragma once

#include "fcgi/http/event_stream.h"
#include "fcgi/native/request.h"

struct event_feed {
	bool started;
	struct buffer unsent[2]; /* stdout and stderr */
	int64_t sizes[2]; /* of all that was written */
};

struct events {
	struct event_stream stream;
	const struct native_request *request;
	struct job_observer observer;
	size_t sent_tests;
	struct buffer tails[2]; /* of the program's stdout and stderr, with `keep_tail` */
	pthread_mutex_t lock; /* over the rest, which the job adds to and the writer takes */
	struct event_feed stages[STAGE_KIND_COUNT];
	const struct test_result **tests;
	size_t test_count;
};

/* Starts the reply, for a job that is then run with `observer`. `events` must not move. If this
 * fails, nothing was sent. */
[[nodiscard]] int events_open(struct events *events, struct http *http,
			      const struct native_request *request, struct error *err);
/* Sends what is left of the job and of its stage `run`, and then `result`, which it takes over, or
 * `err` if that is NULL. `run` is read only with `keep_tail`. */
void events_close(struct events *events, const struct stage_result *run, json_object *result,
		  const struct error *err);
