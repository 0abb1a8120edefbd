/* The part of a job that asks for judging: its tests, and how their output is judged.
 * Trust: an expected answer reaches the boxes of the checker and the interactor, and no other. */
#pragma once

#include "engine/judge/compare.h"
#include "engine/judge/scoring/convention.h"
#include "engine/judge/scoring/group.h"

#define JUDGING_ENDLESS_MS (INT64_C(1) << 40)

/* Which points a checker may give. All but the first refuse points below zero. */
enum points_rule {
	POINTS_ANY,
	POINTS_OPTIONAL,
	POINTS_REQUIRED,
	POINTS_REFUSED,
	POINTS_RULE_COUNT
};

struct test {
	const char *name; /* may be NULL */
	struct bytes input;
	struct strings args;
	struct job_files files; /* added to the program's; they must have passed files_check */
	struct bytes expected; /* its data is NULL if there is no expectation */
	size_t group;
	double score;
	bool capped; /* a checker may not give it more points than that */
	/* A stored problem's tests alone have the rest; docs/reference/contests/problem-file.md
	 * describes it. */
	struct file_range input_range, expected_range;
	const struct compare_rules *compare; /* NULL for the job's */
	struct strings checker_args;
	int64_t time_ms, memory_kb; /* 0 for the program's */
	double reject_score;
	enum points_rule points_rule;
	const char *output_name;
	bool secret, ends_judging;
	size_t twins; /* below the number of tests; those that share any but 0 are judged alike */
};

struct judging {
	const struct test *tests;
	size_t count; /* with none, the job is not judged */
	struct compare_rules compare;
	/* In place of `compare`: see line_values.h. Output past what the job keeps is wrong. */
	bool by_line_values;
	const char *function; /* that each test calls, as function.h says; or NULL */
	/* With an interactor, which may be NULL, the checkers read its output file. */
	const struct checker *checkers, *interactor;
	size_t checker_count; /* at most one, but in a stored problem */
	const struct group *groups; /* with none, there are no scores */
	size_t group_count;
	bool stop_on_failure;
	bool checks_syntax; /* a syntax error is a compile error, where the language can tell */
	int64_t total_ms; /* of wall time in which any test is running */
	/* It comes from a description, which it borrows. Only then may the rest be set. */
	bool is_problem;
	const char *input_file, *output_file; /* NULL for the standard streams */
	bool output_only, lower_is_better, unbuffered;
	int passes;
	bool hides_secrets; /* see `is_secret` of a test's result */
	bool runs_all; /* tests that the rules skip are run and shown, but scored as skipped */
};
