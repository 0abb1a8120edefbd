#include "engine/store/outbox.h"

#include "lib/scope.h"

#define NEW_ROWS_A_STEP 1000
#define QUEUES_A_STEP 256

#define copy_text(array, row, column) snprintf(array, sizeof(array), "%s", sql_text(row, column))

/* The row starts with the receiver, the owner and the time. */
static struct outbox_queue visit_row(const struct outbox_search *search, sqlite3_stmt *row)
{
	struct outbox_queue queue = { .owner = sqlite3_column_int64(row, 1) };
	copy_text(queue.receiver, row, 0);
	search->visit(search->context, &queue, sqlite3_column_int64(row, 2));
	return queue;
}

/* There is one writer at a time and no number is used twice, so rows appear in their order. */
static int find_new(struct sql *sql, void *context, struct error *err)
{
	struct outbox_search *search = context;
	if (!search->has_begun &&
	    sql_get(sql, &search->last_number, err, "SELECT max(number) FROM outbox") < 0)
		return -1;
	search->has_begun = true;
	auto_rows sqlite3_stmt *rows = sql_query(sql, err,
						 "SELECT receiver, owner, due_ms, number FROM "
						 "outbox WHERE number > ?1 ORDER BY number",
						 SQL_INT(search->last_number));
	int found = 1;
	for (int i = 0; i < NEW_ROWS_A_STEP && (found = sql_next(rows, err)) > 0; i++) {
		visit_row(search, rows);
		search->last_number = sqlite3_column_int64(rows, 3);
	}
	return found;
}

int outbox_find_new(struct store *store, struct outbox_search *search, struct error *err)
{
	return store_read(store, find_new, search, err);
}

static int find_next_queue(struct sql *sql, struct outbox_search *search, struct error *err)
{
	/* Asked for "greater than" a pair, SQLite would walk through all the rows that equal it. */
	const struct outbox_queue last = search->last_queue;
	auto_rows sqlite3_stmt *row = sql_query(sql, err,
						"SELECT receiver, owner, due_ms FROM outbox "
						"WHERE (receiver, owner) >= (?1, ?2) "
						"ORDER BY receiver, owner, due_ms LIMIT 1",
						SQL_TEXT(last.receiver), SQL_INT(last.owner + 1));
	int found = sql_next(row, err);
	if (found >= 0)
		search->last_queue = found ? visit_row(search, row) : (struct outbox_queue){ 0 };
	return found;
}

static int find_all(struct sql *sql, void *context, struct error *err)
{
	int found = 1;
	for (int i = 0; i < QUEUES_A_STEP && found > 0; i++)
		found = find_next_queue(sql, context, err);
	return found;
}

int outbox_find_all(struct store *store, struct outbox_search *search, struct error *err)
{
	return store_read(store, find_all, search, err);
}

struct next {
	const struct outbox_queue *queue;
	const int64_t *taken;
	size_t count;
	struct outbox_entry *entry;
};

static bool is_taken(const struct next *next, int64_t number)
{
	for (size_t i = 0; i < next->count; i++)
		if (next->taken[i] == number)
			return true;
	return false;
}

static int read_entry(struct sql *sql, struct outbox_entry *entry, struct error *err)
{
	auto_rows sqlite3_stmt *row = sql_query(
		sql, err,
		"SELECT created_ms, due_ms, tries, length(content), identity, job_id, method, url "
		"FROM outbox LEFT JOIN owners USING (owner) LEFT JOIN callback_bodies USING "
		"(number) "
		"WHERE number = ?1",
		SQL_INT(entry->number));
	int found = sql_next(row, err);
	if (found <= 0)
		return found;
	entry->created_ms = sqlite3_column_int64(row, 0);
	entry->due_ms = sqlite3_column_int64(row, 1);
	entry->tries = sqlite3_column_int64(row, 2);
	entry->body_bytes = sqlite3_column_int64(row, 3);
	copy_text(entry->identity, row, 4);
	copy_text(entry->job_id, row, 5);
	copy_text(entry->method, row, 6);
	copy_text(entry->url, row, 7);
	return 1;
}

static int read_next(struct sql *sql, void *context, struct error *err)
{
	const struct next *next = context;
	auto_rows sqlite3_stmt *rows =
		sql_query(sql, err,
			  "SELECT number FROM outbox WHERE receiver = ?1 AND owner = ?2 ORDER BY "
			  "due_ms, number",
			  SQL_TEXT(next->queue->receiver), SQL_INT(next->queue->owner));
	int found;
	while ((found = sql_next(rows, err)) > 0) {
		next->entry->number = sqlite3_column_int64(rows, 0);
		if (!is_taken(next, next->entry->number))
			return read_entry(sql, next->entry, err);
	}
	return found;
}

int outbox_next(struct store *store, const struct outbox_queue *queue, const int64_t *taken,
		size_t count, struct outbox_entry *entry, struct error *err)
{
	return store_read(store, read_next, &(struct next){ queue, taken, count, entry }, err);
}

struct piece {
	int64_t number, offset, size;
	char *room;
};

static int read_piece(struct sql *sql, void *context, struct error *err)
{
	const struct piece *piece = context;
	sqlite3_blob *blob = NULL;
	int code = sqlite3_blob_open(sql->db, "main", "callback_bodies", "content", piece->number,
				     false, &blob);
	if (code == SQLITE_OK)
		code = sqlite3_blob_read(blob, piece->room, (int)piece->size, (int)piece->offset);
	sqlite3_blob_close(blob);
	return code == SQLITE_OK ? 0 : fail(err, "a callback's body: %s", sqlite3_errstr(code));
}

int outbox_read_body(struct store *store, int64_t number, int64_t offset, int64_t size,
		     struct buffer *out, struct error *err)
{
	struct piece piece = { number, offset, size, buffer_reserve(out, (size_t)size) };
	if (!piece.room)
		return fail_memory(err);
	if (store_read(store, read_piece, &piece, err) < 0)
		return -1;
	buffer_commit(out, (size_t)size);
	return 0;
}

struct outcomes {
	const struct outbox_outcome *items;
	size_t count;
};

static int record_one(struct sql *sql, const struct outbox_outcome *outcome, struct error *err)
{
	if (!outcome->retry_ms)
		return sql_run(sql, err, "DELETE FROM outbox WHERE number = ?1",
			       SQL_INT(outcome->number));
	return sql_run(sql, err,
		       "UPDATE outbox SET due_ms = ?2, tries = tries + 1 WHERE number = ?1",
		       SQL_INT(outcome->number), SQL_INT(outcome->retry_ms));
}

static int record(struct sql *sql, void *context, struct error *err)
{
	const struct outcomes *outcomes = context;
	for (size_t i = 0; i < outcomes->count; i++)
		if (record_one(sql, &outcomes->items[i], err) < 0)
			return -1;
	return 0;
}

int outbox_record(struct store *store, const struct outbox_outcome *outcomes, size_t count,
		  struct error *err)
{
	return store_write(store, WRITE_LAZY, record, &(struct outcomes){ outcomes, count }, err);
}
