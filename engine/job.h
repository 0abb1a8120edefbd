/* A job: all that a dialect asks of the engine, as data. engine/runner.h runs it, and
 * engine/job_json.h writes it down and reads it back.
 * Ownership: fill a job in with whatever is at hand, then call job_detach. From then on it points
 * only into its own arena and at languages, whose catalog its runner holds. It may be moved. */
#pragma once

#include "engine/judge/judging.h"
#include "engine/packages/packages.h"
#include "engine/stage/stage.h"

struct job {
	struct program program;
	struct packages packages; /* installed before all else */
	struct job_files run_files; /* for running alone; compiling does not see them */
	struct bytes input; /* each test has its own in place of these two */
	struct strings args;
	struct strings fetch; /* see struct stage */
	struct output_rules output;
	struct output_rules compile_output; /* if its `keep_bytes` is 0, `output` applies */
	bool live; /* see struct stage; not with tests */
	bool unbuffered; /* see struct stage; for the program, and not its compiler */
	bool compile_only; /* the program is built and not run; only in a session */
	struct judging judging;
	struct arena arena;
};

static inline bool test_shares_input(const struct test *test, const struct job *job)
{
	return test->input.data == job->input.data && test->input.size == job->input.size;
}

static inline bool test_shares_args(const struct test *test, const struct job *job)
{
	return test->args.items == job->args.items && test->args.count == job->args.count;
}

static inline const struct output_rules *job_compile_output(const struct job *job)
{
	return job->compile_output.keep_bytes ? &job->compile_output : &job->output;
}

/* A job of `language` under the defaults of our own API. The caller adds the files. */
struct job job_default(const struct settings *settings, const struct language *language);
/* A checker or an interactor under the operator's limits. The caller adds the files. */
struct program job_default_checker(const struct settings *settings,
				   const struct language *language);
/* Copies all that the job borrows. Tests that share the job's input or arguments still do. */
[[nodiscard]] int job_detach(struct job *job, struct error *err);
void job_free(struct job *job);
#define auto_job __attribute__((cleanup(job_free)))
