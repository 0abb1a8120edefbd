#include "engine/store/jobs.h"

#include <inttypes.h>

#include "engine/store/rows.h"
#include "lib/units.h"

struct submission {
	const struct job_scope *scope;
	struct new_job *jobs;
	size_t count;
	struct stored_job *stored; /* one for each, as `jobs` must stay the same until the commit */
};

static int fail_not_found(struct error *err)
{
	return fail_as(err, ERROR_NOT_FOUND, "this key has no such job; it may have expired");
}

static int find_repeat(struct sql *sql, const struct job_scope *scope, const struct new_job *job,
		       struct stored_job *first, struct error *err)
{
	if (!job->idempotency_key)
		return 0;
	struct bytes digest = { (const char *)job->digest, sizeof job->digest };
	auto_rows sqlite3_stmt *row = sql_query(
		sql, err,
		"SELECT " JOB_COLUMNS ", digest = ?5 FROM jobs WHERE owner = " OWNER_OF_KEY
		" AND dialect = ?3 AND idempotency_key = ?4",
		SQL_KEY(scope->key), SQL_TEXT(scope->dialect->name), SQL_TEXT(job->idempotency_key),
		SQL_BLOB(digest));
	int found = sql_next(row, err);
	if (found <= 0)
		return found;
	if (!sqlite3_column_int(row, JOB_COLUMN_COUNT))
		return fail_as(err, ERROR_CONFLICT,
			       "this Idempotency-Key was used for a job with another body");
	row_read_job(row, first);
	return 1;
}

static int insert_job(struct sql *sql, const struct job_scope *scope, const struct new_job *new,
		      struct stored_job *job, struct error *err)
{
	const struct settings *settings = &scope->key->settings;
	struct bytes digest = { new->idempotency_key ? (const char *)new->digest : NULL,
				sizeof new->digest };
	*job = new->job;
	job->has_callback = new->callback_url != NULL;
	job->created_ms = epoch_ms();
	job->request_bytes = (int64_t)new->request.size;
	if (sql_run(sql, err,
		    "INSERT INTO jobs (owner, dialect, id, priority, created_ms, life_ms, "
		    "expires_ms, "
		    "language, request_bytes, callback_url, idempotency_key, digest) "
		    "VALUES (" OWNER_OF_KEY
		    ", ?3, ?4, ?5, ?6, ?7, ?6 + ?8, ?9, ?10, ?11, ?12, ?13)",
		    SQL_KEY(scope->key), SQL_TEXT(scope->dialect->name), SQL_TEXT(job->id),
		    SQL_INT(job->is_low_priority), SQL_INT(job->created_ms),
		    SQL_INT(settings->stored_life_ms), SQL_INT(settings->stored_wait_ms),
		    SQL_TEXT(job->language), SQL_INT(job->request_bytes),
		    SQL_TEXT(new->callback_url), SQL_TEXT(new->idempotency_key),
		    SQL_BLOB(digest)) < 0)
		return -1;
	job->number = sqlite3_last_insert_rowid(sql->db);
	if (sql_run(sql, err, "INSERT INTO requests VALUES (?, zeroblob(?))", SQL_INT(job->number),
		    SQL_INT(job->request_bytes)) < 0)
		return -1;
	return sql_write_content(sql, "requests", job->number, new->request, err);
}

static int check_bounds(struct sql *sql, const struct key *key, const struct new_job *job,
			struct error *err)
{
	const struct settings *settings = &key->settings;
	auto_rows sqlite3_stmt *row = sql_query(
		sql, err,
		"SELECT jobs, open_bytes + ended_bytes FROM owners WHERE owner = " OWNER_OF_KEY,
		SQL_KEY(key));
	if (sql_next(row, err) < 0)
		return -1;
	if (sqlite3_column_int64(row, 0) >= settings->max_stored_jobs)
		return fail_as(err, ERROR_QUOTA,
			       "this key may have %" PRId64
			       " stored jobs (max_stored_jobs); delete "
			       "some that have ended, or wait until they expire",
			       settings->max_stored_jobs);
	if (sqlite3_column_int64(row, 1) >
	    settings->max_stored_mb * MIB - (int64_t)job->request.size)
		return fail_as(err, ERROR_QUOTA,
			       "this key's stored jobs may take %" PRId64 " MiB (max_stored_mb); "
			       "delete some that have ended, or wait until they expire",
			       settings->max_stored_mb);
	return 0;
}

