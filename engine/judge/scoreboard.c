#include "engine/judge/scoreboard.h"

#include <stdlib.h>

#include "lib/units.h"

int scoreboard_open(struct scoreboard *scoreboard, const struct judging *judging,
		    const struct job_observer *observer, struct test_result *results,
		    int64_t output_bytes, struct error *err)
{
	*scoreboard = (struct scoreboard){
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.judging = judging,
		.observer = observer,
		.results = results,
		.done = calloc(judging->count, sizeof *scoreboard->done),
		.first_failed = judging->count,
		.share_bytes = output_bytes / 2 / (int64_t)judging->count,
		.spare_bytes = output_bytes / 2,
		.rejection = STAGE_SKIPPED,
	};
	scoreboard->abandoned = !scoreboard->done;
	return scoreboard->done ? 0 : fail_memory(err);
}

static bool follows_stop(const struct scoreboard *scoreboard, size_t index)
{
	return stage_failed(&scoreboard->rejection) ||
	       (scoreboard->judging->stop_on_failure && index > scoreboard->first_failed);
}

static int64_t time_left_us(const struct scoreboard *scoreboard, size_t index)
{
	if (scoreboard->abandoned || follows_stop(scoreboard, index))
		return 0;
	int64_t spent_us = scoreboard->spent_us +
			   (scoreboard->running ? now_us() - scoreboard->running_since_us : 0);
	return greatest(scoreboard->judging->total_ms * US_PER_MS - spent_us, 0);
}

bool scoreboard_take(struct scoreboard *scoreboard, size_t *index)
{
	pthread_mutex_lock(&scoreboard->lock);
	*index = scoreboard->next;
	bool taken = *index < scoreboard->judging->count && time_left_us(scoreboard, *index);
	scoreboard->next += taken;
	pthread_mutex_unlock(&scoreboard->lock);
	return taken;
}

size_t scoreboard_left(struct scoreboard *scoreboard)
{
	pthread_mutex_lock(&scoreboard->lock);
	size_t left = scoreboard->judging->count - scoreboard->next;
	pthread_mutex_unlock(&scoreboard->lock);
	return left;
}

int64_t scoreboard_time_left(struct scoreboard *scoreboard, size_t index)
{
	pthread_mutex_lock(&scoreboard->lock);
	int64_t left_us = time_left_us(scoreboard, index);
	pthread_mutex_unlock(&scoreboard->lock);
	return left_us;
}

void scoreboard_count_running(struct scoreboard *scoreboard, int change)
{
	pthread_mutex_lock(&scoreboard->lock);
	int64_t time_us = now_us();
	if (scoreboard->running)
		scoreboard->spent_us += time_us - scoreboard->running_since_us;
	scoreboard->running_since_us = time_us;
	scoreboard->running += change;
	pthread_mutex_unlock(&scoreboard->lock);
}

void scoreboard_excuse(struct scoreboard *scoreboard, int64_t us)
{
	pthread_mutex_lock(&scoreboard->lock);
	/* Tests that run side by side spend the time together. */
	scoreboard->spent_us -= us / greatest(scoreboard->running, 1);
	pthread_mutex_unlock(&scoreboard->lock);
}

/* A copy, as a buffer that is cut short keeps its memory. */
static void shorten(struct buffer *kept, int64_t size)
{
	if ((int64_t)kept->size <= size)
		return;
	struct buffer start = { 0 };
	buffer_append(&start, kept->data, (size_t)size);
	buffer_free(kept);
	*kept = start;
}

/* Each test has a share of its own, so that none is left with nothing by those before it. */
static void limit_output(struct scoreboard *scoreboard, struct output outputs[STREAM_COUNT])
{
	struct buffer *out = &outputs[STREAM_STDOUT].kept, *errors = &outputs[STREAM_STDERR].kept;
	int64_t allowed = scoreboard->share_bytes + scoreboard->spare_bytes;
	shorten(out, greatest(allowed / 2, allowed - (int64_t)errors->size));
	shorten(errors, allowed - (int64_t)out->size);
	int64_t kept = (int64_t)(out->size + errors->size);
	shorten(&outputs[STREAM_MERGED].kept, kept);
	scoreboard->spare_bytes -= greatest(kept - scoreboard->share_bytes, 0);
}

static void deliver(struct scoreboard *scoreboard, bool unfinished_too)
{
	const struct job_observer *observer = scoreboard->observer;
	while (!scoreboard->abandoned && scoreboard->delivered < scoreboard->judging->count &&
	       (unfinished_too || scoreboard->done[scoreboard->delivered])) {
		size_t index = scoreboard->delivered++;
		/* It may have finished, on another CPU, before the one that failed. */
		if (follows_stop(scoreboard, index))
			test_result_free(&scoreboard->results[index]);
		if (observer->test_finished)
			observer->test_finished(observer->stages.context, index,
						&scoreboard->results[index]);
	}
}

void scoreboard_enter(struct scoreboard *scoreboard, size_t index, struct test_result *result)
{
	pthread_mutex_lock(&scoreboard->lock);
	size_t count = scoreboard->judging->count;
	if (result->run.verdict > VERDICT_OK && index < scoreboard->first_failed) {
		if (scoreboard->first_failed < count)
			file_set_close(&scoreboard->results[scoreboard->first_failed].run.files);
		scoreboard->first_failed = index;
	} else if (index < count - 1) {
		file_set_close(&result->run.files);
	}
	limit_output(scoreboard, result->run.outputs);
	scoreboard->results[index] = *result;
	scoreboard->done[index] = true;
	deliver(scoreboard, false);
	pthread_mutex_unlock(&scoreboard->lock);
}

void scoreboard_reject(struct scoreboard *scoreboard, struct stage_result *check)
{
	pthread_mutex_lock(&scoreboard->lock);
	scoreboard->rejection = *check;
	*check = STAGE_SKIPPED;
	pthread_mutex_unlock(&scoreboard->lock);
}

void scoreboard_abandon(struct scoreboard *scoreboard, const struct error *err)
{
	pthread_mutex_lock(&scoreboard->lock);
	if (!scoreboard->abandoned)
		scoreboard->error = *err;
	scoreboard->abandoned = true;
	pthread_mutex_unlock(&scoreboard->lock);
}

void scoreboard_close(struct scoreboard *scoreboard)
{
	deliver(scoreboard, true);
	free(scoreboard->done);
	pthread_mutex_destroy(&scoreboard->lock);
}
