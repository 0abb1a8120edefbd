#include "engine/problems/verify/expect.h"

#include <math.h>

#include "lib/glob.h"
#include "lib/scope.h"

/* Packages state scores with few digits. */
#define SCORE_TOLERANCE 1e-6

struct rule {
	const struct trial *trial;
	const struct judging *judging;
	json_object *json;
	const char *tests; /* NULL for all */
	struct finding *finding;
};

/* Returns false, for a rule that is broken. */
[[gnu::format(printf, 2, 3)]] static bool differ(struct finding *finding, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	vsnprintf(finding->text, sizeof finding->text, format, args);
	va_end(args);
	finding->differs = true;
	return false;
}

static bool is_listed(json_object *list, enum verdict verdict)
{
	for (size_t i = 0; i < json_count(list); i++)
		if (strcmp(json_object_get_string(json_object_array_get_idx(list, i)),
			   verdict_names[verdict]) == 0)
			return true;
	return false;
}

static const char *join(json_object *list, struct buffer *text)
{
	for (size_t i = 0; i < json_count(list); i++)
		buffer_printf(text, "%s%s", i ? " or " : "",
			      json_object_get_string(json_object_array_get_idx(list, i)));
	return buffer_text(text);
}

static bool covers(const struct rule *rule, size_t index)
{
	const struct test *test = &rule->judging->tests[index];
	if (!rule->tests || glob_matches(rule->tests, test->name))
		return true;
	for (size_t at = test->group; at != ROOT_GROUP; at = rule->judging->groups[at].parent)
		if (glob_matches(rule->tests, rule->judging->groups[at].name))
			return true;
	return false;
}

static bool holds_overall(const struct rule *rule)
{
	json_object *list = json_at(rule->json, "overall");
	enum verdict verdict = trial_verdict(rule->trial);
	auto_buffer struct buffer text = { 0 };
	return !list || is_listed(list, verdict) ||
	       differ(rule->finding, "the verdict should be %s", join(list, &text));
}

static bool holds_permitted(const struct rule *rule)
{
	json_object *list = json_at(rule->json, "permitted");
	const struct job_result *result = &rule->trial->result;
	for (size_t i = 0; list && i < result->test_count; i++) {
		enum verdict verdict = result->tests[i].run.verdict;
		if (verdict != VERDICT_SKIPPED && !is_listed(list, verdict) && covers(rule, i))
			return differ(rule->finding, "%.200s should not be %s",
				      rule->judging->tests[i].name, verdict_names[verdict]);
	}
	return true;
}

static bool holds_required(const struct rule *rule)
{
	json_object *list = json_at(rule->json, "required");
	const struct job_result *result = &rule->trial->result;
	for (size_t i = 0; list && i < result->test_count; i++)
		if (is_listed(list, result->tests[i].run.verdict) && covers(rule, i))
			return true;
	if (!list)
		return true;
	auto_buffer struct buffer text = { 0 };
	rule->finding->needs_all_tests = trial_has(rule->trial, VERDICT_SKIPPED);
	return differ(rule->finding, "some test%s%s should be %s", rule->tests ? " of " : "",
		      rule->tests ? rule->tests : "", join(list, &text));
}

static bool holds_message(const struct rule *rule)
{
	const char *wanted = json_text_at(rule->json, "message", "");
	const struct job_result *result = &rule->trial->result;
	for (size_t i = 0; *wanted && i < result->test_count; i++) {
		struct bytes message = buffer_bytes(&result->tests[i].checker_message.kept);
		if (memmem(message.data, message.size, wanted, strlen(wanted)) && covers(rule, i))
			return true;
	}
	if (!*wanted)
		return true;
	rule->finding->needs_all_tests = trial_has(rule->trial, VERDICT_SKIPPED);
	return differ(rule->finding, "some message for the jury should hold '%.200s'", wanted);
}

