#include "engine/judge/test.h"

#include <string.h>
#include <sys/mman.h>

#include "engine/judge/checker.h"
#include "engine/judge/interact.h"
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
static int run_into_parcel(struct attempt *attempt, struct stage *stage, struct parcel *files,
			   struct error *err)
{
	auto_close int file = memfd_create("output", MFD_CLOEXEC);
	if (file < 0)
		return fail_errno(err, "create a file for the output");
	struct spool spool = { file, 0 };
	attempt->held_bytes = stage->output.stop_bytes;
	stage->observer = (struct observer){ .context = &spool, .output = spool_output };
	if (attempt_run_stage(attempt, stage, &attempt->result.run, err) < 0)
		return -1;
	errno = spool.errnum;
	if (errno)
		return fail_errno(err, "keep the output for the checker");
	return attempt->result.run.verdict == VERDICT_OK
		       ? checker_pack(attempt->test, file, files, err)
		       : 0;
}

static int run_checked(struct attempt *attempt, struct stage stage, struct error *err)
{
	auto_parcel struct parcel files = PARCEL_EMPTY;
	if (run_into_parcel(attempt, &stage, &files, err) < 0)
		return -1;
	return files.archive < 0 ? 0 : checker_run(attempt, &files, NULL, err);
}

static void compare_output(void *context, enum stage_kind kind, enum stream stream,
			   struct bytes data)
{
	(void)kind;
	if (stream == STREAM_STDOUT)
		comparer_feed(context, data);
}

static int run_compared(struct attempt *attempt, struct stage stage, struct error *err)
{
	const struct judging *judging = attempt->plan->judging;
	struct stage_result *run = &attempt->result.run;
	struct comparer comparer = comparer_start(&judging->compare, attempt->test->expected);
	bool compares = attempt->test->expected.data && !judging->accepts;
	if (compares)
		stage.observer =
			(struct observer){ .context = &comparer, .output = compare_output };
	if (attempt_run_stage(attempt, &stage, run, err) < 0)
		return -1;
	if (run->verdict != VERDICT_OK)
		return 0;
	if (judging->accepts ? !judging->accepts(judging->context, attempt->index, run)
			     : compares && !comparer_finish(&comparer))
		run->verdict = VERDICT_WRONG_ANSWER;
	return 0;
}

static int run_attempt(struct attempt *attempt, struct error *err)
{
	const struct plan *plan = attempt->plan;
	auto_parcel struct parcel files = PARCEL_EMPTY;
	if (parcel_pack(attempt->test->files, &files, err) < 0)
		return -1;
	struct stage stage = {
		.program = &plan->job->program,
		.kind = STAGE_RUN,
		.args = attempt->test->args,
		.fetch = plan->job->fetch,
		.parcels = { plan->program_files, plan->job->extra_files, &files },
		.input = attempt->test->input,
		.takes_turn = true,
		.output = plan->job->output,
	};
	if (plan->judging->interactor)
		return interact(attempt, &stage, err);
	return plan->judging->checker ? run_checked(attempt, stage, err)
				      : run_compared(attempt, stage, err);
}

void test_run(const struct plan *plan, struct ledger *ledger, struct caller *caller, size_t index)
{
	struct attempt attempt = { .plan = plan,
				   .ledger = ledger,
				   .caller = caller,
				   .index = index,
				   .test = &plan->judging->tests[index],
				   .result.run = STAGE_SKIPPED };
	struct error err;
	bool failed = run_attempt(&attempt, &err) < 0;
	if (failed)
		test_result_free(&attempt.result);
	/* A fault of ours costs one test. Anything else is wrong with the request, or its client.
	 */
	if (failed && err.kind == ERROR_SYSTEM) {
		attempt.result.run.verdict = VERDICT_INTERNAL_ERROR;
		attempt.result.run.fault = strdup(err.text);
	} else if (failed && !attempt.cut_off) {
		error_prepend(&err, "tests[%zu]", index);
		ledger_abandon(ledger, &err);
	}
	ledger_enter(ledger, index, &attempt.result);
}
