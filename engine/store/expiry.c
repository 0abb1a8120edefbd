#include "engine/store/expiry.h"

#include "engine/store/rows.h"
#include "lib/units.h"

#define BATCH_ROWS 200
#define BATCH_BYTES (16 * MIB)
/* The sender gives up long before. This is for when none runs. */
#define CALLBACK_LIFE_MS (7 * MS_PER_DAY)
/* New jobs would use so many again soon. */
#define SPARE_PAGES 256
#define VACUUM "PRAGMA incremental_vacuum(1024)"

static int expire_job(struct sql *sql, sqlite3_stmt *row, const struct stored_dialects *dialects,
		      struct stored_job *job, struct error *err)
{
	if (job_has_ended(job))
		return sql_run(sql, err, "DELETE FROM jobs WHERE number = ?", SQL_INT(job->number));
	const struct stored_dialect *dialect =
		stored_dialect_find(dialects, sql_text(row, JOB_COLUMN_COUNT), err);
	return dialect ? row_fail_job(sql, dialect, job,
				      "the job was not run, as it waited for longer than "
				      "stored_wait_ms allows",
				      err)
		       : -1;
}

static int expire_jobs(struct sql *sql, const struct stored_dialects *dialects, int64_t now_ms,
		       struct error *err)
{
	/* A job that is claimed may wait in the queue for ever too. Its runner then drops it. */
	auto_rows sqlite3_stmt *rows =
		sql_query(sql, err,
			  "SELECT " JOB_COLUMNS ", dialect FROM jobs INDEXED BY jobs_expiry "
			  "WHERE expires_ms <= ? AND state <> 1",
			  SQL_INT(now_ms));
	int more;
	for (int64_t count = 0, bytes = 0;
	     (more = sql_next(rows, err)) > 0 && count < BATCH_ROWS && bytes < BATCH_BYTES;
	     count++) {
		struct stored_job job;
		row_read_job(rows, &job);
		bytes += job.request_bytes + job.result_bytes;
		if (expire_job(sql, rows, dialects, &job, err) < 0)
			return -1;
	}
	return more;
}

static int expire_callbacks(struct sql *sql, int64_t now_ms, struct error *err)
{
	int count = sql_run(sql, err,
			    "DELETE FROM outbox WHERE created_ms <= ? AND number IN "
			    "(SELECT number FROM outbox ORDER BY number LIMIT ?)",
			    SQL_INT(now_ms - CALLBACK_LIFE_MS), SQL_INT(BATCH_ROWS));
	return count < 0 ? -1 : count == BATCH_ROWS;
}

static int shrink_file(struct sql *sql, struct error *err)
{
	int64_t before = 0, after = 0;
	if (sql_get(sql, &before, err, "PRAGMA freelist_count") < 0)
		return -1;
	if (before <= SPARE_PAGES)
		return 0;
	if (sql_run(sql, err, VACUUM) < 0 || sql_get(sql, &after, err, "PRAGMA freelist_count") < 0)
		return -1;
	return after > SPARE_PAGES && after < before;
}

int expiry_sweep(struct sql *sql, const struct stored_dialects *dialects, int64_t now_ms,
		 struct error *err)
{
	int jobs = expire_jobs(sql, dialects, now_ms, err);
	int callbacks = jobs < 0 ? -1 : expire_callbacks(sql, now_ms, err);
	int pages = callbacks < 0 ? -1 : shrink_file(sql, err);
	return pages < 0 ? -1 : jobs || callbacks || pages;
}
