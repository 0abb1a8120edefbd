/* The answers that the main solution makes. The judge runs it, so named files, graders and
 * interactors work as they will for a submission. */
#include "engine/kept.h"
#include "engine/problems/compile.h"
#include "engine/problems/generate/making.h"
#include "engine/runner.h"
#include "lib/scope.h"

/* This machine may be slower than the author's, which is no reason to go without the answers. */
#define TIME_FACTOR 10
#define LEAST_TIME_MS 10000

struct answering {
	struct making *making;
	const char *role;
	json_object *all; /* the tests */
	struct description description;
	struct job job;
	struct build build;
	struct allowance allowance;
	/* For this round. */
	struct test *tests;
	json_object **answers;
	int64_t slowest_us;
};

static json_object *find_main(json_object *description)
{
	json_object *submissions = json_at(description, "submissions");
	for (size_t i = 0; i < json_count(submissions); i++)
		if (json_object_get_boolean(
			    json_at(json_object_array_get_idx(submissions, i), "main")))
			return json_object_array_get_idx(submissions, i);
	return NULL;
}

/* The copy shares the values. */
static json_object *copy_without(json_object *object, const char *field)
{
	json_object *copy = json_object_new_object();
	if (!copy || !object)
		return copy;
	json_object_object_foreach (object, name, value)
		if (strcmp(name, field) != 0)
			json_add(copy, name, json_object_get(value));
	return copy;
}

static int64_t time_allowed_ms(const struct builder *builder, int64_t limit_ms)
{
	int64_t most_ms = builder->caller->settings->max_problem_timeout_ms;
	return limit_ms ? least(greatest(TIME_FACTOR * limit_ms, LEAST_TIME_MS), most_ms) : most_ms;
}

/* The problem as it would be if no test had an answer. */
static int read_without_answers(struct answering *answering, struct error *err)
{
	struct builder *builder = answering->making->builder;
	auto_json json_object *json = copy_without(builder->description, "tests");
	json_object *tests = json_add(json, "tests", json_object_new_array());
	for (size_t i = 0; i < json_count(answering->all); i++)
		json_add(tests, NULL,
			 copy_without(json_object_array_get_idx(answering->all, i), "answer"));
	json_object *limits = json_add(
		json, "limits", copy_without(json_at(builder->description, "limits"), "time_ms"));
	json_add_int(limits, "time_ms", time_allowed_ms(builder, builder->limits.time_ms));
	if (json_count(tests) != json_count(answering->all))
		return fail_memory(err);
	struct description_source source = builder_source(builder);
	return description_read(&answering->description, json, &source, err);
}

static int make_job(struct answering *answering, json_object *solution, struct error *err)
{
	struct builder *builder = answering->making->builder;
	struct job *job = &answering->job;
	struct program program;
	if (description_program(solution, &answering->description.source, &builder->limits,
				&answering->description.arena, &program, err) < 0) {
		err->kind = err->kind == ERROR_NOT_FOUND ? ERROR_UNSUPPORTED : err->kind;
		return fail_context(err, "%s", answering->role);
	}
	*job = job_default(builder->caller->settings, program.language);
	memcpy(program.limits, job->program.limits, sizeof program.limits);
	job->program = program;
	job->output.keep_bytes = KEPT_COMPLAINT_BYTES;
	if (description_apply(&answering->description, job, err) < 0)
		return fail_context(err, "%s", answering->role);
	job->judging.checker_count = job->judging.group_count = 0;
	job->judging.hides_secrets = job->judging.checks_syntax = false;
	job->judging.stop_on_failure = true;
	answering->allowance =
		allowance_start(answering->making, job->program.limits[STAGE_RUN].memory_kb);
	if (compile_or_fail(builder->caller, &job->program, answering->role, &answering->build,
			    err) < 0)
		return -1;
	return file_set_list(&answering->build.files, &job->arena, &job->program.built, err);
}

static bool is_missing(json_object *tests, size_t index)
{
	return json_at(json_object_array_get_idx(tests, index), "answer.solution");
}

