#include "engine/problems/generate/generator_run.h"

#include <sys/mman.h>

#include "engine/stage/loop.h"
#include "lib/scope.h"

/* One try at a run. Its streams go to files, as they may be large. */
struct attempt {
	const struct generator_run *run;
	struct allowance allowance;
	bool is_rerun;
	struct strings fetch;
	int spools[STREAM_MERGED], errnum;
	struct stage_result result;
	struct arena arena;
};

static void attempt_reset(struct attempt *attempt)
{
	for (size_t i = 0; i < COUNT_OF(attempt->spools); i++) {
		close_fd(&attempt->spools[i]);
		attempt->spools[i] = -1;
	}
	stage_result_free(&attempt->result);
	attempt->result = STAGE_SKIPPED;
}

static void spool(void *context, [[maybe_unused]] enum stage_kind kind, enum stream stream,
		  struct bytes data)
{
	struct attempt *attempt = context;
	if (stream < STREAM_MERGED && attempt->spools[stream] >= 0 &&
	    write_all(attempt->spools[stream], data.data, data.size) < 0)
		attempt->errnum = errno;
}

/* Returns how many there are. */
static int open_spools(struct attempt *attempt, struct error *err)
{
	int count = 0;
	for (const struct wanted *each = attempt->run->first; each; each = each->next) {
		if (each->file || attempt->spools[each->stream] >= 0)
			continue;
		if ((attempt->spools[each->stream] = memfd_create("generated", MFD_CLOEXEC)) < 0)
			return fail_errno(err, "create a file for a test");
		count++;
	}
	return count;
}

static struct program with_limits(const struct attempt *attempt, const struct settings *settings)
{
	struct program program = attempt->run->generator->program;
	struct stage_limits *limits = &program.limits[STAGE_RUN];
	limits_set_timeout(limits, settings->max_problem_timeout_ms);
	limits->memory_kb = attempt->allowance.memory_kb;
	if (attempt->fetch.count)
		limits_add_disk(limits, attempt->allowance.output_bytes);
	return program;
}

static int try_once(struct caller *caller, struct attempt *attempt, struct error *err)
{
	attempt_reset(attempt);
	int spools = open_spools(attempt, err);
	struct program program = with_limits(attempt, caller->settings);
	struct stage stage = {
		.program = &program,
		.kind = STAGE_RUN,
		.args = attempt->run->args,
		.fetch = attempt->fetch,
		.file_sets = { &attempt->run->generator->build.files },
		.input_range = attempt->run->input,
		.takes_turn = !attempt->is_rerun,
		.is_rerun = attempt->is_rerun,
		.output = { KEPT_COMPLAINT_BYTES, attempt->allowance.output_bytes },
		.observer = { .context = attempt, .output = spool },
	};
	struct stage_group group = { .count = 1,
				     .stages = &stage,
				     .results = &attempt->result,
				     .held_bytes = spools * attempt->allowance.output_bytes };
	if (spools < 0 || stage_group_run(caller, &group, err) < 0)
		return -1;
	errno = attempt->errnum;
	return errno ? fail_errno(err, "keep a generator's output") : 0;
}

/* Generators that number their files often pad the numbers. */
static const char *const paddings[] = { "", "0", "00" };

static int list_fetch(struct attempt *attempt, struct error *err)
{
	const char **names = arena_array(
		&attempt->arena, COUNT_OF(paddings) * attempt->run->file_count + 1, sizeof *names);
	attempt->fetch.items = names;
	for (const struct wanted *each = attempt->run->first; names && each; each = each->next)
		for (size_t i = 0; each->file && i < COUNT_OF(paddings); i++)
			if (!(names[attempt->fetch.count++] = arena_printf(
				      &attempt->arena, "%s%s", paddings[i], each->file)))
				return fail_memory(err);
	return names ? 0 : fail_memory(err);
}

static int keep_outputs(struct making *making, struct attempt *attempt, struct error *err)
{
	struct job_files files;
	if (file_set_list(&attempt->result.files, &attempt->arena, &files, err) < 0)
		return -1;
	const char *const *names = attempt->fetch.items;
	for (const struct wanted *each = attempt->run->first; each; each = each->next) {
		const struct job_file *file = NULL;
		for (size_t i = 0; each->file && i < COUNT_OF(paddings); i++, names++)
			file = file ? file : files_find(files, *names);
		if (each->file && !file)
			return fail_invalid(err, "%s failed on test %.80s: it wrote no file %.80s",
					    attempt->run->generator->role, each->test, each->file);
		struct file_range stream = { true, attempt->spools[each->stream], 0,
					     attempt->result.outputs[each->stream].size };
		if (making_keep(making, each->test, each->content, file ? file->range : stream,
				err) < 0)
			return -1;
	}
	return 0;
}

static int try_until_settled(struct making *making, struct caller *caller, struct attempt *attempt,
			     struct error *err)
{
	const struct stage_result *result = &attempt->result;
	for (;;) {
		if (try_once(caller, attempt, err) < 0)
			return -1;
		if (!attempt->is_rerun && verdict_needs_rerun(result->verdict, result->disturbance))
			attempt->is_rerun = true;
		else if (!allowance_grow(making, result, &attempt->allowance))
			break;
	}
	/* A full disk seldom shows in the exit code, and would leave a test cut short. */
	if (result->verdict != VERDICT_OK || result->limit_met == SOFT_LIMIT_DISK ||
	    result->files_dropped)
		return making_fail(attempt->run->generator->role, attempt->run->first->test, result,
				   &result->outputs[STREAM_STDERR], &attempt->allowance, err);
	return keep_outputs(making, attempt, err);
}

int generator_run(struct making *making, struct caller *caller, const struct generator_run *run,
		  struct error *err)
{
	int64_t memory_kb = run->generator->program.limits[STAGE_RUN].memory_kb;
	struct attempt attempt = { .run = run,
				   .allowance = allowance_start(making, memory_kb),
				   .spools = { -1, -1 },
				   .result = STAGE_SKIPPED };
	int status = list_fetch(&attempt, err) < 0
			     ? -1
			     : try_until_settled(making, caller, &attempt, err);
	attempt_reset(&attempt);
	arena_free(&attempt.arena);
	return status;
}
