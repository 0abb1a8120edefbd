#include "engine/judge/scoring/credit.h"

#include <math.h>

/* A checker prints its points with fewer digits than a share of a group's score has. */
#define POINTS_SLACK 1e-9

static double slack_of(const struct test *test)
{
	return POINTS_SLACK * fmax(1, fabs(test->score));
}

bool credit_is_nothing(const struct judging *judging, const struct test *test,
		       struct checker_word word)
{
	return word.verdict == VERDICT_OK && word.credit == 0 && !word.accepts_partial &&
	       (!word.has_points || !judging->group_count || test->score > slack_of(test));
}

static const char *find_fault(const struct judging *judging, const struct test *test,
			      struct checker_word word)
{
	if (test->points_rule == POINTS_REFUSED && (word.has_points || word.credit != 1))
		return "gave a score on a test that can only pass or fail";
	if (!word.has_points)
		return test->points_rule == POINTS_REQUIRED
			       ? "gave no points on a test that has no full score"
			       : NULL;
	if (!judging->group_count && !word.accepts_partial)
		return "gave points, but without groups a test has none";
	if (test->points_rule != POINTS_ANY && word.credit < 0)
		return "gave points below zero";
	return test->capped && test->score > 0 && word.credit > test->score + slack_of(test)
		       ? "gave more points than the test has"
		       : NULL;
}

struct checker_word credit_add(struct credit *credit, const struct judging *judging,
			       const struct test *test, struct checker_word word)
{
	credit->has_points |= word.has_points;
	if (credit_is_nothing(judging, test, word))
		return (struct checker_word){ .verdict = VERDICT_WRONG_ANSWER };
	const char *fault = find_fault(judging, test, word);
	if (fault)
		return (struct checker_word){ VERDICT_CHECKER_ERROR, .fault = fault };
	if (!word.has_points && word.credit == 1)
		return word;
	double score = word.has_points ? word.credit : word.credit * test->score;
	if ((test->score > 0 && fabs(score - test->score) <= slack_of(test)) ||
	    (test->capped && score > test->score))
		score = test->score;
	bool is_partial = !word.has_points || (!judging->lower_is_better && score < test->score);
	if (!credit->is_given || score < credit->score) {
		credit->score = score;
		credit->fraction = word.credit;
	}
	credit->is_given = true;
	credit->is_partial |= is_partial;
	credit->is_refused |= is_partial && !word.accepts_partial;
	return word;
}

void credit_apply(const struct credit *credit, const struct test *test, struct test_result *result)
{
	result->has_points = credit->has_points;
	if (result->run.verdict != VERDICT_OK) {
		result->score = result->run.verdict == VERDICT_SKIPPED ? 0 : test->reject_score;
		return;
	}
	result->score = credit->is_given ? credit->score : test->score;
	result->fraction = credit->is_given ? credit->fraction : 1;
	result->accepted = !credit->is_refused;
	result->run.verdict = credit->is_partial ? VERDICT_PARTIAL : VERDICT_OK;
}
