#include "engine/judge/scoring/credit.h"

#include <math.h>

/* A checker prints its points with fewer digits than a share of a group's score has. */
#define POINTS_SLACK 1e-9

struct checker_word credit_add(struct credit *credit, const struct judging *judging,
			       const struct test *test, struct checker_word word)
{
	if (!word.has_points && word.credit == 1)
		return word;
	credit->has_points |= word.has_points;
	double score = word.has_points ? word.credit : word.credit * test->score;
	double slack = POINTS_SLACK * fmax(1, fabs(test->score));
	if (test->capped && score > test->score + slack && test->score > 0)
		return (struct checker_word){ VERDICT_CHECKER_ERROR,
					      .fault = "gave more points than the test has" };
	bool is_partial =
		!word.has_points || (!judging->lower_is_better && score < test->score - slack);
	if (is_partial && word.credit == 0 && !word.accepts_partial)
		return (struct checker_word){ .verdict = VERDICT_WRONG_ANSWER };
	score = test->capped ? fmin(score, test->score) : score;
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
