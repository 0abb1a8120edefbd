/* Which worker runs which stored job. A claim is the worker's number in the job's row, and holds
 * for as long as that worker has a lock, which its death releases. All but claimant_* are for
 * transactions. */
#pragma once

#include "engine/store/sql.h"
#include "engine/store/stored_job.h"
#include "lib/config/keys.h"

struct claimant {
	int64_t number;
	int locks;
};

[[nodiscard]] int claimant_open(struct claimant *claimant, int store_dir, struct error *err);

struct claim {
	struct stored_job job;
	const struct stored_dialect *dialect;
	const struct key *key;
	/* It fails if it comes to nothing again. A worker runs one such job at a time, so a job
	 * that kills its worker takes no other with it for good. */
	bool is_last_attempt;
};

/* Set all but the last two. */
struct claim_search {
	const struct claimant *claimant;
	const struct engine *engine;
	const struct key *keys;
	const struct stored_dialects *dialects;
	bool may_be_last_attempt;
	struct claim *claims; /* room for `most` */
	size_t most;
	/* Past this many, a key gets only a few ahead, so that the last room serves many keys. */
	size_t crowded_at;
	size_t count;
	bool has_backlog; /* some job waits only for the queue to move */
};

/* Claims the jobs whose turn is near: each key keeps a few in the pool's queue. Those of a key that
 * is gone, or over its quota or its bytes, stay where they are. */
[[nodiscard]] int claims_take(struct sql *sql, struct claim_search *search, struct error *err);

/* Each of these returns 0 and does nothing if the claim has lapsed, as the job was cancelled. */

[[nodiscard]] int claim_is_held(struct sql *sql, const struct claimant *claimant, int64_t number,
				struct error *err);
[[nodiscard]] int claim_mark_running(struct sql *sql, const struct claimant *claimant,
				     int64_t number, struct error *err);
/* Ends the job, or puts it back in the queue if the ending is our fault and it has attempts left.
 */
[[nodiscard]] int claim_finish(struct sql *sql, const struct claimant *claimant,
			       const struct claim *claim, const struct job_ending *ending,
			       struct error *err);

/* Puts all of a worker's jobs back, with no blame. */
[[nodiscard]] int claims_return(struct sql *sql, const struct claimant *claimant,
				struct error *err);
/* Puts back the jobs of workers that have died, or fails those that have no attempt left. Returns
 * how many there were. */
[[nodiscard]] int claims_recover(struct sql *sql, const struct claimant *claimant,
				 const struct stored_dialects *dialects, struct error *err);
