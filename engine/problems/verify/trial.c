#include "engine/problems/verify/trial.h"

#include <math.h>

#include "engine/runner.h"

struct trial trial_of(const struct description *description, json_object *submission)
{
	return (struct trial){ description, submission, .result = JOB_RESULT_EMPTY };
}

/* Submitted outputs are in no language, but a job needs one, and a command keeps their names. */
static json_object *as_outputs(const struct trial *trial)
{
	const struct language *any = catalog_next(trial->description->source.catalog, "", NULL);
	json_object *program = json_object_new_object();
	json_add(program, "files", json_object_get(json_at(trial->submission, "files")));
	json_add_text(program, "language", any ? any->id : NULL);
	json_add_text(json_add(program, "run_command", json_object_new_array()), NULL, "true");
	return program;
}

/* The catalog's advice to install it would mislead where there is no such bundle. */
static enum trial_state state_of_unread(struct trial *trial)
{
	const char *language = json_text_at(trial->submission, "language", NULL);
	if (trial->why.kind == ERROR_NOT_FOUND && language)
		error_set(&trial->why, ERROR_NOT_FOUND, "its language, %.80s, is not installed",
			  language);
	return trial->why.kind == ERROR_NOT_FOUND || trial->why.kind == ERROR_FORBIDDEN
		       ? TRIAL_NO_LANGUAGE
		       : TRIAL_REFUSED;
}

/* The job points into `json`, as job_detach would not copy a program's own commands. */
static enum trial_state make_job(struct trial *trial, json_object *json, struct job *job)
{
	const struct description *description = trial->description;
	struct program program;
	if (description_program(json, &description->source, &description->limits, &job->arena,
				&program, &trial->why) < 0)
		return state_of_unread(trial);
	trial->language = program.language;
	struct arena arena = job->arena;
	*job = job_default(description->source.settings, program.language);
	job->arena = arena;
	memcpy(program.limits, job->program.limits, sizeof program.limits);
	job->program = program;
	/* The jury's own solutions need not be in a language that contestants may use. */
	struct description open = *description;
	open.languages = (struct strings){ 0 };
	return description_apply(&open, job, &trial->why) < 0 ? TRIAL_REFUSED : TRIAL_RAN;
}

static int64_t time_limit_ms(const struct trial *trial, const struct test *test)
{
	return test->time_ms ? test->time_ms : trial->description->limits.time_ms;
}

static int stretch_time(const struct trial *trial, double factor, struct job *job,
			struct error *err)
{
	struct test *tests = arena_array(&job->arena, job->judging.count, sizeof *tests);
	if (!tests)
		return fail_memory(err);
	for (size_t i = 0; i < job->judging.count; i++) {
		tests[i] = job->judging.tests[i];
		tests[i].time_ms = llround(factor * (double)time_limit_ms(trial, &tests[i]));
	}
	job->judging.tests = tests;
	return 0;
}

static void find_slowest(struct trial *trial)
{
	for (size_t i = 0; i < trial->result.test_count; i++) {
		const struct test *test = &trial->description->judging.tests[i];
		const struct stage_result *run = &trial->result.tests[i].run;
		double share = (double)run->cpu_us / 1000 / (double)time_limit_ms(trial, test);
		if (run->verdict != VERDICT_SKIPPED && (!trial->slowest || share > trial->share)) {
			trial->slowest = test;
			trial->slowest_us = run->cpu_us;
			trial->share = share;
		}
	}
}

int trial_run(struct trial *trial, struct caller *caller, enum trial_extent extent,
	      double time_factor, struct error *err)
{
	auto_job struct job job = { 0 };
	auto_json json_object *json = trial->description->judging.output_only
					      ? as_outputs(trial)
					      : json_object_get(trial->submission);
	trial_free(trial);
	trial->state = make_job(trial, json, &job);
	if (trial->state != TRIAL_RAN)
		return trial->why.kind == ERROR_SYSTEM ? fail(err, "%s", trial->why.text) : 0;
	job.judging.hides_secrets = false;
	job.judging.stop_on_failure |= extent == TRIAL_TO_FIRST_FAILURE;
	job.judging.runs_all = extent == TRIAL_ALL_TESTS;
	if ((time_factor != 1 && stretch_time(trial, time_factor, &job, err) < 0) ||
	    job_run(caller, &job, trial->observer, &trial->result, err) < 0)
		return -1;
	if (job_fault(&trial->result))
		return fail(err, "run %.200s: %s", trial_name(trial), job_fault(&trial->result));
	find_slowest(trial);
	return 0;
}

void trial_free(struct trial *trial)
{
	job_result_free(&trial->result);
	*trial = (struct trial){ trial->description, trial->submission, trial->observer,
				 .result = JOB_RESULT_EMPTY };
}

const char *trial_name(const struct trial *trial)
{
	return json_text_at(trial->submission, "name", "");
}

bool trial_bounds_time(const struct trial *trial, const char *use)
{
	return strcmp(json_text_at(trial->submission, "time_limit_use", ""), use) == 0;
}

enum verdict trial_verdict(const struct trial *trial)
{
	const struct job_result *result = &trial->result;
	if (trial->state != TRIAL_RAN)
		return trial->state == TRIAL_REFUSED ? VERDICT_COMPILE_ERROR : VERDICT_SKIPPED;
	if (!build_succeeded(&result->build) || result->verdict == VERDICT_COMPILE_ERROR)
		return VERDICT_COMPILE_ERROR;
	return result->package_verdict ? result->package_verdict : result->verdict;
}

bool trial_has(const struct trial *trial, enum verdict verdict)
{
	for (size_t i = 0; i < trial->result.test_count; i++)
		if (trial->result.tests[i].run.verdict == verdict)
			return true;
	return false;
}
