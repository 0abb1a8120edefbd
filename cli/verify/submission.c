/* One submission's row of the report. */
#include <math.h>
#include <stdio.h>

#include "cli/verify/verify.h"
#include "engine/problems/verify/expect.h"
#include "lib/units.h"

#define EXCERPT_BYTES 2000

void verify_add_number(json_object *object, const char *field, double number)
{
	char text[32];
	snprintf(text, sizeof text, "%.12g", number);
	json_add(object, field, isinf(number) ? NULL : json_object_new_double_s(number, text));
}

void verify_skip(json_object *row, const char *reason)
{
	json_add_text(row, "outcome", "skipped");
	json_add_text(row, "reason", reason);
}

static void add_excerpt(json_object *row, const char *field, const struct output *output)
{
	struct bytes text = buffer_bytes(&output->kept);
	text.size = (size_t)least((int64_t)text.size, EXCERPT_BYTES);
	if (text.size)
		json_add_bytes(row, field, text, ENCODING_UTF8);
}

/* What went wrong first, in the words of the compiler, the checker or the program. */
static void add_evidence(const struct trial *trial, json_object *row)
{
	const struct job_result *result = &trial->result;
	const struct test_result *test = result->deciding;
	if (trial->state != TRIAL_RAN)
		return;
	if (trial_verdict(trial) == VERDICT_COMPILE_ERROR) {
		add_excerpt(row, "details", &result->build.compile.outputs[STREAM_STDOUT]);
		add_excerpt(row, "details", &result->build.compile.outputs[STREAM_STDERR]);
		return;
	}
	if (*result->group_fault || !test) {
		json_add_text(row, "details", result->group_fault);
		return;
	}
	if (test_fault(test))
		json_add_text(row, "details", test_fault(test));
	else
		add_excerpt(row, "details", &test->run.outputs[STREAM_STDERR]);
	if (test->run.verdict > VERDICT_OK)
		add_excerpt(row, "details", &test->checker_message);
}

static void add_groups(const struct trial *trial, json_object *row)
{
	const struct judging *judging = &trial->description->judging;
	json_object *list = json_add(row, "groups", json_object_new_array());
	for (size_t i = ROOT_GROUP + 1; trial->result.groups && i < judging->group_count; i++) {
		json_object *group = json_add(list, NULL, json_object_new_object());
		json_add_text(group, "name", judging->groups[i].name);
		json_add_text(group, "verdict",
			      verdict_names[trial->result.groups[i].package_verdict]);
		verify_add_number(group, "score", trial->result.groups[i].score);
	}
}

static void add_time(const struct trial *trial, json_object *row)
{
	json_add_text(row, "slowest_test", trial->slowest->name);
	json_add_seconds(row, "cpu_time", trial->slowest_us);
	verify_add_number(row, "share_of_limit", round(trial->share * 1000) / 1000);
	json_add_bool(row, "cut_off", trial_timed_out(trial));
}

static void add_result(const struct trial *trial, const struct finding *finding, json_object *row)
{
	const struct test_result *deciding = trial->result.deciding;
	bool has_failure = deciding && deciding->run.verdict > VERDICT_OK;
	json_add_text(row, "outcome", finding->differs ? "differs" : "as_stated");
	json_add_text(row, "language", trial->language ? trial->language->id : NULL);
	json_add_text(row, "verdict", verdict_names[trial_verdict(trial)]);
	verify_add_number(row, "score", trial->result.score);
	json_add_text(
		row, "first_failure",
		has_failure ? trial->description->judging.tests[deciding - trial->result.tests].name
			    : NULL);
	if (trial->slowest)
		add_time(trial, row);
	add_groups(trial, row);
	if (finding->differs) {
		json_add_text(row, "reason", finding->text);
		add_evidence(trial, row);
	}
}

static void warn_of_margin(json_object *row, const char *which, double factor, const char *rest)
{
	char text[128];
	snprintf(text, sizeof text, "%s %g times %s", which, factor, rest);
	json_add_text(row, "warning", text);
}

/* Only a longer limit shows by how much a submission is too slow. */
static int check_margin(struct trial *trial, struct caller *caller, json_object *row,
			struct error *err)
{
	const struct time_rule *rule = &trial->description->time_rule;
	if (trial_bounds_time(trial, "lower") && trial->share * rule->multiplier > 1)
		warn_of_margin(row, "the limit should be", rule->multiplier, "its time");
	if (!trial_bounds_time(trial, "upper") || !trial_timed_out(trial))
		return 0;
	bool has_other_failure = trial->result.verdict != VERDICT_TIME_LIMIT &&
				 trial->result.verdict != VERDICT_WALL_TIME_LIMIT;
	if (trial_run(trial, caller, has_other_failure ? TRIAL_ALL_TESTS : TRIAL_TO_FIRST_FAILURE,
		      rule->too_slow, err) < 0)
		return -1;
	if (trial->slowest)
		add_time(trial, row);
	if (!trial_timed_out(trial))
		warn_of_margin(row, "it should take", rule->too_slow, "the limit");
	return 0;
}

int verify_submission(struct trial *trial, struct caller *caller, bool all_tests, json_object *row,
		      struct error *err)
{
	all_tests |= expect_mentions(trial->submission, "tests");
	if (trial_run(trial, caller, all_tests ? TRIAL_ALL_TESTS : TRIAL_AS_JUDGED, 1, err) < 0)
		return -1;
	if (trial->state == TRIAL_NO_LANGUAGE) {
		verify_skip(row, trial->why.text);
		return 0;
	}
	struct finding finding = expect_check(trial);
	if (finding.needs_all_tests && !all_tests) {
		if (trial_run(trial, caller, TRIAL_ALL_TESTS, 1, err) < 0)
			return -1;
		finding = expect_check(trial);
	}
	add_result(trial, &finding, row);
	if (finding.differs)
		return 0;
	/* Where one accepted group may decide the verdict, no rule asks for more. */
	if (json_at(row, "first_failure") &&
	    strcmp(json_text_at(trial->submission, "label", ""), "accepted") == 0 &&
	    trial->result.score != trial->description->judging.groups[ROOT_GROUP].max_score) {
		json_add_text(row, "warning", "it does not get the full score");
		return 0;
	}
	return check_margin(trial, caller, row, err);
}
