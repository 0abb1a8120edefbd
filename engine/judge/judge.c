#include "engine/judge/judge.h"

#include "engine/judge/checker.h"
#include "engine/judge/test.h"
#include "lib/scope.h"
#include "lib/thread.h"
#include "lib/units.h"

/* A thread that runs tests beside the caller's own, with a ticket of its own. */
struct test_thread {
	const struct plan *plan;
	struct scoreboard *scoreboard;
	struct caller caller;
	pthread_t thread;
	bool started;
};

/* Helpers exist only while nobody waits, so a busy pool gives each request one place in its queue.
 */
static bool is_queue_empty(const struct caller *caller)
{
	return admission_status(caller->engine->admission).waiting == 0;
}

static void *run_helper(void *argument)
{
	struct test_thread *helper = argument;
	struct caller *caller = &helper->caller;
	struct error ignored; /* the caller's thread runs whatever is left */
	caller->ticket = ticket_open(caller->engine->admission, caller->key,
				     caller->settings->concurrency, TICKET_NOT_QUEUED, &ignored);
	for (size_t index; caller->ticket && scoreboard_take(helper->scoreboard, &index);) {
		run_test(helper->plan, helper->scoreboard, caller, index);
		if (!is_queue_empty(caller))
			break;
	}
	ticket_close(caller->engine->admission, caller->ticket);
	return NULL;
}

static void start_helper(struct test_thread *helper)
{
	if (!helper->started || pthread_tryjoin_np(helper->thread, NULL) == 0)
		helper->started = thread_start(&helper->thread, run_helper, helper) == 0;
}

static void run_tests(struct caller *caller, const struct plan *plan, struct scoreboard *scoreboard)
{
	int64_t cpus = least(caller->engine->settings->max_running, caller->settings->concurrency);
	auto_free struct test_thread *helpers = calloc((size_t)cpus, sizeof *helpers);
	size_t count = helpers ? (size_t)cpus - 1 : 0;
	for (size_t i = 0; i < count; i++)
		helpers[i] = (struct test_thread){ .plan = plan,
						   .scoreboard = scoreboard,
						   .caller = { .engine = caller->engine,
							       .key = caller->key,
							       .settings = caller->settings,
							       .request = caller->request,
							       .cancel_fd = caller->cancel_fd } };
	for (size_t index; scoreboard_take(scoreboard, &index);) {
		size_t wanted = count && is_queue_empty(caller) ? scoreboard_left(scoreboard) : 0;
		for (size_t i = 0; i < count && i < wanted; i++)
			start_helper(&helpers[i]);
		run_test(plan, scoreboard, caller, index);
	}
	for (size_t i = 0; i < count; i++) {
		if (helpers[i].started)
			pthread_join(helpers[i].thread, NULL);
		caller->cpu_us += helpers[i].caller.cpu_us;
	}
}

/* No test can be judged, so each gets the compiler's complaint. */
static void fail_tests(struct scoreboard *scoreboard, const char *role,
		       const struct stage_result *compile)
{
	const struct output *outputs = compile->outputs;
	const struct output *complaint =
		&outputs[outputs[STREAM_STDERR].size ? STREAM_STDERR : STREAM_STDOUT];
	for (size_t index; scoreboard_take(scoreboard, &index);) {
		struct test_result result = { .run = STAGE_SKIPPED,
					      .checker_message.size = complaint->size };
		result.run.verdict = VERDICT_CHECKER_ERROR;
		buffer_append(&result.checker_message.kept, complaint->kept.data,
			      complaint->kept.size);
		snprintf(result.checker_fault, sizeof result.checker_fault,
			 "the %s did not compile: %s", role, verdict_names[compile->verdict]);
		scoreboard_enter(scoreboard, index, &result);
	}
}

/* Returns 1 if the tests can go on. `program` may be NULL. */
static int build_checker(struct caller *caller, struct scoreboard *scoreboard, const char *role,
			 const struct program *program, struct build *build, struct error *err)
{
	struct output_rules output = { .keep_bytes = CHECKER_MESSAGE_BYTES,
				       .stop_bytes = caller->settings->max_stream_bytes };
	if (program && build_program(caller, program, &output, NULL, build, err) < 0)
		return fail_context(err, "%s", role);
	if (build->compile.fault)
		return fail(err, "compile the %s: %s", role, build->compile.fault);
	if (!build_succeeded(build))
		fail_tests(scoreboard, role, &build->compile);
	return build_succeeded(build);
}

static int build_and_run(struct caller *caller, const struct stage *stage,
			 struct scoreboard *scoreboard, struct error *err)
{
	const struct judging *judging = scoreboard->judging;
	const struct observer *observer = &scoreboard->observer->stages;
	struct build checker = BUILD_EMPTY, interactor = BUILD_EMPTY;
	int ready = build_checker(caller, scoreboard, "checker", judging->checker, &checker, err);
	if (ready > 0)
		ready = build_checker(caller, scoreboard, "interactor", judging->interactor,
				      &interactor, err);
	if (ready > 0) {
		struct plan plan = { stage, judging, &checker.files, &interactor.files };
		if (observer->started)
			observer->started(observer->context, STAGE_RUN);
		run_tests(caller, &plan, scoreboard);
	}
	build_free(&checker);
	build_free(&interactor);
	return ready < 0 ? -1 : 0;
}

static void sum_up(const struct judging *judging, struct job_result *result)
{
	const struct test_result *failed = NULL, *cut_off = NULL;
	for (const struct test_result *test = result->tests;
	     test < result->tests + result->test_count; test++) {
		enum verdict verdict = test->run.verdict;
		result->passed += verdict == VERDICT_OK;
		if (!failed && verdict > VERDICT_OK)
			failed = test;
		if (!cut_off && verdict == VERDICT_SKIPPED && !(failed && judging->stop_on_failure))
			cut_off = test;
	}
	result->deciding = failed    ? failed
			   : cut_off ? cut_off
				     : &result->tests[result->test_count - 1];
	result->run = result->deciding->run;
	if (build_succeeded(&result->build))
		result->verdict = cut_off ? VERDICT_WALL_TIME_LIMIT : result->run.verdict;
}

int judge_tests(struct caller *caller, const struct judging *judging, const struct stage *stage,
		const struct job_observer *observer, struct job_result *result, struct error *err)
{
	result->tests = calloc(judging->count, sizeof *result->tests);
	if (!result->tests)
		return fail_memory(err);
	for (; result->test_count < judging->count; result->test_count++)
		result->tests[result->test_count].run = STAGE_SKIPPED;

	struct scoreboard scoreboard;
	if (scoreboard_open(&scoreboard, judging, observer, result->tests,
			    caller->settings->max_tests_output_bytes, err) < 0 ||
	    (stage && build_and_run(caller, stage, &scoreboard, err) < 0))
		scoreboard_abandon(&scoreboard, err);
	else if (scoreboard.abandoned)
		*err = scoreboard.error;
	scoreboard_close(&scoreboard);
	if (stage_failed(&scoreboard.rejection)) {
		result->build.compile = scoreboard.rejection;
		result->verdict = VERDICT_COMPILE_ERROR;
	}
	if (scoreboard.abandoned)
		return -1;
	sum_up(judging, result);
	return 0;
}
