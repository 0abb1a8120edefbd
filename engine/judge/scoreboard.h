/* What the threads that run one request's tests share: which test is next, how much time and
 * output is left, and the results. Tests may overlap, but they are counted in order, so one that
 * the rules skip is skipped even if it has run. */
#pragma once

#include <pthread.h>

#include "engine/judge/scoring/tally.h"

struct scoreboard {
	pthread_mutex_t lock;
	const struct judging *judging;
	const struct job_observer *observer;
	struct test_result *results;
	struct entry *entries; /* one for each test */
	size_t *order; /* the tests' indexes, as they run */
	size_t next, settled; /* places in that order */
	size_t *stops_at; /* for each group, the place from which its own tests are needless; or 0
			   */
	const struct test_result **twins; /* one of each kind that has run */
	struct tally tally;
	bool is_grading;
	const struct test_result *cut_off; /* the first for which no time was left */
	size_t delivered;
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
/* Copies the result of a test that is judged alike, if one has run. */
bool scoreboard_copy_twin(struct scoreboard *scoreboard, size_t index, struct test_result *result);
/* Takes over a test's result. */
void scoreboard_enter(struct scoreboard *scoreboard, size_t index, struct test_result *result);
/* Hands out a group that waits for its grader, or NULL. Answer with what that printed, which has
 * NULL data if it failed. */
const struct group *scoreboard_take_grading(struct scoreboard *scoreboard, struct bytes *input);
void scoreboard_enter_grade(struct scoreboard *scoreboard, struct bytes output);
/* Takes over the result of a failed syntax check, and has every test skipped. None may have been
 * delivered. Whoever closes the scoreboard takes `rejection`. */
void scoreboard_reject(struct scoreboard *scoreboard, struct stage_result *check);
/* Ends the whole job with an error. The first one counts. */
void scoreboard_abandon(struct scoreboard *scoreboard, const struct error *err);
/* Once no thread is left, delivers the tests that never ran. */
void scoreboard_skip_rest(struct scoreboard *scoreboard);
void scoreboard_close(struct scoreboard *scoreboard);
