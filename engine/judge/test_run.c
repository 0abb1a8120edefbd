#include "engine/judge/test_run.h"

#include "lib/scope.h"
#include "lib/units.h"

/* How soon a test notices that another thread has made it needless. */
#define LOOK_AGAIN_US (25 * US_PER_MS)

struct timing {
	struct test_run *current;
	struct test_stages *run;
	struct file_set sets[GROUP_MAX_STAGES]; /* of the test's files */
	int64_t left_us, excused_us;
	bool is_counted; /* as running, on the scoreboard */
};

static int check_time(struct timing *timing, struct error *err)
{
	struct test_run *current = timing->current;
	timing->left_us = scoreboard_time_left(current->scoreboard, current->index);
	current->cut_off = !timing->left_us;
	return current->cut_off ? fail_as(err, ERROR_CANCELLED, "the test was cut off") : 0;
}

static int pack_files(void *context, struct error *err)
{
	struct timing *timing = context;
	if (check_time(timing, err) < 0)
		return -1;
	for (size_t i = 0; i < timing->run->count; i++)
		if (file_set_pack(timing->run->stages[i].files, &timing->sets[i], err) < 0)
			return -1;
	return 0;
}

static void drop_files(struct timing *timing)
{
	for (size_t i = 0; i < timing->run->count; i++)
		file_set_close(&timing->sets[i]);
}

static int steer_in_time(void *context, struct group_wait *wait, struct error *err)
{
	struct timing *timing = context;
	if (!timing->is_counted)
		scoreboard_count_running(timing->current->scoreboard, 1);
	timing->is_counted = true;
	drop_files(timing);
	int64_t excused_us = stage_group_excused_us(&timing->run->group);
	if (excused_us > timing->excused_us)
		scoreboard_excuse(timing->current->scoreboard, excused_us - timing->excused_us);
	timing->excused_us = excused_us;
	if (timing->run->steer)
		timing->run->steer(timing->run->context, wait);
	if (check_time(timing, err) < 0)
		return -1;
	wait->timeout_us = least(timing->left_us, LOOK_AGAIN_US);
	return 0;
}

static int64_t held_bytes(const struct held_file *held)
{
	return held->holder < 0 ? 0 : held->file.range.size;
}

int test_run_stages(struct test_run *current, struct test_stages *run, struct error *err)
{
	struct timing timing = { .current = current, .run = run };
	struct stage stages[GROUP_MAX_STAGES];
	run->group = (struct stage_group){
		.count = run->count,
		.stages = stages,
		.results = run->results,
		.held_bytes = current->spool_bytes + held_bytes(&current->input) +
			      held_bytes(&current->output),
		.context = &timing,
		.admitted = pack_files,
		.steer = steer_in_time,
	};
	for (size_t i = 0; i < run->count; i++) {
		timing.sets[i] = file_set_measure(run->stages[i].files);
		stages[i] = run->stages[i].stage;
		stages[i].file_sets[STAGE_MAX_FILE_SETS - 1] = &timing.sets[i]; /* the last wins */
		run->group.held_bytes += timing.sets[i].bytes;
	}
	int status = stage_group_run(current->caller, &run->group, err);
	run->group = (struct stage_group){ 0 };
	drop_files(&timing);
	if (timing.is_counted)
		scoreboard_count_running(current->scoreboard, -1);
	for (size_t i = 0; i < run->count; i++)
		if (run->results[i].disturbance > current->disturbance)
			current->disturbance = run->results[i].disturbance;
	return status;
}

int test_run_stage(struct test_run *current, const struct test_stage *stage,
		   struct stage_result *result, struct error *err)
{
	struct test_stages run = { .stages = stage, .results = result, .count = 1 };
	return test_run_stages(current, &run, err);
}

int test_run_hold(struct test_run *current, struct held_file *held, struct file_set *set,
		  const char *name, struct error *err)
{
	struct job_files files;
	if (file_set_list(set, &current->arena, &files, err) < 0)
		return -1;
	const struct job_file *file = files_find(files, name);
	close_fd(&held->holder);
	*held = (struct held_file){ file ? *file : (struct job_file){ 0 }, set->archive };
	*set = FILE_SET_EMPTY;
	return file != NULL;
}
