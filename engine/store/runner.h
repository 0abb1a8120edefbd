/* A worker's part in running stored jobs. One thread claims them as their turn nears, and starts a
 * thread for each. It also takes back the jobs of workers that died, lets jobs expire, and saves
 * the keys' usage. */
#pragma once

#include "engine/store/claims.h"
#include "engine/store/signals.h"
#include "engine/store/store.h"

/* Set the first five, and zero the rest. It must not move, and lasts as long as the process. */
struct stored_runner {
	struct engine *engine;
	struct store *store;
	struct job_signals *signals;
	struct reloading *keys; /* its values' data is a struct key_list */
	const struct stored_dialects *dialects;

	atomic_int run_count;
	atomic_int needed_by; /* requests for which it goes on while the pool drains */

	/* The rest is its thread's. */
	struct claimant claimant;
	struct stored_run *runs;
	uint32_t cancellations_seen;
	int64_t marked_us, swept_us, saved_us;
	bool is_unwell;
	pthread_mutex_t round; /* held while it writes, and for good once it has stopped */
};

[[nodiscard]] int stored_runner_start(struct stored_runner *runner, struct error *err);
/* For a worker that is about to exit: it hands back the jobs that it has not finished. */
void stored_runner_stop(struct stored_runner *runner);
