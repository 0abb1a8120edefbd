/* Compiles a program once, runs it on many tests, each in a new box, and gives each a verdict.
 * Trust: an expected answer reaches the boxes of the checker and the interactor, and no other. */
#pragma once

#include "engine/job.h"
#include "engine/judge/compare.h"

struct test {
	const char *name; /* may be NULL */
	struct bytes input;
	struct strings args;
	struct job_files files; /* added to the program's; they must have passed files_check */
	struct bytes expected; /* its data is NULL if there is no expectation */
};

struct test_result {
	struct stage_result run; /* the program's; its verdict is the test's */
	struct output checker_message; /* what the checker or the interactor wrote to stderr */
	char checker_fault[96]; /* why, with VERDICT_CHECKER_ERROR */
};

struct judging {
	const struct test *tests; /* at least one */
	size_t count;
	struct compare_rules compare;
	/* Either may be NULL. With both, the checker reads the interactor's output file. */
	const struct program *checker, *interactor;
	bool stop_on_failure;
	int64_t total_ms; /* of wall time in which any test is running */

	/* Both may be NULL. Any thread may call them. */
	void *context;
	/* Takes the place of `compare`, for a program that exited with 0. It sees as much output as
	 * the job's rules keep. Calls may overlap. */
	bool (*accepts)(void *context, size_t index, const struct stage_result *run);
	/* Gets every test, in order and one at a time, and must not block. The result's verdict and
	 * texts stay as they are until judge_result_free. */
	void (*finished)(void *context, size_t index, const struct test_result *result);
};

struct judge_result {
	struct job_result job; /* its `run` is borrowed from `deciding`, if there is one */
	struct test_result *tests;
	size_t count, passed;
	/* The first that failed, else the first that was skipped, else the last. */
	const struct test_result *deciding;
};
#define JUDGE_RESULT_EMPTY ((struct judge_result){ .job = JOB_RESULT_EMPTY })

/* No tests yet, under the operator's settings. */
struct judging judging_default(const struct settings *settings);
/* A checker or an interactor under the operator's limits. The caller adds the files. */
struct program checker_default(const struct settings *settings, const struct language *language);

/* The tests take the place of the job's `input` and `args`. Its observer follows compiling, and is
 * told once that running has started. All tests together keep at most max_tests_output_bytes, and
 * only the deciding one keeps fetched files.
 * Call judge_result_free afterwards, even if this fails, which it does as job_run would. */
[[nodiscard]] int judge_run(struct caller *caller, const struct job *job,
			    const struct judging *judging, struct judge_result *result,
			    struct error *err);
/* Why a test has VERDICT_CHECKER_ERROR or VERDICT_INTERNAL_ERROR, or NULL. */
const char *test_fault(const struct test_result *result);
void judge_result_free(struct judge_result *result);
#define auto_judge_result __attribute__((cleanup(judge_result_free)))
