/* Statements on one connection to SQLite, which one thread uses at a time.
 * Ownership: a statement is prepared once for each address of its text, so that must be a constant.
 * Values are bound without a copy, and what a row gives lasts until the next step. */
#pragma once

#include <sqlite3.h>
#include <stdint.h>

#include "lib/arena.h"
#include "lib/buffer.h"
#include "lib/error.h"

#define SQL_MAX_STATEMENTS 64

struct sql {
	sqlite3 *db;
	struct {
		const char *text;
		sqlite3_stmt *prepared;
	} statements[SQL_MAX_STATEMENTS];
};

/* Values are bound to ?1, ?2 and so on. A NULL text is SQL's NULL. */
struct sql_value {
	int type; /* 0 ends a list */
	int64_t integer;
	struct bytes bytes;
};
#define SQL_INT(number) { SQLITE_INTEGER, .integer = (number) }
#define SQL_TEXT(text) { SQLITE_TEXT, .bytes = { (text), 0 } }
#define SQL_BLOB(content) { SQLITE_BLOB, .bytes = (content) }
#define SQL_VALUES(...) ((const struct sql_value[]){ __VA_ARGS__ __VA_OPT__(, ){ 0 } })

/* Opens the file `name` in the folder `dir`, whose path this process may be unable to follow. Call
 * sql_close even if this fails. */
[[nodiscard]] int sql_open(struct sql *sql, int dir, const char *name, int flags,
			   struct error *err);
void sql_close(struct sql *sql);

/* A full disk is ERROR_NO_SPACE in all of these. */

/* Runs statements that have no values, and keeps none of them. */
[[nodiscard]] int sql_script(struct sql *sql, const char *text, struct error *err);
/* Ends the transaction, if a failure has not done so. */
void sql_roll_back(struct sql *sql);
/* Runs a statement to its end. Returns the number of rows that it changed. */
#define sql_run(sql, err, text, ...) sql_run_values(sql, err, text, SQL_VALUES(__VA_ARGS__))
[[nodiscard]] int sql_run_values(struct sql *sql, struct error *err, const char *text,
				 const struct sql_value *values);
/* Starts a query, which `auto_rows` ends. Returns NULL on failure, which sql_next passes on. */
#define sql_query(sql, err, text, ...) sql_query_values(sql, err, text, SQL_VALUES(__VA_ARGS__))
sqlite3_stmt *sql_query_values(struct sql *sql, struct error *err, const char *text,
			       const struct sql_value *values);
/* Returns 1 with a row, or 0 at the end. */
[[nodiscard]] int sql_next(sqlite3_stmt *rows, struct error *err);
void sql_end_rows(sqlite3_stmt **rows);
#define auto_rows __attribute__((cleanup(sql_end_rows)))
/* Sets `out` to the first column of a query's first row, and returns 1; or 0 if there is no row. */
#define sql_get(sql, out, err, text, ...) \
	sql_get_values(sql, out, err, text, SQL_VALUES(__VA_ARGS__))
[[nodiscard]] int sql_get_values(struct sql *sql, int64_t *out, struct error *err, const char *text,
				 const struct sql_value *values);

/* A column as text; "" for NULL. */
const char *sql_text(sqlite3_stmt *row, int column);
/* Appends the column `content` of a row, which SQLite does not then hold in memory itself. */
[[nodiscard]] int sql_read_content(struct sql *sql, const char *table, int64_t rowid,
				   struct buffer *out, struct error *err);
/* Fills in that column, which was made with zeroblob(). */
[[nodiscard]] int sql_write_content(struct sql *sql, const char *table, int64_t rowid,
				    struct bytes content, struct error *err);
