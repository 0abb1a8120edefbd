/* Runs one of the submissions that a problem's package came with.
 * Ownership: a trial borrows its description, and the submission's JSON, which is part of that. */
#pragma once

#include "engine/job_result.h"
#include "engine/problems/description/description.h"

enum trial_extent {
	TRIAL_AS_JUDGED, /* the problem's rules say which tests are skipped */
	TRIAL_TO_FIRST_FAILURE,
	TRIAL_ALL_TESTS,
};

enum trial_state {
	TRIAL_RAN,
	TRIAL_NO_LANGUAGE, /* it is not installed, or the key may not use it */
	TRIAL_REFUSED, /* as a request with it would be, such as for its size */
};

struct trial {
	const struct description *description;
	json_object *submission;
	const struct job_observer *observer; /* may be NULL */

	enum trial_state state;
	struct error why; /* unless it ran */
	const struct language *language;
	struct job_result result;
	/* The test that used the most of its CPU time, which is `share`. NULL if none ran. */
	const struct test *slowest;
	int64_t slowest_us;
	double share;
};

struct trial trial_of(const struct description *description, json_object *submission);
/* Runs it with `time_factor` times the limits on time, in place of any earlier run. */
[[nodiscard]] int trial_run(struct trial *trial, struct caller *caller, enum trial_extent extent,
			    double time_factor, struct error *err);
void trial_free(struct trial *trial);
#define auto_trial __attribute__((cleanup(trial_free)))

const char *trial_name(const struct trial *trial);
/* Whether its `time_limit_use` is `use`. */
bool trial_bounds_time(const struct trial *trial, const char *use);
/* The package's verdict, or why there is none. A refusal counts as a compile error. */
enum verdict trial_verdict(const struct trial *trial);
/* Whether any test has this verdict. */
bool trial_has(const struct trial *trial, enum verdict verdict);

static inline bool trial_timed_out(const struct trial *trial)
{
	return trial_has(trial, VERDICT_TIME_LIMIT) || trial_has(trial, VERDICT_WALL_TIME_LIMIT);
}
