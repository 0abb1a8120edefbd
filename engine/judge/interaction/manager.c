/* As in CMS, a program's own failure goes before the manager's word. */
#include "engine/judge/interaction/manager.h"

#include <signal.h>

#include "engine/judge/checker.h"
#include "engine/judge/interaction/fifo.h"
#include "engine/judge/interaction/interact.h"
#include "lib/scope.h"
#include "lib/units.h"

/* The sides of a FIFO. The manager is also the first stage, and the copies follow it. */
enum {
	MANAGER,
	PROGRAM
};
/* Each copy's two FIFOs, in the order of the manager's arguments. */
enum {
	TO_MANAGER,
	TO_PROGRAM,
	FIFOS_PER_COPY
};
#define MAX_FIFOS (FIFOS_PER_COPY * MAX_PROCESSES)
_Static_assert(MAX_FIFOS <= RUN_MAX_PIPES && MAX_FIFOS * FIFO_SIDES <= GROUP_MAX_EXTRA_FDS &&
		       MAX_PROCESSES < GROUP_MAX_STAGES,
	       "a group must hold them all");

struct meeting {
	const struct checker *manager;
	size_t copies;
	struct checker_call call;
	struct test_stage stages[GROUP_MAX_STAGES];
	struct stage_result results[GROUP_MAX_STAGES];
	struct test_stages run;
	struct fifo fifos[MAX_FIFOS];
	int fds[FIFO_SIDES][MAX_FIFOS];
	const struct stage_result *first_failed; /* of the copies; then all are stopped */
	bool manager_had_end; /* of some input, which a failing program can cause */
	int64_t stop_at_us; /* for the manager, once every copy has ended */
	bool outlived;
};

static void relay(struct meeting *meeting, struct group_wait *wait)
{
	const struct running_stage *boxes = meeting->run.group.boxes;
	wait->extra_count = meeting->copies * FIFOS_PER_COPY * FIFO_SIDES;
	for (size_t i = 0; i < meeting->copies * FIFOS_PER_COPY; i++) {
		struct fifo *fifo = &meeting->fifos[i];
		if (!meeting->manager->fifos && i % FIFOS_PER_COPY == TO_MANAGER)
			fifo_set_writer(fifo, PROGRAM);
		const bool ended[FIFO_SIDES] = { boxes[MANAGER].ended,
						 boxes[PROGRAM + i / FIFOS_PER_COPY].ended };
		fifo_relay(fifo, ended, wait->extra + i * FIFO_SIDES);
		meeting->manager_had_end |= !ended[MANAGER] && fifo_has_ended_for(fifo, MANAGER);
	}
}

static void steer(void *context, struct group_wait *wait)
{
	struct meeting *meeting = context;
	struct stage_group *group = &meeting->run.group;
	size_t running = 0;
	relay(meeting, wait);
	for (size_t i = PROGRAM; i < group->count; i++) {
		running += !group->boxes[i].ended;
		if (!meeting->first_failed && stage_failed(&meeting->results[i]))
			meeting->first_failed = &meeting->results[i];
	}
	int64_t time_us = now_us() - stage_group_excused_us(group);
	if (!running && !meeting->stop_at_us)
		meeting->stop_at_us =
			time_us + meeting->manager->program.limits[STAGE_RUN].wall_ms * US_PER_MS;
	meeting->outlived = !running && time_us >= meeting->stop_at_us;
	for (size_t i = 0; i < group->count; i++)
		if (!group->boxes[i].ended && (meeting->first_failed || meeting->outlived))
			stage_stop(&group->boxes[i]);
}

/* The paths of a box's further pipes, then `rest`. */
static struct strings pipe_paths(struct arena *arena, size_t count, struct strings rest)
{
	const char *paths[MAX_FIFOS];
	for (size_t i = 0; i < count; i++)
		if (!(paths[i] = arena_printf(arena, "/proc/self/fd/%zu", RUN_FIRST_PIPE + i)))
			return (struct strings){ 0 };
	return strings_join(arena, (struct strings){ paths, count }, rest);
}

static int prepare_manager(struct test_run *current, struct meeting *meeting,
			   const struct program *program, struct error *err)
{
	struct checker_call *call = &meeting->call;
	if (checker_prepare(current, meeting->manager, call, err) < 0)
		return -1;
	interact_outlast(current, program, &call->program);
	struct stage *stage = &call->stage.stage;
	size_t count = meeting->copies * FIFOS_PER_COPY;
	size_t paths = convention_paths(meeting->manager).count;
	stage->args = pipe_paths(
		&current->arena, count,
		(struct strings){ stage->args.items + paths, stage->args.count - paths });
	for (size_t i = 0; i < count; i++)
		meeting->fds[MANAGER][i] = meeting->fifos[i].pipes[MANAGER].reading;
	stage->pipes.fds = meeting->fds[MANAGER];
	stage->pipes.count = count;
	stage->input = current->input.file.content;
	stage->input_range = current->input.file.range;
	/* Older managers read the input from this file. */
	call->stage.files.items[0] = current->input.file;
	call->stage.files.items[0].name = "input.txt";
	call->stage.files.count = 1;
	meeting->stages[MANAGER] = call->stage;
	return stage->args.items ? 0 : fail_memory(err);
}

