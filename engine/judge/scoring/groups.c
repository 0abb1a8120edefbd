#include "engine/judge/scoring/groups.h"

#include <math.h>

#include "lib/scope.h"

#define PASS_FAIL_SCORE 100

const char *const aggregation_names[AGGREGATION_COUNT] = { "sum", "min",     "avg",
							   "max", "product", "pass_fail" };

double score_rounded(double score)
{
	char digits[32];
	snprintf(digits, sizeof digits, "%.12g", score);
	return score == trunc(score) ? score + 0 : strtod(digits, NULL);
}

/* The full scores of a group's children. */
struct children {
	size_t known, unknown;
	double sum, least, most;
};

static void count_child(struct children *children, double score)
{
	if (isnan(score)) {
		children->unknown++;
		return;
	}
	children->least = children->known ? fmin(children->least, score) : score;
	children->most = children->known ? fmax(children->most, score) : score;
	children->sum += score;
	children->known++;
}

static double full_score(const struct group *group, const struct children *children)
{
	switch (group->aggregation) {
	case AGGREGATE_MIN:
		return children->least;
	case AGGREGATE_AVERAGE:
		return score_rounded(children->sum / (double)children->known);
	case AGGREGATE_MAX:
	case AGGREGATE_PRODUCT:
		return children->most;
	default:
		return score_rounded(children->sum);
	}
}

static double share(const struct group *group, const struct children *children)
{
	if (isinf(group->max_score))
		return 0;
	if (group->aggregation != AGGREGATE_SUM)
		return group->max_score;
	return fmax(group->max_score - children->sum, 0) / (double)children->unknown;
}

int groups_share_scores(struct group *groups, size_t group_count, struct test *tests,
			size_t test_count, struct error *err)
{
	auto_free struct children *children = calloc(group_count, sizeof *children);
	if (!children)
		return fail_memory(err);
	for (size_t i = 0; i < test_count; i++)
		count_child(&children[tests[i].group], tests[i].score);
	for (size_t i = group_count; i--;) {
		if (isnan(groups[i].max_score) && children[i].known)
			groups[i].max_score = full_score(&groups[i], &children[i]);
		if (i != ROOT_GROUP && !groups[i].ignored)
			count_child(&children[groups[i].parent], groups[i].max_score);
	}
	if (isnan(groups[ROOT_GROUP].max_score)) {
		groups[ROOT_GROUP].max_score = PASS_FAIL_SCORE;
		groups[ROOT_GROUP].aggregation = AGGREGATE_PASS_FAIL;
	}
	for (struct group *group = groups + 1; group < groups + group_count; group++)
		if (isnan(group->max_score))
			group->max_score = group->ignored ? 0
							  : share(&groups[group->parent],
								  &children[group->parent]);
	for (struct test *test = tests; test < tests + test_count; test++)
		if (isnan(test->score))
			test->score = share(&groups[test->group], &children[test->group]);
	return 0;
}

struct ordering {
	const struct judging *judging;
	size_t *order, count;
	bool *placed;
	struct ordered_group {
		size_t first, end; /* its tests lie between these */
		bool waits, is_ready, is_placed;
	} *groups;
	struct error *err;
};

static bool is_beneath(const struct judging *judging, size_t test, size_t group)
{
	size_t above = judging->tests[test].group;
	while (above > group)
		above = judging->groups[above].parent;
	return above == group;
}

static int place_group(struct ordering *ordering, size_t group);

/* NOLINTBEGIN(misc-no-recursion): no group is entered twice, so MAX_GROUPS bounds the depth. */
static int place_dependencies(struct ordering *ordering, size_t index)
{
	const struct group *group = &ordering->judging->groups[index];
	struct ordered_group *state = &ordering->groups[index];
	if (state->is_ready)
		return 0;
	if (state->waits)
		return fail_invalid(ordering->err, "the group '%.80s' depends on itself",
				    group->name);
	state->waits = true;
	for (size_t i = 0; i < group->depends_on.count; i++)
		if (place_group(ordering, group->depends_on.items[i]) < 0)
			return -1;
	state->is_ready = true;
	return 0;
}

static int place_test(struct ordering *ordering, size_t test)
{
	const struct judging *judging = ordering->judging;
	for (size_t group = judging->tests[test].group; group != ROOT_GROUP;
	     group = judging->groups[group].parent)
		if (place_dependencies(ordering, group) < 0)
			return -1;
	ordering->placed[test] = true;
	if (ordering->order)
		ordering->order[ordering->count++] = test;
	return 0;
}

static int place_group(struct ordering *ordering, size_t group)
{
	struct ordered_group *state = &ordering->groups[group];
	for (size_t test = state->first; !state->is_placed && test < state->end; test++)
		if (!ordering->placed[test] && is_beneath(ordering->judging, test, group) &&
		    place_test(ordering, test) < 0)
			return -1;
	state->is_placed = true;
	return 0;
}
/* NOLINTEND(misc-no-recursion) */

int groups_order_tests(const struct judging *judging, size_t *order, struct error *err)
{
	auto_free bool *placed = calloc(judging->count + 1, sizeof *placed);
	auto_free struct ordered_group *groups = calloc(judging->group_count + 1, sizeof *groups);
	if (!placed || !groups)
		return fail_memory(err);
	groups[ROOT_GROUP].end = judging->count;
	for (size_t test = 0; test < judging->count; test++)
		for (size_t group = judging->tests[test].group; group != ROOT_GROUP;
		     group = judging->groups[group].parent) {
			groups[group].first = groups[group].end ? groups[group].first : test;
			groups[group].end = test + 1;
		}
	return place_group(&(struct ordering){ judging, order, 0, placed, groups, err },
			   ROOT_GROUP);
}