static bool is_within(const struct rule *rule, const char *name, double score)
{
	json_object *bounds = json_at(rule->json, "score");
	json_object *low = json_object_array_get_idx(bounds, 0),
		    *high = json_object_array_get_idx(bounds, 1);
	double least = low ? json_number(low) : -INFINITY,
	       most = high ? json_number(high) : INFINITY;
	double slack = SCORE_TOLERANCE * fmax(1, fabs(score));
	if (score >= least - slack && score <= most + slack)
		return true;
	return differ(rule->finding, "the score%s%.200s is %.10g, and should be %s%.10g",
		      *name ? " of " : "", name, score,
		      least == most   ? ""
		      : score < least ? "at least "
				      : "at most ",
		      score < least ? least : most);
}

/* A pattern means the highest groups that it matches, or else single tests. */
static bool holds_score(const struct rule *rule)
{
	const struct job_result *result = &rule->trial->result;
	const struct group *groups = rule->judging->groups;
	if (!json_at(rule->json, "score"))
		return true;
	if (!rule->tests)
		return is_within(rule, "", result->score);
	bool found = false;
	for (size_t i = ROOT_GROUP + 1; result->groups && i < rule->judging->group_count; i++) {
		if (!glob_matches(rule->tests, groups[i].name) ||
		    (groups[i].parent != ROOT_GROUP &&
		     glob_matches(rule->tests, groups[groups[i].parent].name)))
			continue;
		found = true;
		if (!is_within(rule, groups[i].name, result->groups[i].score))
			return false;
	}
	for (size_t i = 0; !found && i < result->test_count; i++)
		if (covers(rule, i) &&
		    !is_within(rule, rule->judging->tests[i].name, result->tests[i].score))
			return false;
	return true;
}

static bool holds_below_best(const struct rule *rule)
{
	double best = rule->judging->groups[ROOT_GROUP].max_score,
	       score = rule->trial->result.score;
	return !json_object_get_boolean(json_at(rule->json, "below_best")) || isinf(best) ||
	       (rule->judging->lower_is_better ? score > best : score < best) ||
	       differ(rule->finding, "it should not get the full score");
}

/* A misspelt pattern would make its rule hold for any submission. */
static bool has_tests(const struct rule *rule)
{
	for (size_t i = 0; i < rule->judging->count; i++)
		if (covers(rule, i))
			return true;
	return differ(rule->finding, "its rule for %.255s matches no test", rule->tests);
}

/* Rules about tests say nothing of a program that ran on none, or of a checker that failed. */
static void check_it_was_judged(const struct trial *trial, struct finding *finding)
{
	json_object *rules = json_at(trial->submission, "expect");
	enum verdict verdict = trial_has(trial, VERDICT_CHECKER_ERROR) ? VERDICT_CHECKER_ERROR
								       : trial_verdict(trial);
	for (size_t i = 0; i < json_count(rules); i++) {
		json_object *rule = json_object_array_get_idx(rules, i);
		if (is_listed(json_at(rule, "overall"), verdict) ||
		    is_listed(json_at(rule, "permitted"), verdict) ||
		    is_listed(json_at(rule, "required"), verdict))
			return;
	}
	if (verdict == VERDICT_COMPILE_ERROR)
		differ(finding, "%.500s",
		       trial->state == TRIAL_REFUSED ? trial->why.text : "it does not compile");
	else if (verdict == VERDICT_CHECKER_ERROR)
		differ(finding, "the problem's checker or grader failed");
}

struct finding expect_check(const struct trial *trial)
{
	struct finding finding = { 0 };
	json_object *rules = json_at(trial->submission, "expect");
	check_it_was_judged(trial, &finding);
	for (size_t i = 0; !finding.differs && i < json_count(rules); i++) {
		json_object *json = json_object_array_get_idx(rules, i);
		struct rule rule = { trial, &trial->description->judging, json,
				     json_text_at(json, "tests", NULL), &finding };
		if (has_tests(&rule) && holds_overall(&rule) && holds_permitted(&rule) &&
		    holds_required(&rule) && holds_score(&rule) && holds_below_best(&rule))
			holds_message(&rule);
	}
	return finding;
}

bool expect_mentions(json_object *submission, const char *field)
{
	json_object *rules = json_at(submission, "expect");
	for (size_t i = 0; i < json_count(rules); i++)
		if (json_at(json_object_array_get_idx(rules, i), field))
			return true;
	return false;
}
