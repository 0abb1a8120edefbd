/* Tasks that each run stages, on as many CPUs as the queue has idle. */
#pragma once

#include "engine/engine.h"

struct tasks {
	size_t count;
	/* Called on any thread, with that thread's caller. */
	int (*run)(void *context, struct caller *caller, size_t index, struct error *err);
	void *context;
};

/* None starts once one has failed. The error is that of the earliest, so it does not vary. */
[[nodiscard]] int run_side_by_side(struct caller *caller, const struct tasks *tasks,
				   struct error *err);
