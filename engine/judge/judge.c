#include "engine/judge/judge.h"

#include "engine/judge/checker.h"
#include "engine/judge/grader.h"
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
		graders_run(helper->scoreboard, caller);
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
	/* Only one test's fetched files are kept, and a test that overlaps may yet be skipped. */
	bool is_alone = plan->stage->fetch.count && plan->judging->group_count;
	size_t count = helpers && !is_alone ? (size_t)cpus - 1 : 0;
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
		graders_run(scoreboard, caller);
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
	struct output complaint =
		outputs[outputs[STREAM_STDERR].size ? STREAM_STDERR : STREAM_STDOUT];
	if (scoreboard->judging->hides_secrets)
		complaint = (struct output){ 0 }; /* it quotes the checker's source */
	for (size_t index; scoreboard_take(scoreboard, &index);) {
		struct test_result result = { .run = STAGE_SKIPPED,
					      .checker_message.size = complaint.size };
		result.run.verdict = VERDICT_CHECKER_ERROR;
		buffer_append(&result.checker_message.kept, complaint.kept.data,
			      complaint.kept.size);
		snprintf(result.checker_fault, sizeof result.checker_fault,
			 "the %s did not compile: %s", role, verdict_names[compile->verdict]);
		scoreboard_enter(scoreboard, index, &result);
	}
}

/* Returns 1 if the tests can go on. */
static int build_checker(struct caller *caller, struct scoreboard *scoreboard, const char *role,
			 const struct program *program, struct build *build, struct error *err)
{
	struct output_rules output = { .keep_bytes = CHECKER_MESSAGE_BYTES,
				       .stop_bytes = caller->settings->max_stream_bytes };
	if (build_program(caller, program, &output, NULL, build, err) < 0)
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
	size_t count = judging->checker_count + (judging->interactor != NULL), built = 0;
	auto_free struct build *builds = calloc(count + 1, sizeof *builds);
	int ready = builds ? 1 : fail_memory(err);
	for (; ready > 0 && built < count; built++) {
		bool is_checker = built < judging->checker_count;
		const struct checker *checker =
			is_checker ? &judging->checkers[built] : judging->interactor;
		ready = build_checker(caller, scoreboard, is_checker ? "checker" : "interactor",
				      &checker->program, &builds[built], err);
	}
	if (ready > 0) {
		struct plan plan = { stage, judging, builds, builds + judging->checker_count };
		if (observer->started)
			observer->started(observer->context, STAGE_RUN);
		run_tests(caller, &plan, scoreboard);
	}
	while (built)
		build_free(&builds[--built]);
	return ready < 0 ? -1 : 0;
}

static void sum_up(const struct scoreboard *scoreboard, struct job_result *result)
{
	const struct test_result *failed = NULL, *cut_off = scoreboard->cut_off;
	const struct test_result *last = &result->tests[result->test_count - 1];
	for (const struct test_result *test = result->tests; test <= last; test++) {
		result->passed += test->run.verdict == VERDICT_OK;
		if (!failed && test->run.verdict > VERDICT_OK)
			failed = test;
	}
	result->deciding = failed ? failed : cut_off ? cut_off : last;
	result->run = result->deciding->run;
	if (build_succeeded(&result->build))
		result->verdict = cut_off ? VERDICT_WALL_TIME_LIMIT : result->run.verdict;
}

static void take_scores(struct scoreboard *scoreboard, struct job_result *result)
{
	struct tally *tally = &scoreboard->tally;
	result->groups = tally->results;
	tally->results = NULL;
	if (!build_succeeded(&result->build))
		memset(result->groups, 0, tally->group_count * sizeof *result->groups);
	const struct group_result *root = &result->groups[ROOT_GROUP];
	memcpy(result->group_fault, tally->fault, sizeof tally->fault);
	/* A grader can reject a group whose tests all passed. */
	for (size_t i = 1; i <= tally->group_count && result->verdict <= VERDICT_OK; i++)
		if (result->groups[i % tally->group_count].verdict > VERDICT_OK)
			result->verdict = result->groups[i % tally->group_count].verdict;
	result->score = root->score;
	result->max_score = tally->groups[ROOT_GROUP].max_score;
	bool has_own = root->package_verdict != VERDICT_SKIPPED && !scoreboard->cut_off;
	result->package_verdict = has_own ? root->package_verdict : result->verdict;
	/* The score is then unknown, which no earlier failure and no rule of a group may hide. */
	const struct test_result *unjudged = job_unjudged_test(result);
	if (unjudged || *tally->fault)
		result->package_verdict = unjudged ? unjudged->run.verdict : VERDICT_CHECKER_ERROR;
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
	scoreboard_skip_rest(&scoreboard);
	graders_run(&scoreboard, caller);
	if (stage_failed(&scoreboard.rejection)) {
		result->build.compile = scoreboard.rejection;
		result->verdict = VERDICT_COMPILE_ERROR;
	}
	if (scoreboard.abandoned)
		*err = scoreboard.error;
	else
		sum_up(&scoreboard, result);
	if (!scoreboard.abandoned && judging->group_count)
		take_scores(&scoreboard, result);
	scoreboard_close(&scoreboard);
	return scoreboard.abandoned ? -1 : 0;
}
