/* A time limit for a package that states none, from the submissions that must have room. */
#include <math.h>

#include "engine/problems/builder.h"
#include "engine/problems/verify/expect.h"
#include "lib/units.h"

/* The first run stops at a failure, so an endless loop costs the greatest limit only once. */
static int measure(struct builder *builder, struct trial *trial, struct error *err)
{
	if (trial_run(trial, builder->caller, TRIAL_TO_FIRST_FAILURE, 1, err) < 0)
		return -1;
	if (!trial->slowest || trial_timed_out(trial) || !trial_has(trial, VERDICT_SKIPPED))
		return 0;
	bool speaks_of_each_test = expect_mentions(trial->submission, "permitted");
	return trial_run(trial, builder->caller,
			 speaks_of_each_test ? TRIAL_ALL_TESTS : TRIAL_AS_JUDGED, 1, err);
}

/* Raises `slowest_us`, which is negative until some submission has counted. */
static int count_submission(struct builder *builder, struct trial *trial, int64_t *slowest_us,
			    struct error *err)
{
	if (measure(builder, trial, err) < 0)
		return -1;
	if (trial_timed_out(trial))
		return fail_as(err, ERROR_UNSUPPORTED,
			       "the package states no time limit, and %.200s takes longer than the "
			       "%g s that max_problem_timeout_ms allows; give it a time limit",
			       trial_name(trial),
			       (double)trial->description->limits.time_ms / 1000);
	struct finding finding = expect_check(trial);
	if (!trial->slowest)
		builder_warn(builder, "the time limit was derived without %.100s: %.350s",
			     trial_name(trial),
			     trial->state == TRIAL_RAN ? "it does not compile" : trial->why.text);
	else if (finding.differs)
		builder_warn(builder, "%.100s is not judged as the package states: %.350s",
			     trial_name(trial), finding.text);
	if (trial->slowest)
		*slowest_us = greatest(*slowest_us, trial->slowest_us);
	return 0;
}

static int64_t apply_rule(const struct time_rule *rule, int64_t slowest_us)
{
	double steps = (double)slowest_us / 1000 * rule->multiplier / (double)rule->resolution_ms;
	return greatest(1, (int64_t)ceil(steps)) * rule->resolution_ms;
}

int derive_time_limit(struct builder *builder, int64_t *time_ms, struct error *err)
{
	auto_description struct description description = { 0 };
	struct description_source source = builder_source(builder);
	if (description_read(&description, builder->description, &source, err) < 0)
		return -1;
	json_object *submissions = json_at(builder->description, "submissions");
	int64_t slowest_us = -1;
	for (size_t i = 0; i < json_count(submissions); i++) {
		auto_trial struct trial trial =
			trial_of(&description, json_object_array_get_idx(submissions, i));
		if (trial_bounds_time(&trial, "lower") &&
		    count_submission(builder, &trial, &slowest_us, err) < 0)
			return -1;
	}
	if (slowest_us < 0)
		return fail_as(
			err, ERROR_UNSUPPORTED,
			"the package states no time limit, and none of the submissions that "
			"would set it compiles in an installed language; give it a time limit");
	*time_ms = apply_rule(&builder->time_rule, slowest_us);
	return 0;
}
