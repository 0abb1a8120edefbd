#include "engine/judge/test.h"

#include <string.h>
#include <sys/mman.h>

#include "engine/judge/checker.h"
#include "engine/judge/interact.h"
#include "engine/judge/line_values.h"
#include "engine/judge/syntax.h"
#include "engine/kept.h"
#include "lib/files.h"
#include "lib/scope.h"

/* All of a program's output, in a file, for its checker. */
struct spool {
	int file;
	int errnum;
};

static void spool_output(void *context, enum stage_kind kind, enum stream stream, struct bytes data)
{
	(void)kind;
	struct spool *spool = context;
	if (stream == STREAM_STDOUT && write_all(spool->file, data.data, data.size) < 0)
		spool->errnum = errno;
}

/* Leaves `files` empty unless the program ran well. */
static int run_for_checker(struct test_run *current, struct stage *stage, struct file_set *files,
			   struct error *err)
{
	auto_close int file = memfd_create("output", MFD_CLOEXEC);
	if (file < 0)
		return fail_errno(err, "create a file for the output");
	struct spool spool = { file, 0 };
	current->held_bytes = stage->output.stop_bytes;
	stage->observer = (struct observer){ .context = &spool, .output = spool_output };
	if (test_run_stage(current, stage, &current->result.run, err) < 0)
		return -1;
	errno = spool.errnum;
	if (errno)
		return fail_errno(err, "keep the output for the checker");
	return current->result.run.verdict == VERDICT_OK
		       ? checker_pack(current->test, file, files, err)
		       : 0;
}

static int run_checked(struct test_run *current, struct stage stage, struct error *err)
{
	auto_file_set struct file_set files = FILE_SET_EMPTY;
	if (run_for_checker(current, &stage, &files, err) < 0)
		return -1;
	return files.archive < 0 ? 0 : checker_run(current, &files, NULL, err);
}

static void compare_output(void *context, enum stage_kind kind, enum stream stream,
			   struct bytes data)
{
	(void)kind;
	if (stream == STREAM_STDOUT)
		comparer_feed(context, data);
}

static bool has_line_values(const struct stage_result *run, struct bytes expected)
{
	const struct output *printed = &run->outputs[STREAM_STDOUT];
	return printed->size == (int64_t)printed->kept.size &&
	       line_values_match(buffer_bytes(&printed->kept), expected);
}

static int run_compared(struct test_run *current, struct stage stage, struct error *err)
{
	const struct judging *judging = current->plan->judging;
	struct stage_result *run = &current->result.run;
	struct comparer comparer = comparer_start(&judging->compare, current->test->expected);
	bool compares = current->test->expected.data && !judging->by_line_values;
	if (compares)
		stage.observer =
			(struct observer){ .context = &comparer, .output = compare_output };
	if (test_run_stage(current, &stage, run, err) < 0)
		return -1;
	if (run->verdict != VERDICT_OK)
		return 0;
	if (judging->by_line_values ? !has_line_values(run, current->test->expected)
				    : compares && !comparer_finish(&comparer))
		run->verdict = VERDICT_WRONG_ANSWER;
	return 0;
}

static int run_boxes(struct test_run *current, struct error *err)
{
	const struct plan *plan = current->plan;
	auto_file_set struct file_set files = FILE_SET_EMPTY;
	if (file_set_pack(current->test->files, &files, err) < 0)
		return -1;
	struct stage stage = *plan->stage;
	stage.args = current->test->args;
	stage.input = current->test->input;
	stage.file_sets[STAGE_MAX_FILE_SETS - 1] = &files; /* the last wins */
	stage.takes_turn = !current->is_rerun;
	stage.is_rerun = current->is_rerun;
	if (plan->judging->interactor)
		return interact(current, &stage, err);
	return plan->judging->checker ? run_checked(current, stage, err)
				      : run_compared(current, stage, err);
}

void run_test(const struct plan *plan, struct scoreboard *scoreboard, struct caller *caller,
	      size_t index)
{
	struct test_run current = { .plan = plan,
				    .scoreboard = scoreboard,
				    .caller = caller,
				    .index = index,
				    .test = &plan->judging->tests[index],
				    .result.run = STAGE_SKIPPED };
	struct error err;
	int64_t kept_before = caller->kept_bytes;
	bool failed = run_boxes(&current, &err) < 0;
	if (!failed && verdict_needs_rerun(current.result.run.verdict, current.disturbance)) {
		test_result_free(&current.result);
		current.is_rerun = true;
		failed = run_boxes(&current, &err) < 0;
	}
	if (failed)
		test_result_free(&current.result);
	/* A fault of ours costs one test. Anything else is wrong with the request, or its client.
	 */
	if (failed && err.kind == ERROR_SYSTEM) {
		current.result.run.verdict = VERDICT_INTERNAL_ERROR;
		current.result.run.fault = strdup(err.text);
	} else if (failed && !current.cut_off) {
		error_prepend(&err, "tests[%zu]", index);
		scoreboard_abandon(scoreboard, &err);
	}
	syntax_check(&current);
	scoreboard_enter(scoreboard, index, &current.result);
	/* The scoreboard has cut the output to the test's share. */
	caller_keep(caller,
		    kept_before + stage_kept_bytes(&current.result.run) - caller->kept_bytes);
}
