/* What the threads that run one request's tests share: which test is next, how much time and
 * output is left, and the results. */
#pragma once

#include <pthread.h>

#include "engine/job_result.h"
#include "engine/judge/judging.h"

struct scoreboard {
	pthread_mutex_t lock;
	const struct judging *judging;
	const struct job_observer *observer;
	struct test_result *results;
	bool *done;
	size_t next, delivered;
	size_t first_failed; /* the number of tests while none has */
	int64_t share_bytes,
		spare_bytes; /* the output that each may keep, and all may add to that */
	int running;
	int64_t spent_us, running_since_us;
	struct stage_result rejection; /* skipped, unless the program was rejected */
	bool abandoned;
	struct error error; /* why */
};

/* It borrows `results`, one for each test. Call scoreboard_close even if this fails. */
[[nodiscard]] int scoreboard_open(struct scoreboard *scoreboard, const struct judging *judging,
				  const struct job_observer *observer, struct test_result *results,
				  int64_t output_bytes, struct error *err);
/* Hands out the next test. Returns false when none is left to run. */
bool scoreboard_take(struct scoreboard *scoreboard, size_t *index);
size_t scoreboard_left(struct scoreboard *scoreboard);
/* Microseconds for which a test may still run; 0 once its result is of no use. */
int64_t scoreboard_time_left(struct scoreboard *scoreboard, size_t index);
/* Time is spent while any test runs. `change` is 1 when one starts, and -1 when it stops. */
void scoreboard_count_running(struct scoreboard *scoreboard, int change);
/* Gives back time in which a running test was held up. */
void scoreboard_excuse(struct scoreboard *scoreboard, int64_t us);
/* Takes over a test's result. */
void scoreboard_enter(struct scoreboard *scoreboard, size_t index, struct test_result *result);
/* Takes over the result of a failed syntax check, and has every test skipped. None may have been
 * delivered. Whoever closes the scoreboard takes `rejection`. */
void scoreboard_reject(struct scoreboard *scoreboard, struct stage_result *check);
/* Ends the whole job with an error. The first one counts. */
void scoreboard_abandon(struct scoreboard *scoreboard, const struct error *err);
/* Once no thread is left, delivers the tests that never ran. */
void scoreboard_close(struct scoreboard *scoreboard);
