/* Which callbacks may be tried now. Each key has a queue of its own for each receiver, so that none
 * waits behind another's. Only queues with something due are in memory; the rest are found again
 * in the store when their time comes. Times are milliseconds since 1970. */
#pragma once

#include "cli/callbacks/delivery.h"

#define SCHEDULE_MOST_QUEUES 512
/* Each queue may always have one delivery. These are shared out besides. */
#define SCHEDULE_MOST_EXTRAS 512
#define QUEUE_MOST_DELIVERIES 16

struct callback_queue {
	struct outbox_queue id;
	int64_t due_ms; /* no callback but those being tried is due before this */
	int64_t paused_until_ms;
	size_t successes, failures; /* in a row */
	size_t count;
	struct delivery *deliveries[QUEUE_MOST_DELIVERIES];
};

struct schedule {
	struct callback_queue queues[SCHEDULE_MOST_QUEUES];
	size_t count;
	int64_t search_ms; /* when a queue that is not in memory may have something due */
};

/* Notes that a queue has a callback that is due at `due_ms`. */
void schedule_note(struct schedule *schedule, const struct outbox_queue *id, int64_t due_ms,
		   int64_t now_ms);
/* Whether a queue may have something due, and has room to try it. */
bool schedule_allows(const struct schedule *schedule, const struct callback_queue *queue,
		     int64_t now_ms);
/* Forgets the queues that have nothing to do now. */
void schedule_tidy(struct schedule *schedule, int64_t now_ms);

/* When to try again after a delivery that has ended; 0 for never. */
int64_t schedule_retry_ms(const struct settings *settings, const struct delivery *delivery,
			  int64_t now_ms);
/* Speeds a queue up or slows it down, by how one of its deliveries has ended. */
void schedule_learn(const struct settings *settings, struct callback_queue *queue,
		    enum delivery_state ending, int64_t now_ms);
