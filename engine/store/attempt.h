/* One attempt at a stored job that this worker has claimed: from the disk, through the queue, and
 * back to the disk. */
#pragma once

#include "engine/store/claims.h"
#include "engine/store/jobs.h"

struct attempt {
	struct engine *engine;
	struct job_scope scope;
	const struct claimant *claimant;
	struct claim claim;
	int cancelled; /* a socket whose peer is closed to end the attempt; or -1 */
	atomic_bool has_started; /* its first stage has had its turn */
};

/* Returns once the claim has ended. It waits for a store that cannot take the result yet. */
void attempt_run(struct attempt *attempt);
