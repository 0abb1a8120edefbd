/* What follows from the shape of the tree of groups. */
#pragma once

#include "engine/judge/judging.h"

/* Gives a score to each group and each test that has NAN for one. */
[[nodiscard]] int groups_share_scores(struct group *groups, size_t group_count, struct test *tests,
				      size_t test_count, struct error *err);
/* Fills `order` with the indexes of the tests as they run: as listed, but with each group's
 * dependencies before it. With `order` NULL, it only checks that there is such an order. */
[[nodiscard]] int groups_order_tests(const struct judging *judging, size_t *order,
				     struct error *err);
/* Without the error of binary fractions, so that three thirds of 100 are 100. */
double score_rounded(double score);
