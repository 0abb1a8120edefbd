/* From the words of a test's checkers to what the test earns. */
#pragma once

#include "engine/job_result.h"
#include "engine/judge/judging.h"

/* Start with a zeroed one, which is all of the test's score. */
struct credit {
	bool is_given, is_partial, is_refused;
	bool has_points;
	double score, fraction;
};

/* Whether a word that accepts is a rejection after all, as testlib's `points 0` is. */
bool credit_is_nothing(const struct judging *judging, const struct test *test,
		       struct checker_word word);
/* Takes a word that accepts. Returns it, or what it comes to on this test if that is no pass. */
struct checker_word credit_add(struct credit *credit, const struct judging *judging,
			       const struct test *test, struct checker_word word);
/* Gives a result its score, and makes a pass with partial credit VERDICT_PARTIAL. */
void credit_apply(const struct credit *credit, const struct test *test, struct test_result *result);
