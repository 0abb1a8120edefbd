#include "engine/judge/test.h"

#include <signal.h>
#include <string.h>

#include "engine/judge/batch.h"
#include "engine/judge/checker.h"
#include "engine/judge/function.h"
#include "engine/judge/interaction/interact.h"
#include "engine/judge/interaction/manager.h"
#include "engine/judge/secret.h"
#include "engine/judge/syntax.h"
#include "engine/kept.h"
#include "lib/scope.h"
#include "lib/units.h"

static struct program with_test_limits(const struct test_run *current)
{
	struct program program = *current->plan->stage->program;
	if (current->test->time_ms)
		limits_set_cpu_time(&program.limits[STAGE_RUN], current->test->time_ms);
	if (current->test->memory_kb)
		program.limits[STAGE_RUN].memory_kb = current->test->memory_kb;
	return program;
}

static void take_own_input(struct test_run *current)
{
	const struct test *test = current->test;
	close_fd(&current->input.holder);
	current->input.file =
		(struct job_file){ .content = test->input, .range = test->input_range };
}

static int run_program(struct test_run *current, const struct test_stage *run, struct error *err)
{
	const struct judging *judging = current->plan->judging;
	const struct checker *interactor = judging->interactor;
	if (judging->function)
		return function_run(current, run, err);
	if (!interactor || (interactor->skips_last_pass && current->pass == judging->passes))
		return batch_run(current, run, err);
	return interactor->convention == CONVENTION_CMS ? manager_run(current, run, err)
							: interact(current, run, err);
}

static int run_pass(struct test_run *current, struct error *err)
{
	const struct judging *judging = current->plan->judging;
	struct program program = with_test_limits(current);
	struct test_stage run = { *current->plan->stage, current->test->files };
	run.stage.program = &program;
	run.stage.args = current->test->args;
	run.stage.takes_turn = !current->is_rerun;
	run.stage.is_rerun = current->is_rerun;
	run.stage.unbuffered |= judging->unbuffered;
	close_fd(&current->output.holder);
	current->output.file = (struct job_file){ 0 };
	current->has_next_pass = false;
	int status = run_program(current, &run, err);
	if (status < 0 || current->has_next_pass)
		return status;
	/* What an interactor passed from run to run is not what the checkers judge against. */
	if (judging->interactor)
		take_own_input(current);
	return checkers_run(current, err);
}

/* The result is that of the last pass, with the most time and memory of any. */
static int run_passes(struct test_run *current, struct error *err)
{
	struct stage_result *run = &current->result.run;
	take_own_input(current);
	for (current->pass = 1;; current->pass++) {
		struct stage_result before = *run;
		stage_result_free(run);
		if (run_pass(current, err) < 0)
			return -1;
		run->cpu_us = greatest(run->cpu_us, before.cpu_us);
		run->wall_us = greatest(run->wall_us, before.wall_us);
		run->memory_kb = greatest(run->memory_kb, before.memory_kb);
		if (!current->has_next_pass)
			return 0;
	}
}

static void release_files(struct test_run *current)
{
	close_fd(&current->input.holder);
	close_fd(&current->output.holder);
	arena_free(&current->arena);
	current->feedback = (struct job_files){ 0 };
}

/* A timer on the program's own CPU time stands still while it is frozen, as our limit does. */
static bool needs_rerun(const struct test_run *current)
{
	const struct stage_result *run = &current->result.run;
	return verdict_needs_rerun(run->signal == SIGPROF ? VERDICT_TIME_LIMIT : run->verdict,
				   current->disturbance);
}

static int run_undisturbed(struct test_run *current, struct error *err)
{
	if (run_passes(current, err) < 0)
		return -1;
	if (!needs_rerun(current))
		return 0;
	test_result_free(&current->result);
	release_files(current);
	current->credit = (struct credit){ 0 };
	current->is_rerun = true;
	return run_passes(current, err);
}

static void show_output(const struct test_run *current)
{
	const struct job_observer *observer = current->scoreboard->observer;
	struct file_range output = current->output.file.range;
	struct error err;
	output.is_set = true;
	if (observer->test_output && current->result.run.verdict == VERDICT_OK &&
	    observer->test_output(observer->stages.context, current->index, output, &err) < 0)
		scoreboard_abandon(current->scoreboard, &err);
}

static void judge(struct test_run *current)
{
	struct error err;
	bool failed = run_undisturbed(current, &err) < 0;
	if (failed)
		test_result_free(&current->result);
	/* A fault of ours costs one test. Anything else is wrong with the request, or its client.
	 */
	if (failed && err.kind == ERROR_SYSTEM) {
		current->result.run.verdict = VERDICT_INTERNAL_ERROR;
		current->result.run.fault = strdup(err.text);
	} else if (failed && !current->cut_off) {
		error_prepend(&err, "tests[%zu]", current->index);
		scoreboard_abandon(current->scoreboard, &err);
	}
	show_output(current);
	release_files(current);
	credit_apply(&current->credit, current->test, &current->result);
	syntax_check(current);
}

/* A twin leaves neither files nor an output behind, and does not have the syntax checked. */
static bool may_copy_twin(const struct test_run *current)
{
	return !current->plan->stage->fetch.count && !current->scoreboard->observer->test_output &&
	       current->index != current->scoreboard->order[0];
}

void run_test(const struct plan *plan, struct scoreboard *scoreboard, struct caller *caller,
	      size_t index)
{
	struct test_run current = { .plan = plan,
				    .scoreboard = scoreboard,
				    .caller = caller,
				    .index = index,
				    .test = &plan->judging->tests[index],
				    .result.run = STAGE_SKIPPED,
				    .input.holder = -1,
				    .output.holder = -1 };
	int64_t kept_before = caller->kept_bytes;
	if (!may_copy_twin(&current) || !scoreboard_copy_twin(scoreboard, index, &current.result))
		judge(&current);
	if (current.test->secret && plan->judging->hides_secrets) {
		struct program program = with_test_limits(&current);
		secret_hide(&current.result, &program.limits[STAGE_RUN]);
	}
	scoreboard_enter(scoreboard, index, &current.result);
	/* The scoreboard has cut the output to the test's share. */
	caller_keep(caller,
		    kept_before + stage_kept_bytes(&current.result.run) - caller->kept_bytes);
}
