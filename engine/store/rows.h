/* The rows of jobs and their owners, for transactions. */
#pragma once

#include "engine/store/sql.h"
#include "engine/store/stored_job.h"
#include "lib/config/keys.h"

/* What row_read_job expects a query to start with. */
#define JOB_COLUMNS                                                                        \
	"number, id, state, priority, callback_url IS NOT NULL, created_ms, finished_ms, " \
	"language, outcome, request_bytes, result_bytes"
#define JOB_COLUMN_COUNT 11

/* The owner whose key's name and id are ?1 and ?2. */
#define OWNER_OF_KEY "(SELECT owner FROM owners WHERE identity = ?1 || ':' || ?2)"
#define SQL_KEY(key) SQL_TEXT((key)->name), SQL_TEXT((key)->id)

void row_read_job(sqlite3_stmt *row, struct stored_job *job);
/* Ends a job that has not ended, and puts its callback in the outbox. Without an `ending`, it is
 * cancelled. `job` is brought up to date. */
[[nodiscard]] int row_end_job(struct sql *sql, const struct stored_dialect *dialect,
			      struct stored_job *job, const struct job_ending *ending,
			      struct error *err);
/* The same, with an internal error that says `message`. */
[[nodiscard]] int row_fail_job(struct sql *sql, const struct stored_dialect *dialect,
			       struct stored_job *job, const char *message, struct error *err);
