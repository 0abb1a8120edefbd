#include "engine/store/rows.h"

#include <stdio.h>

#include "lib/config/callback_hosts.h"
#include "lib/units.h"

void row_read_job(sqlite3_stmt *row, struct stored_job *job)
{
	int64_t state = sqlite3_column_int64(row, 2);
	*job = (struct stored_job){
		.number = sqlite3_column_int64(row, 0) & INT64_MAX,
		.state = state >= 0 && state < JOB_STATE_COUNT ? state : JOB_CANCELLED,
		.is_low_priority = sqlite3_column_int(row, 3),
		.has_callback = sqlite3_column_int(row, 4),
		.created_ms = sqlite3_column_int64(row, 5),
		.finished_ms = sqlite3_column_int64(row, 6),
		.request_bytes = sqlite3_column_int64(row, 9),
		.result_bytes = sqlite3_column_int64(row, 10),
	};
	snprintf(job->id, sizeof job->id, "%s", sql_text(row, 1));
	snprintf(job->language, sizeof job->language, "%s", sql_text(row, 7));
	snprintf(job->outcome, sizeof job->outcome, "%s", sql_text(row, 8));
}

static int find_receiver(struct sql *sql, int64_t number, struct buffer *receiver,
			 struct error *err)
{
	auto_rows sqlite3_stmt *row = sql_query(
		sql, err, "SELECT callback_url FROM jobs WHERE number = ?", SQL_INT(number));
	if (sql_next(row, err) < 0)
		return -1;
	callback_receiver(sql_text(row, 0), receiver);
	return receiver->failed ? fail_memory(err) : 0;
}

static int add_callback(struct sql *sql, const struct stored_dialect *dialect,
			const struct stored_job *job, struct bytes result, struct error *err)
{
	auto_buffer struct buffer receiver = { 0 }, body = { 0 };
	if (find_receiver(sql, job->number, &receiver, err) < 0 ||
	    dialect->announce(job, result, &body, err) < 0)
		return -1;
	if (body.failed)
		return fail_memory(err);
	if (sql_run(sql, err,
		    "INSERT INTO outbox (owner, job_id, method, url, receiver, created_ms, due_ms, "
		    "bytes) SELECT owner, id, ?2, callback_url, ?3, finished_ms, finished_ms, "
		    "?4 + length(callback_url) FROM jobs WHERE number = ?1",
		    SQL_INT(job->number), SQL_TEXT(dialect->callback_method),
		    SQL_TEXT(buffer_text(&receiver)), SQL_INT((int64_t)body.size)) < 0)
		return -1;
	int64_t number = sqlite3_last_insert_rowid(sql->db);
	if (sql_run(sql, err, "INSERT INTO callback_bodies VALUES (?, zeroblob(?))",
		    SQL_INT(number), SQL_INT((int64_t)body.size)) < 0)
		return -1;
	return sql_write_content(sql, "callback_bodies", number, buffer_bytes(&body), err);
}

int row_end_job(struct sql *sql, const struct stored_dialect *dialect, struct stored_job *job,
		const struct job_ending *ending, struct error *err)
{
	struct bytes result = ending ? buffer_bytes(&ending->result) : text_bytes("");
	job->state = ending ? JOB_DONE : JOB_CANCELLED;
	job->finished_ms = greatest(epoch_ms(), job->created_ms);
	job->request_bytes = dialect->keeps_request ? job->request_bytes : 0;
	job->result_bytes = (int64_t)result.size;
	snprintf(job->outcome, sizeof job->outcome, "%s", ending ? ending->outcome : "");
	if (sql_run(sql, err,
		    "UPDATE jobs SET state = ?2, worker = 0, finished_ms = ?3, expires_ms = ?3 + "
		    "life_ms, outcome = ?4, request_bytes = ?5, result_bytes = ?6 WHERE number = "
		    "?1",
		    SQL_INT(job->number), SQL_INT(job->state), SQL_INT(job->finished_ms),
		    SQL_TEXT(job->outcome), SQL_INT(job->request_bytes),
		    SQL_INT(job->result_bytes)) < 0)
		return -1;
	if (ending && (sql_run(sql, err, "INSERT INTO results VALUES (?, zeroblob(?))",
			       SQL_INT(job->number), SQL_INT(job->result_bytes)) < 0 ||
		       sql_write_content(sql, "results", job->number, result, err) < 0))
		return -1;
	return job->has_callback ? add_callback(sql, dialect, job, result, err) : 0;
}

int row_fail_job(struct sql *sql, const struct stored_dialect *dialect, struct stored_job *job,
		 const char *message, struct error *err)
{
	struct job_ending ending = { 0 };
	int status = dialect->give_up(job, message, &ending, err) < 0
			     ? -1
			     : row_end_job(sql, dialect, job, &ending, err);
	buffer_free(&ending.result);
	return status;
}
