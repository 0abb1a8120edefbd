#include "cli/callbacks/schedule.h"

#include "lib/config/callback_hosts.h"
#include "lib/units.h"

#define FIRST_DELIVERIES 4 /* at once, until the receiver has answered */
#define FAILURES_OF_THE_DEAD 8 /* in a row */
#define REJECTIONS_A_RETRY 20

/* A key may take a fifth of what the others leave, so some is always left for the next. */
static bool is_within_share(size_t own, size_t used, size_t most)
{
	return 4 * own < most - used;
}

void schedule_note(struct schedule *schedule, const struct outbox_queue *id, int64_t due_ms,
		   int64_t now_ms)
{
	size_t own = 0;
	for (size_t i = 0; i < schedule->count; i++) {
		struct callback_queue *queue = &schedule->queues[i];
		if (queue->id.owner != id->owner)
			continue;
		own++;
		if (strcmp(queue->id.receiver, id->receiver) == 0) {
			queue->due_ms = least(queue->due_ms, due_ms);
			return;
		}
	}
	if (due_ms <= now_ms && is_within_share(own, schedule->count, SCHEDULE_MOST_QUEUES))
		schedule->queues[schedule->count++] =
			(struct callback_queue){ .id = *id, .due_ms = due_ms };
	else
		schedule->search_ms = least(schedule->search_ms, due_ms);
}

static bool may_take_extra(const struct schedule *schedule, int64_t owner)
{
	size_t own = 0, used = 0;
	for (size_t i = 0; i < schedule->count; i++) {
		const struct callback_queue *queue = &schedule->queues[i];
		size_t extras = queue->count ? queue->count - 1 : 0;
		used += extras;
		own += queue->id.owner == owner ? extras : 0;
	}
	return is_within_share(own, used, SCHEDULE_MOST_EXTRAS);
}

bool schedule_allows(const struct schedule *schedule, const struct callback_queue *queue,
		     int64_t now_ms)
{
	if (queue->due_ms > now_ms || queue->paused_until_ms > now_ms)
		return false;
	return !queue->count ||
	       (queue->failures < FAILURES_OF_THE_DEAD && queue->count < QUEUE_MOST_DELIVERIES &&
		queue->count < FIRST_DELIVERIES + queue->successes &&
		may_take_extra(schedule, queue->id.owner));
}

void schedule_tidy(struct schedule *schedule, int64_t now_ms)
{
	for (size_t i = schedule->count; i-- > 0;) {
		struct callback_queue *queue = &schedule->queues[i];
		if (queue->count || queue->due_ms <= now_ms)
			continue;
		schedule->search_ms = least(schedule->search_ms, queue->due_ms);
		*queue = schedule->queues[--schedule->count];
	}
}

int64_t schedule_retry_ms(const struct settings *settings, const struct delivery *delivery,
			  int64_t now_ms)
{
	const struct outbox_entry *entry = &delivery->entry;
	if (delivery->state == DELIVERY_ACCEPTED || delivery->state == DELIVERY_REVOKED ||
	    entry->created_ms <= now_ms - settings->callback_give_up_ms)
		return 0;
	int64_t wait_ms = settings->callback_retry_ms
			  << least(greatest(entry->tries, 0), CALLBACK_DOUBLINGS);
	/* Callbacks that failed together should not all come back together. */
	return now_ms + wait_ms + randombytes_uniform((uint32_t)(wait_ms / 8 + 1));
}

/* Without a pause, a receiver that fails at once would have us race through its whole queue. One
 * that answers at all may be rejecting only some callbacks, so its pause is short. */
void schedule_learn(const struct settings *settings, struct callback_queue *queue,
		    enum delivery_state ending, int64_t now_ms)
{
	bool has_failed = ending == DELIVERY_REJECTED || ending == DELIVERY_UNANSWERED;
	queue->successes = has_failed ? 0 : queue->successes + 1;
	queue->failures = has_failed ? queue->failures + 1 : 0;
	int64_t pause_ms = settings->callback_retry_ms;
	if (ending == DELIVERY_REJECTED)
		pause_ms /= REJECTIONS_A_RETRY;
	queue->paused_until_ms = queue->failures >= FAILURES_OF_THE_DEAD ? now_ms + pause_ms : 0;
}
