/* The part of a job that asks for judging: its tests, and how their output is judged.
 * Trust: an expected answer reaches the boxes of the checker and the interactor, and no other. */
#pragma once

#include "engine/judge/compare.h"
#include "engine/stage/program.h"

struct test {
	const char *name; /* may be NULL */
	struct bytes input;
	struct strings args;
	struct job_files files; /* added to the program's; they must have passed files_check */
	struct bytes expected; /* its data is NULL if there is no expectation */
};

struct judging {
	const struct test *tests;
	size_t count; /* with none, the job is not judged */
	struct compare_rules compare;
	/* In place of `compare`: see line_values.h. Output past what the job keeps is wrong. */
	bool by_line_values;
	/* Either may be NULL. With both, the checker reads the interactor's output file. */
	const struct program *checker, *interactor;
	bool stop_on_failure;
	bool checks_syntax; /* a syntax error is a compile error, where the language can tell */
	int64_t total_ms; /* of wall time in which any test is running */
};
