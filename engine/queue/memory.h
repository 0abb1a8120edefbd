/* The scheduler's rules for memory and boxes. docs/reference/operate/scheduling.md states them.
 * Like the scheduler, they read and write nothing but the table. */
#pragma once

#include "engine/queue/queue.h"

/* What the stages that have started hold. */
struct holdings {
	const struct capacity *capacity;
	int64_t boxes, reruns;
	int64_t most_boxes_wanted; /* so many stay free, or single boxes would starve a pair */
	int64_t session_bytes; /* with a floor for each */
	int64_t batch_bytes; /* what there is for stages that are no sessions */
	int64_t promised_bytes; /* to those that have started */
	int64_t parked_bytes; /* the part of that which frozen stages keep of their limits */
	int64_t overtaking_bytes; /* the part which went ahead of a larger stage */
	const struct ticket *held_for; /* the stage for which memory is set aside, or NULL */
};

/* Also fills in the `started`, `oldest` and bytes of each key's load, which the caller has reset.
 */
struct holdings memory_measure(struct queue *queue, const struct capacity *capacity);
/* Whether a waiting stage may start, or a paused one go on, but for a CPU. */
bool memory_admits(const struct queue *queue, const struct holdings *holdings,
		   const struct ticket *ticket);
/* Whether a CPU for `by` would also give it memory, ahead of the stage that waits for that. */
bool memory_is_overtaken(const struct queue *queue, const struct holdings *holdings,
			 const struct ticket *by);
/* Marks the sessions that have outgrown their budget. Call it after memory_measure. */
void memory_evict_sessions(struct queue *queue, const struct holdings *holdings);