static int prepare_copy(struct test_run *current, struct meeting *meeting, size_t copy,
			struct error *err)
{
	struct stage *stage = &meeting->stages[PROGRAM + copy].stage;
	const struct fifo *fifos = &meeting->fifos[copy * FIFOS_PER_COPY];
	int *fds = &meeting->fds[PROGRAM][copy * FIFOS_PER_COPY];
	bool has_paths = meeting->manager->fifos;
	fds[0] = fifos[TO_PROGRAM].pipes[PROGRAM].reading;
	fds[1] = has_paths ? fifos[TO_MANAGER].pipes[PROGRAM].reading
			   : fifos[TO_MANAGER].pipes[PROGRAM].writing;
	stage->pipes.fds = fds;
	stage->pipes.count = FIFOS_PER_COPY;
	stage->pipes.are_streams = !has_paths;
	const char *index = arena_printf(&current->arena, "%zu", copy);
	struct strings own = pipe_paths(&current->arena, has_paths ? FIFOS_PER_COPY : 0,
					(struct strings){ &index, meeting->copies > 1 });
	stage->args = strings_join(&current->arena, own, stage->args);
	return index && own.items && stage->args.items ? 0 : fail_memory(err);
}

/* Takes over the result of the copy that failed first, or else of the first. */
static struct stage_result join_results(struct meeting *meeting, const struct program *program)
{
	struct stage_result *copies = &meeting->results[PROGRAM], *shown = copies;
	int64_t cpu_us = 0, memory_kb = 0;
	for (size_t i = meeting->copies; i--;) {
		cpu_us += copies[i].cpu_us;
		memory_kb = greatest(memory_kb, copies[i].memory_kb);
		if (meeting->first_failed ? meeting->first_failed == &copies[i]
					  : stage_failed(&copies[i]))
			shown = &copies[i];
	}
	struct stage_result run = *shown;
	*shown = STAGE_SKIPPED;
	run.cpu_us = cpu_us;
	run.memory_kb = memory_kb;
	if (run.verdict == VERDICT_OK && meeting->copies > 1 &&
	    cpu_us > program->limits[STAGE_RUN].cpu_ms * US_PER_MS) {
		run.verdict = VERDICT_TIME_LIMIT;
		run.code = -1;
		run.signal = SIGKILL;
	}
	return run;
}

static int meet(struct test_run *current, struct meeting *meeting, const struct test_stage *program,
		struct error *err)
{
	for (size_t i = 0; i < meeting->copies * FIFOS_PER_COPY; i++)
		if (fifo_open(&meeting->fifos[i], err) < 0)
			return -1;
	for (size_t copy = 0; copy < meeting->copies; copy++) {
		meeting->stages[PROGRAM + copy] = *program;
		if (prepare_copy(current, meeting, copy, err) < 0)
			return -1;
	}
	if (prepare_manager(current, meeting, program->stage.program, err) < 0 ||
	    test_run_stages(current, &meeting->run, err) < 0)
		return -1;
	struct stage_result *manager = &meeting->results[MANAGER];
	bool was_stopped = manager->signal == SIGKILL && manager->verdict == VERDICT_SIGNAL;
	if (was_stopped && meeting->outlived)
		manager->verdict = VERDICT_WALL_TIME_LIMIT;
	current->result.run = join_results(meeting, program->stage.program);
	bool broke_first = stage_failed(manager) && !was_stopped && !meeting->manager_had_end;
	return checker_conclude(current, &meeting->call, manager,
				stage_failed(&current->result.run) && !broke_first, err);
}

int manager_run(struct test_run *current, const struct test_stage *program, struct error *err)
{
	const struct checker *manager = current->plan->judging->interactor;
	struct meeting meeting = { manager, (size_t)greatest(manager->processes, 1),
				   .stop_at_us = 0 };
	meeting.run = (struct test_stages){ meeting.stages, meeting.results, 1 + meeting.copies,
					    steer, .context = &meeting };
	for (size_t i = 0; i < GROUP_MAX_STAGES; i++)
		meeting.results[i] = STAGE_SKIPPED;
	for (size_t i = 0; i < MAX_FIFOS; i++)
		meeting.fifos[i] = FIFO_CLOSED;
	int status = meet(current, &meeting, program, err);
	for (size_t i = 0; i < MAX_FIFOS; i++)
		fifo_close(&meeting.fifos[i]);
	for (size_t i = 0; i < GROUP_MAX_STAGES; i++)
		stage_result_free(&meeting.results[i]);
	return status;
}
