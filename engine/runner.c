#include "engine/runner.h"

#include <sodium.h>

#include "engine/judge/judge.h"
#include "engine/kept.h"
#include "engine/packages/install.h"
#include "engine/record.h"
#include "engine/stage/loop.h"
#include "lib/units.h"

struct runner {
	struct caller *caller;
	const struct job *job;
	const struct job_observer *observer;
	struct job_result *result;
	struct installed packages;
	struct file_set run_files;
};

/* A live program may run for minutes, and its box has a copy of the packages by now. */
static int release_packages(void *packages, [[maybe_unused]] struct group_wait *wait,
			    [[maybe_unused]] struct error *err)
{
	installed_free(packages);
	return 0;
}

static int run_once(struct runner *runner, struct stage *stage, struct error *err)
{
	const struct job *job = runner->job;
	stage->args = job->args;
	stage->input = job->input;
	stage->live = job->live;
	stage->live_input = runner->observer->live_input;
	stage->observer = runner->observer->stages;
	struct stage_group live = { .count = 1,
				    .stages = stage,
				    .results = &runner->result->run,
				    .context = &runner->packages,
				    .steer = release_packages };
	if ((job->live ? stage_group_run(runner->caller, &live, err)
		       : stage_run(runner->caller, stage, &runner->result->run, err)) < 0)
		return -1;
	runner->result->verdict = runner->result->run.verdict;
	return 0;
}

/* The verdict of a job that `stage` kept from running. */
static enum verdict verdict_without_run(const struct stage_result *stage)
{
	return stage->verdict == VERDICT_INTERNAL_ERROR ? VERDICT_INTERNAL_ERROR
							: VERDICT_COMPILE_ERROR;
}

static int build_and_run(struct runner *runner, struct error *err)
{
	const struct job *job = runner->job;
	struct job_result *result = runner->result;
	if (file_set_pack(job->run_files, &runner->run_files, err) < 0 ||
	    (!job->judging.output_only &&
	     build_program(runner->caller, &job->program, job_compile_output(job),
			   &runner->observer->stages, &result->build, err) < 0))
		return -1;
	bool built = build_succeeded(&result->build);
	if (!built)
		result->verdict = verdict_without_run(&result->build.compile);
	else if (job->compile_only)
		result->verdict = VERDICT_OK;
	struct stage stage = {
		.program = &job->program,
		.kind = STAGE_RUN,
		.unbuffered = job->unbuffered,
		.fetch = job->fetch,
		.file_sets = { &result->build.files, &runner->packages.files, &runner->run_files },
		.output = job->output,
	};
	if (job->judging.count)
		return judge_tests(runner->caller, &job->judging, built ? &stage : NULL,
				   runner->observer, result, err);
	return built && !job->compile_only ? run_once(runner, &stage, err) : 0;
}

static int run_and_record(struct runner *runner, struct error *err)
{
	struct job_result *result = runner->result;
	unsigned char id[JOB_ID_SIZE / 2];
	randombytes_buf(id, sizeof id);
	sodium_bin2hex(result->id, sizeof result->id, id, sizeof id);
	result->began_us = now_us();
	int64_t queued_before_us = runner->caller->queued_us;
	int status = build_and_run(runner, err);
	result->queue_us = runner->caller->queued_us - queued_before_us;
	record_job(runner->caller, runner->job, result, status < 0 ? err : NULL);
	return status;
}

static int install_and_run(struct runner *runner, struct error *err)
{
	const struct job *job = runner->job;
	struct job_result *result = runner->result;
	if (job->packages.names.count &&
	    packages_install(runner->caller, job->program.language, &job->packages,
			     runner->observer, &result->installer, &runner->packages, err) < 0)
		return -1;
	if (stage_failed(&result->installer))
		result->verdict = verdict_without_run(&result->installer);
	else if (job->packages.install_only)
		result->verdict = VERDICT_OK;
	else
		return run_and_record(runner, err);
	return 0;
}

int job_run(struct caller *caller, const struct job *job, const struct job_observer *observer,
	    struct job_result *result, struct error *err)
{
	static const struct job_observer nobody = { .live_input = -1 };
	*result = JOB_RESULT_EMPTY;
	struct runner runner = {
		caller, job, observer ? observer : &nobody, result, INSTALLED_EMPTY, FILE_SET_EMPTY
	};
	int status = install_and_run(&runner, err);
	caller_keep(caller, result->build.files.bytes);
	installed_free(&runner.packages);
	file_set_close(&runner.run_files);
	return status;
}
