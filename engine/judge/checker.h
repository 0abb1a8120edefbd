/* What checkers and interactors have in common: their files, their arguments and their word. */
#pragma once

#include "engine/judge/test_run.h"

#define CHECKER_MESSAGE_BYTES 4096

/* One of them, ready to run on the test's current input and output. It must not move. */
struct checker_call {
	const struct checker *checker;
	const char *role; /* its name in a fault */
	struct program program; /* a copy, whose limits may be changed */
	struct test_stage stage;
};

[[nodiscard]] int checker_prepare(struct test_run *current, const struct checker *checker,
				  struct checker_call *call, struct error *err);
/* The word of a call that has ended, before its credit is counted. */
struct checker_word checker_word(struct test_run *current, const struct checker_call *call,
				 const struct stage_result *run);
/* Gives the test the verdict, the credit and the messages of the call's `run`, and takes an
 * interactor's output or the input of another pass from it. If `is_void`, it was stopped by us, and
 * only its messages count. */
[[nodiscard]] int checker_conclude(struct test_run *current, const struct checker_call *call,
				   struct stage_result *run, bool is_void, struct error *err);
/* Runs the job's checkers, as long as they accept. */
[[nodiscard]] int checkers_run(struct test_run *current, struct error *err);
