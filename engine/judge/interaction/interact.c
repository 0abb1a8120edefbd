/* The verdict depends on which side failed first, and the end of one side's input often makes it
 * fail too. So a side learns that the other has ended only after we do. */
#include "engine/judge/interaction/interact.h"

#include "engine/judge/checker.h"
#include "lib/scope.h"
#include "lib/units.h"

/* A side is held back while the other has this much to read, beyond what its pipe holds. */
#define BACKLOG_BYTES (256 * KIB)
/* How long a closed stdout is kept from the other side, in case it is the start of an exit. */
#define CLOSED_STDOUT_US (100 * US_PER_MS)
#define CLOSED_BOTH_US US_PER_S
/* How long a program that has lost may take to end by itself, and so keep its exit code. */
#define LOST_US (250 * US_PER_MS)
#define LONGEST_WALL_MS (INT64_C(24) * 3600 * 1000)

/* The interactor starts first, so that the program is not kept waiting for its box. */
enum side {
	INTERACTOR,
	PROGRAM,
	SIDE_COUNT
};

struct interaction {
	struct test_run *current;
	struct checker_call call;
	struct test_stages run;
	struct stage_result results[SIDE_COUNT];
	int64_t closed_us[SIDE_COUNT]; /* when its stdout closed; 0 until then */
	int64_t stop_at_us; /* for the side that is left, once the other has ended */
	bool stopped;
	bool outlived; /* the interactor was stopped for outliving the program */
};

/* It stands still while the two are held up. */
static int64_t clock_of(const struct interaction *pair)
{
	return now_us() - stage_group_excused_us(&pair->run.group);
}

static void relay(void *context, enum stage_kind kind, enum stream stream, struct bytes data)
{
	(void)kind;
	if (stream == STREAM_STDOUT)
		stage_feed(context, data);
}

static bool has_closed_stdin(const struct running_stage *box)
{
	struct pollfd event = { box->fds[STAGE_FD_STDIN], 0, 0 };
	return event.fd < 0 || poll(&event, 1, 0) > 0;
}

static bool has_finished_writing(struct interaction *pair, enum side side)
{
	const struct running_stage *box = &pair->run.group.boxes[side];
	/* A program that failed is not worth the interactor's word, so it is never told. */
	if (box->ended)
		return side == INTERACTOR || box->result->verdict == VERDICT_OK;
	if (box->fds[STAGE_FD_STDOUT] >= 0)
		return false;
	if (!pair->closed_us[side])
		pair->closed_us[side] = clock_of(pair);
	return clock_of(pair) - pair->closed_us[side] >
	       (has_closed_stdin(box) ? CLOSED_BOTH_US : CLOSED_STDOUT_US);
}

static void join_pipes(struct interaction *pair)
{
	for (int side = 0; side < SIDE_COUNT; side++) {
		struct running_stage *reader = &pair->run.group.boxes[!side];
		pair->run.group.boxes[side].stdout_paused =
			!reader->ended && reader->unsent.size >= BACKLOG_BYTES;
		if (reader->input_open && has_finished_writing(pair, side))
			reader->input_open = false;
	}
}

/* How long one side may go on after the other, `ended`, has. */
static int64_t patience_us(struct interaction *pair, enum side ended)
{
	const struct stage_result *run = &pair->results[ended];
	if (ended == INTERACTOR) {
		struct checker_word word = checker_word(pair->current, &pair->call, run);
		bool has_lost =
			word.verdict != VERDICT_OK ||
			credit_is_nothing(pair->current->plan->judging, pair->current->test, word);
		return has_lost ? LOST_US : LONGEST_WALL_MS * US_PER_MS;
	}
	return run->verdict == VERDICT_OK
		       ? pair->call.checker->program.limits[STAGE_RUN].wall_ms * US_PER_MS
		       : 0;
}

static void stop_straggler(struct interaction *pair)
{
	if (pair->stopped ||
	    pair->run.group.boxes[INTERACTOR].ended == pair->run.group.boxes[PROGRAM].ended)
		return;
	enum side ended = pair->run.group.boxes[PROGRAM].ended ? PROGRAM : INTERACTOR;
	if (!pair->stop_at_us)
		pair->stop_at_us = clock_of(pair) + patience_us(pair, ended);
	pair->stopped = clock_of(pair) >= pair->stop_at_us;
	if (pair->stopped)
		stage_stop(&pair->run.group.boxes[!ended]);
}

static void steer(void *context, [[maybe_unused]] struct group_wait *wait)
{
	struct interaction *pair = context;
	join_pipes(pair);
	stop_straggler(pair);
	pair->outlived = pair->run.group.boxes[PROGRAM].ended && pair->stopped;
}

void interact_outlast(const struct test_run *current, const struct program *program,
		      struct program *interactor)
{
	struct stage_limits *limits = &interactor->limits[STAGE_RUN];
	limits->cpu_ms += program->limits[STAGE_RUN].wall_ms;
	limits->wall_ms =
		least(current->plan->judging->total_ms + current->caller->settings->mount_wait_ms,
		      LONGEST_WALL_MS);
}

/* One that was stopped after the program had failed has no word, so the program's verdict stands.
 */
static int conclude(struct interaction *pair, struct error *err)
{
	struct stage_result *interactor = &pair->results[INTERACTOR];
	bool outlived = pair->outlived && interactor->verdict == VERDICT_SIGNAL;
	bool went_well = pair->results[PROGRAM].verdict == VERDICT_OK;
	if (outlived && went_well)
		interactor->verdict = VERDICT_WALL_TIME_LIMIT;
	return checker_conclude(pair->current, &pair->call, interactor, outlived && !went_well,
				err);
}

int interact(struct test_run *current, const struct test_stage *program, struct error *err)
{
	struct interaction pair = { .current = current };
	if (checker_prepare(current, current->plan->judging->interactor, &pair.call, err) < 0)
		return -1;
	interact_outlast(current, program->stage.program, &pair.call.program);
	struct test_stage stages[SIDE_COUNT] = {
		[INTERACTOR] = pair.call.stage, [PROGRAM] = *program
	};
	pair.run =
		(struct test_stages){ stages, pair.results, SIDE_COUNT, steer, .context = &pair };
	for (int side = 0; side < SIDE_COUNT; side++) {
		stages[side].stage.is_fed = true;
		stages[side].stage.observer =
			(struct observer){ .context = &pair.run.group.boxes[!side],
					   .output = relay };
	}
	int status = test_run_stages(current, &pair.run, err);
	current->result.run = pair.results[PROGRAM];
	if (status == 0)
		status = conclude(&pair, err);
	stage_result_free(&pair.results[INTERACTOR]);
	return status;
}
