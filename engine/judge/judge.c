#include "engine/judge/judge.h"

#include "engine/judge/checker.h"
#include "engine/judge/test.h"
#include "lib/scope.h"
#include "lib/thread.h"
#include "lib/units.h"

/* A thread that runs tests beside the caller's own, with a ticket of its own. */
struct lane {
	const struct plan *plan;
	struct ledger *ledger;
	struct caller caller;
	pthread_t thread;
	bool started;
};

struct judging judging_default(const struct settings *settings)
{
	return (struct judging){ .total_ms = settings->max_total_timeout_ms };
}

/* Lanes exist only while nobody waits, so a busy pool gives each request one place in its queue. */
static bool is_queue_empty(const struct caller *caller)
{
	return admission_status(caller->engine->admission).waiting == 0;
}

static void *run_lane(void *argument)
{
	struct lane *lane = argument;
	struct caller *caller = &lane->caller;
	struct error ignored; /* the caller's thread runs whatever is left */
	caller->ticket = ticket_open(caller->engine->admission, caller->key,
				     caller->settings->concurrency, TICKET_NOT_QUEUED, &ignored);
	for (size_t index; caller->ticket && ledger_take(lane->ledger, &index);) {
		test_run(lane->plan, lane->ledger, caller, index);
		if (!is_queue_empty(caller))
			break;
	}
	ticket_close(caller->engine->admission, caller->ticket);
	return NULL;
}

static void start_lane(struct lane *lane)
{
	if (!lane->started || pthread_tryjoin_np(lane->thread, NULL) == 0)
		lane->started = thread_start(&lane->thread, run_lane, lane) == 0;
}

static void run_tests(struct caller *caller, const struct plan *plan, struct ledger *ledger)
{
	int64_t cpus = least(caller->engine->settings->max_running, caller->settings->concurrency);
	auto_free struct lane *lanes = calloc((size_t)cpus, sizeof *lanes);
	size_t count = lanes ? (size_t)cpus - 1 : 0;
	for (size_t i = 0; i < count; i++)
		lanes[i] = (struct lane){ .plan = plan,
					  .ledger = ledger,
					  .caller = { .engine = caller->engine,
						      .key = caller->key,
						      .settings = caller->settings,
						      .gone_fd = caller->gone_fd } };
	for (size_t index; ledger_take(ledger, &index);) {
		size_t wanted = count && is_queue_empty(caller) ? ledger_left(ledger) : 0;
		for (size_t i = 0; i < count && i < wanted; i++)
			start_lane(&lanes[i]);
		test_run(plan, ledger, caller, index);
	}
	for (size_t i = 0; i < count; i++) {
		if (lanes[i].started)
			pthread_join(lanes[i].thread, NULL);
		caller->cpu_us += lanes[i].caller.cpu_us;
	}
}

/* No test can be judged, so each gets the compiler's complaint. */
static void fail_tests(struct ledger *ledger, const char *role, const struct stage_result *compile)
{
	const struct output *outputs = compile->outputs;
	const struct output *complaint =
		&outputs[outputs[STREAM_STDERR].size ? STREAM_STDERR : STREAM_STDOUT];
	for (size_t index; ledger_take(ledger, &index);) {
		struct test_result result = { .run = STAGE_SKIPPED,
					      .checker_message.size = complaint->size };
		result.run.verdict = VERDICT_CHECKER_ERROR;
		buffer_append(&result.checker_message.kept, complaint->kept.data,
			      complaint->kept.size);
		snprintf(result.checker_fault, sizeof result.checker_fault,
			 "the %s did not compile: %s", role, verdict_names[compile->verdict]);
		ledger_enter(ledger, index, &result);
	}
}