static int submit(struct sql *sql, void *context, struct error *err)
{
	const struct submission *submission = context;
	const struct job_scope *scope = submission->scope;
	if (sql_run(sql, err, "INSERT OR IGNORE INTO owners (identity) VALUES (?1 || ':' || ?2)",
		    SQL_KEY(scope->key)) < 0)
		return -1;
	for (size_t i = 0; i < submission->count; i++) {
		const struct new_job *job = &submission->jobs[i];
		int repeated = find_repeat(sql, scope, job, &submission->stored[i], err);
		if (repeated < 0 ||
		    (!repeated && (check_bounds(sql, scope->key, job, err) < 0 ||
				   insert_job(sql, scope, job, &submission->stored[i], err) < 0)))
			return -1;
	}
	return 0;
}

int jobs_submit(const struct job_scope *scope, struct new_job *jobs, size_t count,
		struct error *err)
{
	auto_arena struct arena arena = { 0 };
	struct submission submission = { scope, jobs, count,
					 arena_array(&arena, count, sizeof(struct stored_job)) };
	if (!submission.stored)
		return fail_memory(err);
	if (store_write(scope->store, WRITE_ADMIT, submit, &submission, err) < 0)
		return -1;
	for (size_t i = 0; i < count; i++)
		jobs[i].job = submission.stored[i];
	signal_one(&scope->signals->work);
	return 0;
}

static int read_repeat(struct sql *sql, void *context, struct error *err)
{
	const struct submission *submission = context;
	return find_repeat(sql, submission->scope, submission->jobs, &submission->jobs->job, err);
}

int jobs_find_repeat(const struct job_scope *scope, struct new_job *job, struct error *err)
{
	if (!job->idempotency_key)
		return 0;
	return store_read(scope->store, read_repeat, &(struct submission){ scope, job, .count = 1 },
			  err);
}

struct lookup_by_id {
	const struct job_scope *scope;
	const char *id;
	struct stored_job *job;
};

static int find_job(struct sql *sql, void *context, struct error *err)
{
	const struct lookup_by_id *lookup = context;
	auto_rows sqlite3_stmt *row =
		sql_query(sql, err,
			  "SELECT " JOB_COLUMNS " FROM jobs WHERE id = ?4 AND owner = " OWNER_OF_KEY
			  " AND dialect = ?3",
			  SQL_KEY(lookup->scope->key), SQL_TEXT(lookup->scope->dialect->name),
			  SQL_TEXT(lookup->id));
	int found = sql_next(row, err);
	if (found <= 0)
		return found < 0 ? -1 : fail_not_found(err);
	row_read_job(row, lookup->job);
	return 0;
}

int jobs_find(const struct job_scope *scope, const char *id, struct stored_job *job,
	      struct error *err)
{
	return store_read(scope->store, find_job, &(struct lookup_by_id){ scope, id, job }, err);
}

struct part_reading {
	int64_t number;
	enum job_part part;
	struct buffer *out;
};

static int read_part(struct sql *sql, void *context, struct error *err)
{
	const struct part_reading *reading = context;
	bool is_result = reading->part == JOB_RESULT;
	int64_t number;
	int found = sql_get(sql, &number, err,
			    is_result ? "SELECT number FROM results WHERE number = ?"
				      : "SELECT number FROM requests WHERE number = ?",
			    SQL_INT(reading->number));
	if (found <= 0)
		return found < 0 ? -1 : fail_not_found(err);
	return sql_read_content(sql, is_result ? "results" : "requests", number, reading->out, err);
}

int jobs_read(const struct job_scope *scope, const struct stored_job *job, enum job_part part,
	      struct buffer *out, struct error *err)
{
	if (!(part == JOB_RESULT ? job->result_bytes : job->request_bytes))
		return 0;
	return store_read(scope->store, read_part, &(struct part_reading){ job->number, part, out },
			  err);
}

static int delete_job(struct sql *sql, void *context, struct error *err)
{
	const struct lookup_by_id *lookup = context;
	if (find_job(sql, context, err) < 0)
		return -1;
	if (!job_has_ended(lookup->job))
		return row_end_job(sql, lookup->scope->dialect, lookup->job, NULL, err);
	return sql_run(sql, err, "DELETE FROM jobs WHERE number = ?", SQL_INT(lookup->job->number));
}

int jobs_delete(const struct job_scope *scope, const char *id, struct stored_job *job,
		struct error *err)
{
	int forgotten = store_write(scope->store, WRITE_DURABLE, delete_job,
				    &(struct lookup_by_id){ scope, id, job }, err);
	if (forgotten != 0)
		return forgotten;
	scope->signals->cancellations++;
	signal_all(&scope->signals->work);
	signal_all(signal_of_job(scope->signals, job->number));
	return 0;
}
