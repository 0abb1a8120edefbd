/* Heavy work that a thread does itself, such as unpacking. Like a stage, it waits for its turn in
 * the queue, and its CPU time counts against the key's share and quota. */
#pragma once

#include "engine/engine.h"

struct work {
	struct caller *caller; /* NULL unless it has a turn */
	int64_t began_cpu_us;
};

/* No stage of the caller's may run until work_end, which is harmless after a failure. */
[[nodiscard]] int work_begin(struct work *work, struct caller *caller, struct error *err);
/* It cannot be frozen, so call this often: now and then, it lets others go first. */
[[nodiscard]] int work_yield(struct work *work, struct error *err);
void work_end(struct work *work);
#define auto_work __attribute__((cleanup(work_end)))
