/* Who has a CPU. docs/reference/operate/scheduling.md states the rules. These functions read and
 * write nothing but the table, and know no clock, so tests/unit/test_simulation.c can run them on a
 * made-up host. */
#pragma once

#include "engine/queue/queue.h"

/* A stage asks to start. */
void scheduler_enqueue(struct queue *queue, struct ticket *ticket, const struct demand *demand);
/* Charges a stage that has started for what it has used. If it has woken, it is paused. */
void scheduler_update(struct queue *queue, struct ticket *ticket, const struct usage *used);
/* `is_usual` if the program ended by itself, and so shows what the key's stages need. */
void scheduler_finish(struct queue *queue, struct ticket *ticket, int64_t cpu_us, bool is_usual);
/* Gives one stage a CPU, and returns it, or NULL if nothing is to change. It may pause another. */
struct ticket *scheduler_next(struct queue *queue, const struct capacity *capacity);
/* See ticket_rest. */
void scheduler_rest(struct ticket *ticket);
void scheduler_wake(struct queue *queue, struct ticket *ticket);