/* Gives the job the tests that still lack an answer, and returns their number. */
static size_t choose_tests(struct answering *answering)
{
	const struct judging *problem = &answering->description.judging;
	struct job *job = &answering->job;
	size_t count = 0;
	for (size_t i = 0; i < problem->count; i++) {
		if (!is_missing(answering->all, i))
			continue;
		answering->answers[count] =
			json_at(json_object_array_get_idx(answering->all, i), "answer");
		struct test *test = &answering->tests[count++];
		*test = problem->tests[i];
		test->group = test->twins = 0;
		test->capped = false;
		test->time_ms = time_allowed_ms(
			answering->making->builder,
			test->time_ms ? test->time_ms : answering->making->builder->limits.time_ms);
		test->memory_kb = greatest(test->memory_kb, answering->allowance.memory_kb);
	}
	job->judging.tests = answering->tests;
	job->output.stop_bytes = answering->allowance.output_bytes;
	return job->judging.count = count;
}

static int keep_answer(void *context, size_t index, struct file_range output, struct error *err)
{
	struct answering *answering = context;
	return making_keep(answering->making, answering->tests[index].name,
			   answering->answers[index], output, err);
}

/* Returns 0 if another round can get further. */
static int look_at_test(struct answering *answering, size_t index, const struct test_result *result,
			struct error *err)
{
	const char *test = answering->tests[index].name;
	const struct stage_result *run = &result->run;
	if (allowance_grow(answering->making, run, &answering->allowance))
		return 0;
	if (run->verdict == VERDICT_CHECKER_ERROR)
		return making_fail("the interactor", test, run, &result->checker_message,
				   &answering->allowance, err);
	if (run->verdict == VERDICT_WRONG_ANSWER && !answering->job.judging.interactor)
		return fail_invalid(err, "%s failed on test %.80s: it wrote no file %.80s",
				    answering->role, test, answering->job.judging.output_file);
	return making_fail(answering->role, test, run,
			   run->verdict == VERDICT_WRONG_ANSWER ? &result->checker_message
								: &run->outputs[STREAM_STDERR],
			   &answering->allowance, err);
}

static int run_round(struct answering *answering, struct error *err)
{
	struct job_observer observer = { .stages.context = answering,
					 .test_output = keep_answer,
					 .live_input = -1 };
	auto_job_result struct job_result result = JOB_RESULT_EMPTY;
	if (job_run(answering->making->builder->caller, &answering->job, &observer, &result, err) <
	    0)
		return -1;
	bool has_kept = false;
	for (size_t i = 0; i < result.test_count; i++) {
		const struct test_result *test = &result.tests[i];
		answering->slowest_us = greatest(answering->slowest_us, test->run.cpu_us);
		if (!json_at(answering->answers[i], "solution"))
			has_kept = true;
		else if (test->run.verdict != VERDICT_SKIPPED)
			return look_at_test(answering, i, test, err);
	}
	return has_kept ? 0 : fail(err, "%s ran on no test", answering->role);
}

static int answer_all(struct answering *answering, json_object *solution, struct error *err)
{
	struct builder *builder = answering->making->builder;
	if (read_without_answers(answering, err) < 0 || make_job(answering, solution, err) < 0)
		return -1;
	while (choose_tests(answering)) {
		int64_t kept_before = builder->caller->kept_bytes;
		int status = run_round(answering, err);
		caller_keep(builder->caller, kept_before - builder->caller->kept_bytes);
		if (status < 0)
			return -1;
	}
	if (builder->limits.time_ms && answering->slowest_us > builder->limits.time_ms * US_PER_MS)
		builder_warn(builder, "%s takes up to %.2f s here, and the time limit is %g s",
			     answering->role, (double)answering->slowest_us / US_PER_S,
			     (double)builder->limits.time_ms / 1000);
	return 0;
}

int run_main_solution(struct making *making, struct error *err)
{
	json_object *tests = json_at(making->builder->description, "tests");
	json_object *solution = find_main(making->builder->description);
	size_t count = json_count(tests), first = 0;
	while (first < count && !is_missing(tests, first))
		first++;
	if (first == count)
		return 0;
	if (!solution)
		return fail_invalid(
			err, "test %.80s has no answer, and there is no main solution",
			json_text_at(json_object_array_get_idx(tests, first), "name", ""));
	char role[128];
	snprintf(role, sizeof role, "the main solution %.80s", json_text_at(solution, "name", ""));
	auto_free struct test *chosen = calloc(count, sizeof *chosen);
	auto_free json_object **answers = calloc(count, sizeof(json_object *));
	struct answering answering = { making,		role,
				       tests,		.build = BUILD_EMPTY,
				       .tests = chosen, .answers = answers };
	int status = chosen && answers ? answer_all(&answering, solution, err) : fail_memory(err);
	build_free(&answering.build);
	job_free(&answering.job);
	description_free(&answering.description);
	return status;
}