/* Returns 1 if the tests can go on. `program` may be NULL. */
static int build_checker(struct caller *caller, struct ledger *ledger, const char *role,
			 const struct program *program, struct build *build, struct error *err)
{
	struct output_rules output = { .keep_bytes = CHECKER_MESSAGE_BYTES,
				       .stop_bytes = caller->settings->max_stream_bytes };
	if (program && build_program(caller, program, &output, NULL, build, err) < 0)
		return fail_context(err, "%s", role);
	if (build->compile.fault)
		return fail(err, "compile the %s: %s", role, build->compile.fault);
	if (!build_succeeded(build))
		fail_tests(ledger, role, &build->compile);
	return build_succeeded(build);
}

static int build_and_run(struct caller *caller, const struct job *job, struct ledger *ledger,
			 struct job_result *result, struct error *err)
{
	const struct judging *judging = ledger->judging;
	struct build checker = BUILD_EMPTY, interactor = BUILD_EMPTY;
	int ready = job_build(caller, job, result, err);
	if (ready > 0)
		ready = build_checker(caller, ledger, "checker", judging->checker, &checker, err);
	if (ready > 0)
		ready = build_checker(caller, ledger, "interactor", judging->interactor,
				      &interactor, err);
	if (ready > 0) {
		struct plan plan = { job, judging, &result->build.files, &checker.files,
				     &interactor.files };
		if (job->observer.started)
			job->observer.started(job->observer.context, STAGE_RUN);
		run_tests(caller, &plan, ledger);
	}
	build_free(&checker);
	build_free(&interactor);
	return ready < 0 ? -1 : 0;
}

static void sum_up(const struct judging *judging, struct judge_result *result)
{
	const struct test_result *failed = NULL, *cut_off = NULL;
	for (const struct test_result *test = result->tests; test < result->tests + result->count;
	     test++) {
		enum verdict verdict = test->run.verdict;
		result->passed += verdict == VERDICT_OK;
		if (!failed && verdict > VERDICT_OK)
			failed = test;
		if (!cut_off && verdict == VERDICT_SKIPPED && !(failed && judging->stop_on_failure))
			cut_off = test;
	}
	result->deciding = failed ? failed : cut_off ? cut_off : &result->tests[result->count - 1];
	result->job.run = result->deciding->run;
	if (build_succeeded(&result->job.build))
		result->job.verdict = cut_off ? VERDICT_WALL_TIME_LIMIT : result->job.run.verdict;
}

static int judge(struct caller *caller, const struct job *job, const struct judging *judging,
		 struct judge_result *result, struct error *err)
{
	if (!judging->count)
		return fail_invalid(err, "there must be at least one test");
	result->tests = calloc(judging->count, sizeof *result->tests);
	if (!result->tests)
		return fail_memory(err);
	for (; result->count < judging->count; result->count++)
		result->tests[result->count].run = STAGE_SKIPPED;

	struct ledger ledger;
	if (ledger_open(&ledger, judging, result->tests, caller->settings->max_tests_output_bytes,
			err) < 0 ||
	    build_and_run(caller, job, &ledger, &result->job, err) < 0)
		ledger_abandon(&ledger, err);
	else if (ledger.abandoned)
		*err = ledger.error;
	ledger_close(&ledger);
	if (ledger.abandoned)
		return -1;
	sum_up(judging, result);
	return 0;
}

int judge_run(struct caller *caller, const struct job *job, const struct judging *judging,
	      struct judge_result *result, struct error *err)
{
	*result = JUDGE_RESULT_EMPTY;
	job_begin(caller, &result->job);
	int status = judge(caller, job, judging, result, err);
	job_end(caller, job, &result->job, status < 0 ? err : NULL);
	return status;
}

const char *test_fault(const struct test_result *result)
{
	return *result->checker_fault ? result->checker_fault : result->run.fault;
}

void judge_result_free(struct judge_result *result)
{
	if (result->deciding)
		result->job.run = STAGE_SKIPPED;
	job_result_free(&result->job);
	for (size_t i = 0; i < result->count; i++)
		test_result_free(&result->tests[i]);
	free(result->tests);
	*result = JUDGE_RESULT_EMPTY;
}
