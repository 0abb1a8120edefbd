/* One test in progress, and its stages under the time that is left for all tests. */
#pragma once

#include "engine/judge/scoreboard.h"
#include "engine/judge/scoring/credit.h"
#include "engine/stage/loop.h"

/* What all tests of a job start from. No thread changes it. */
struct plan {
	const struct stage *stage; /* the program's, without a test's input, arguments and files */
	const struct judging *judging;
	const struct build *checkers, *interactor;
};

/* A file that the worker holds for a test, outside its own memory. */
struct held_file {
	struct job_file file;
	int holder; /* the descriptor that its range is in, if the test owns that; or -1 */
};

struct test_run {
	const struct plan *plan;
	struct scoreboard *scoreboard;
	struct caller *caller; /* this thread's */
	size_t index;
	const struct test *test;
	bool is_rerun;
	enum disturbance disturbance; /* the worst of its stages' */
	bool cut_off; /* out of time, or no longer needed; the stage that finds so fails */
	/* The rest starts anew with a rerun. */
	struct test_result result;
	struct credit credit;
	struct arena arena;
	int pass; /* from 1 */
	bool has_next_pass;
	struct held_file input, output; /* of this pass */
	struct job_files feedback; /* from the last pass, in the input's holder */
	int64_t spool_bytes; /* the most output that the next stage adds to `output` */
};

/* A stage and the test's files for it. They may be large, so they are packed only once it has its
 * turn, and dropped once its box has them. */
struct test_stage {
	struct stage stage;
	struct job_files files;
};

/* Stages that run at once. Set all but `group`, which is there for `steer` and the observers. */
struct test_stages {
	const struct test_stage *stages;
	struct stage_result *results; /* the caller frees them, whatever happens */
	size_t count;
	/* Called before each wait, and so every few milliseconds. It may be NULL. */
	void (*steer)(void *context, struct group_wait *wait);
	void *context;
	struct stage_group group;
};

[[nodiscard]] int test_run_stages(struct test_run *current, struct test_stages *stages,
				  struct error *err);
[[nodiscard]] int test_run_stage(struct test_run *current, const struct test_stage *stage,
				 struct stage_result *result, struct error *err);
/* Makes `held` that one of the files in `set`, and takes over the set's archive. Without such a
 * file it is empty. Returns whether there was one, or -1. */
[[nodiscard]] int test_run_hold(struct test_run *current, struct held_file *held,
				struct file_set *set, const char *name, struct error *err);
