#include "engine/store/claims.h"

#include <fcntl.h>
#include <sodium.h>

#include "engine/quota.h"
#include "engine/store/rows.h"
#include "lib/scope.h"
#include "lib/units.h"

#define LOCKS_FILE "store.workers"
/* A job runs three times at most. One that had hardly started is less likely to be what killed its
 * worker, but may be, so that counts for a third. */
#define STRIKES_FOR_A_RUN 3
#define STRIKES_FOR_A_CLAIM 1
#define MAX_STRIKES (3 * STRIKES_FOR_A_RUN)
#define LAST_ATTEMPT_STRIKES (MAX_STRIKES - STRIKES_FOR_A_RUN)
/* What a key has in the queue besides its running jobs, so that no CPU waits for a commit. */
#define AHEAD_FOR_EACH_CPU 4

int claimant_open(struct claimant *claimant, int store_dir, struct error *err)
{
	auto_close int locks = openat(store_dir, LOCKS_FILE, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	uint64_t random;
	randombytes_buf(&random, sizeof random);
	struct flock lock = { .l_type = F_WRLCK, .l_start = (off_t)(random >> 2) + 1, .l_len = 1 };
	if (locks < 0 || fcntl(locks, F_OFD_SETLK, &lock) < 0)
		return fail_errno(err, "lock " LOCKS_FILE " in the store's folder");
	*claimant = (struct claimant){ lock.l_start, take_fd(&locks) };
	return 0;
}

static bool has_died(const struct claimant *observer, int64_t worker)
{
	struct flock lock = { .l_type = F_WRLCK, .l_start = worker, .l_len = 1 };
	return worker != observer->number && fcntl(observer->locks, F_OFD_GETLK, &lock) == 0 &&
	       lock.l_type == F_UNLCK;
}

static int find_next(struct sql *sql, const struct claim_search *search, int64_t owner,
		     struct claim *claim, struct error *err)
{
	auto_rows sqlite3_stmt *row = sql_query(
		sql, err,
		"SELECT " JOB_COLUMNS ", dialect, strikes FROM jobs INDEXED BY jobs_unclaimed "
		"WHERE owner = ? AND state = 0 AND worker = 0 AND strikes < ? "
		"ORDER BY priority, strikes DESC, number LIMIT 1",
		SQL_INT(owner),
		SQL_INT(search->may_be_last_attempt ? INT64_MAX : LAST_ATTEMPT_STRIKES));
	int found = sql_next(row, err);
	if (found <= 0)
		return found;
	row_read_job(row, &claim->job);
	claim->dialect =
		stored_dialect_find(search->dialects, sql_text(row, JOB_COLUMN_COUNT), err);
	claim->is_last_attempt =
		sqlite3_column_int(row, JOB_COLUMN_COUNT + 1) >= LAST_ATTEMPT_STRIKES;
	return claim->dialect ? 1 : -1;
}

/* Jobs of low priority do not stand in the way of the others. */
static int is_turn_near(struct sql *sql, const struct claim_search *search, int64_t owner,
			const struct claim *claim, struct error *err)
{
	const struct engine *engine = search->engine;
	bool with_low = claim->job.is_low_priority;
	int64_t claimed = 0;
	if (sql_get(sql, &claimed, err,
		    "SELECT count(*) FROM jobs INDEXED BY jobs_claimed "
		    "WHERE owner = ? AND worker <> 0 AND priority <= ?",
		    SQL_INT(owner), SQL_INT(with_low)) < 0)
		return -1;
	int64_t cpus = search->count < search->crowded_at ? engine->settings->max_running : 1;
	int64_t ahead = AHEAD_FOR_EACH_CPU * cpus;
	return claimed < ahead ||
	       claimed - admission_count_stored(engine->admission, claim->key->name, with_low) <
		       ahead;
}

/* One worker takes no more than its part at a time, so that every launcher has work. */
static int claim_for_key(struct sql *sql, struct claim_search *search, int64_t owner,
			 const struct key *key, struct error *err)
{
	const struct settings *pool = search->engine->settings;
	int64_t part = greatest(AHEAD_FOR_EACH_CPU * pool->max_running / pool->processes, 1);
	for (;; part--) {
		struct claim claim = { .key = key };
		int status = find_next(sql, search, owner, &claim, err);
		if (status <= 0)
			return status;
		bool has_room = part > 0 && search->count < search->most;
		status = has_room ? is_turn_near(sql, search, owner, &claim, err) : 0;
		search->has_backlog |= status == 0;
		if (status <= 0)
			return status;
		if (sql_run(sql, err, "UPDATE jobs SET worker = ? WHERE number = ?",
			    SQL_INT(search->claimant->number), SQL_INT(claim.job.number)) < 0)
			return -1;
		search->may_be_last_attempt &= !claim.is_last_attempt;
		search->claims[search->count++] = claim;
	}
}

/* A result may be far larger than its request, so the bound on bytes must hold jobs back too. */
static bool may_run(const struct engine *engine, const struct key *key, int64_t ended_bytes)
{
	struct error ignored;
	return key && ended_bytes < key->settings.max_stored_mb * MIB &&
	       quota_check(engine->meter, key->name, &key->settings, &(int64_t){ 0 }, &ignored) ==
		       0;
}

int claims_take(struct sql *sql, struct claim_search *search, struct error *err)
{
	/* When this worker has little room, it goes to the keys that hold the fewest claims. */
	auto_rows sqlite3_stmt *owners = sql_query(
		sql, err,
		"SELECT owner, identity, ended_bytes FROM owners WHERE open_jobs > 0 ORDER BY "
		"(SELECT "
		"count(*) FROM jobs INDEXED BY jobs_claimed WHERE jobs.owner = owners.owner AND "
		"worker <> 0), random()");
	int more;
	while ((more = sql_next(owners, err)) > 0 && search->count < search->most) {
		const struct key *key = keys_find(search->keys, sql_text(owners, 1));
		if (may_run(search->engine, key, sqlite3_column_int64(owners, 2)) &&
		    claim_for_key(sql, search, sqlite3_column_int64(owners, 0), key, err) < 0)
			return -1;
	}
	search->has_backlog |= more > 0;
	return more < 0 ? -1 : 0;
}

int claim_is_held(struct sql *sql, const struct claimant *claimant, int64_t number,
		  struct error *err)
{
	return sql_get(sql, &number, err, "SELECT number FROM jobs WHERE number = ? AND worker = ?",
		       SQL_INT(number), SQL_INT(claimant->number));
}

int claim_mark_running(struct sql *sql, const struct claimant *claimant, int64_t number,
		       struct error *err)
{
	return sql_run(sql, err, "UPDATE jobs SET state = 1 WHERE number = ? AND worker = ?",
		       SQL_INT(number), SQL_INT(claimant->number));
}

static int put_back(struct sql *sql, int64_t number, int strikes, struct error *err)
{
	return sql_run(
		sql, err,
		"UPDATE jobs SET state = 0, worker = 0, strikes = strikes + ? WHERE number = ?",
		SQL_INT(strikes), SQL_INT(number));
}

int claim_finish(struct sql *sql, const struct claimant *claimant, const struct claim *claim,
		 const struct job_ending *ending, struct error *err)
{
	struct stored_job job = claim->job;
	int held = claim_is_held(sql, claimant, job.number, err);
	if (held <= 0)
		return held;
	if (ending->is_our_fault && !claim->is_last_attempt)
		return put_back(sql, job.number, STRIKES_FOR_A_RUN, err);
	return row_end_job(sql, claim->dialect, &job, ending, err) < 0 ? -1 : 1;
}

int claims_return(struct sql *sql, const struct claimant *claimant, struct error *err)
{
	return sql_run(sql, err,
		       "UPDATE jobs INDEXED BY jobs_claimed SET state = 0, worker = 0 "
		       "WHERE worker <> 0 AND worker = ?",
		       SQL_INT(claimant->number));
}

static int recover_job(struct sql *sql, sqlite3_stmt *row, const struct stored_dialects *dialects,
		       struct error *err)
{
	struct stored_job job;
	row_read_job(row, &job);
	int strikes = job.state == JOB_RUNNING ? STRIKES_FOR_A_RUN : STRIKES_FOR_A_CLAIM;
	if (sqlite3_column_int(row, JOB_COLUMN_COUNT + 1) < MAX_STRIKES - strikes)
		return put_back(sql, job.number, strikes, err);
	const struct stored_dialect *dialect =
		stored_dialect_find(dialects, sql_text(row, JOB_COLUMN_COUNT), err);
	return dialect ? row_fail_job(sql, dialect, &job,
				      "the worker died each time that it ran this job, so the job "
				      "is not run again",
				      err)
		       : -1;
}

int claims_recover(struct sql *sql, const struct claimant *claimant,
		   const struct stored_dialects *dialects, struct error *err)
{
	/* SQLite lets a query go on after its current row has changed. */
	auto_rows sqlite3_stmt *rows =
		sql_query(sql, err,
			  "SELECT " JOB_COLUMNS ", dialect, strikes, worker FROM "
			  "jobs INDEXED BY jobs_claimed WHERE worker <> 0");
	int more, count = 0;
	while ((more = sql_next(rows, err)) > 0) {
		if (!has_died(claimant, sqlite3_column_int64(rows, JOB_COLUMN_COUNT + 2)))
			continue;
		if (recover_job(sql, rows, dialects, err) < 0)
			return -1;
		count++;
	}
	return more < 0 ? -1 : count;
}
