/* The tree of groups over a job's tests. docs/reference/contests/problem-file.md gives the meaning
 * of each rule. */
#pragma once

#include "engine/stage/program.h"

#define MAX_GROUPS 1000
#define MAX_GROUP_DEPTH 32
#define MAX_SCORE 1e15
/* The first group. It is its own parent, and any other group stands after its parent. */
#define ROOT_GROUP 0

enum aggregation {
	AGGREGATE_SUM,
	AGGREGATE_MIN,
	AGGREGATE_AVERAGE,
	AGGREGATE_MAX,
	AGGREGATE_PRODUCT,
	AGGREGATE_PASS_FAIL,
	AGGREGATION_COUNT,
};
extern const char *const aggregation_names[AGGREGATION_COUNT];

enum verdict_rule {
	RULE_FIRST_ERROR,
	RULE_WORST_ERROR,
	RULE_ALWAYS_ACCEPT,
	VERDICT_RULE_COUNT,
};

struct group {
	const char *name; /* "" for the root */
	size_t parent;
	double max_score; /* INFINITY if it is unbounded */
	enum aggregation aggregation;
	enum verdict_rule verdict_rule;
	bool accept_if_any_accepted, zero_if_rejected, stop_on_reject, ends_judging, ignored;
	struct {
		size_t *items;
		size_t count;
	} depends_on;
	bool has_range;
	double least_score, most_score;
	const struct program *grader; /* may be NULL */
	struct strings grader_args;
};
