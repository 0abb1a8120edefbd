#include "engine/store/store.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "engine/store/reserve.h"
#include "engine/store/schema.h"
#include "lib/scope.h"
#include "lib/units.h"

#define READERS 4
/* Our own writers take turns by a lock of their own, so this is for other programs. */
#define BUSY_TIMEOUT_MS 5000
#define LONG_JOURNAL_BYTES (32 * MIB)
#define READERS_PATIENCE_US US_PER_S

struct write {
	enum write_kind kind;
	store_transaction *run;
	void *context;
	struct error *err;
	int status;
	bool is_done;
	pthread_cond_t woken; /* it is done, or is the first in the line */
	struct write *next;
};

struct store {
	int dir;
	pthread_mutex_t scanning;
	pthread_mutex_t lock; /* over the rest, but for the connections themselves */
	pthread_cond_t reader_freed;
	struct sql readers[READERS], writer;
	bool is_reading[READERS];
	struct write *first, *last; /* the first one's thread has the writer */
};

struct store *store_open(int dir, struct error *err)
{
	struct store *store = malloc(sizeof *store);
	if (store)
		*store = (struct store){ .dir = dir,
					 .scanning = PTHREAD_MUTEX_INITIALIZER,
					 .lock = PTHREAD_MUTEX_INITIALIZER,
					 .reader_freed = PTHREAD_COND_INITIALIZER };
	else
		error_set_errno(err, "open the store");
	return store;
}

void store_close(struct store *store)
{
	if (!store)
		return;
	for (size_t i = 0; i < READERS; i++)
		sql_close(&store->readers[i]);
	sql_close(&store->writer);
	free(store);
}

int store_folder(const struct store *store)
{
	return store->dir;
}

/* Returns a descriptor that holds the turn to write, among all processes. SQLite's own lock would
 * have them sleep and try again. */
static int take_turn(const struct store *store, struct error *err)
{
	auto_close int turn = openat(store->dir, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (turn < 0 || TEMP_FAILURE_RETRY(flock(turn, LOCK_EX)) < 0)
		return fail_errno(err, "lock its folder");
	return take_fd(&turn);
}

static int open_file(const struct store *store, struct sql *sql, struct error *err)
{
	if (store->dir < 0)
		return fail_as(err, ERROR_UNAVAILABLE,
			       "its folder cannot be used; the pool's log says why");
	/* Changing a file's journal fails at once if another process looks at it meanwhile. */
	bool has_journal = faccessat(store->dir, STORE_FILE "-wal", F_OK, 0) == 0;
	auto_close int turn = has_journal ? -1 : take_turn(store, err);
	if (!has_journal && turn < 0)
		return -1;
	if (sql_open(sql, store->dir, STORE_FILE, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, err) <
	    0)
		return -1;
	sqlite3_busy_timeout(sql->db, BUSY_TIMEOUT_MS);
	int is_current = schema_is_current(sql, &store_schema, err);
	if (is_current < 0 || (!is_current && schema_migrate(sql, &store_schema, err) < 0))
		return -1;
	/* A copy that was put back may have another kind of journal. */
	return sql_script(sql,
			  "PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 8388608;"
			  "PRAGMA cache_size = -1024; PRAGMA temp_store = MEMORY;"
			  "PRAGMA secure_delete = FAST; PRAGMA trusted_schema = OFF",
			  err);
}

static int ensure_open(const struct store *store, struct sql *sql, struct error *err)
{
	for (int tries = 0; !sql->db; tries++) {
		if (open_file(store, sql, err) == 0)
			break;
		sql_close(sql);
		reserve_explain(store->dir, err);
		if (tries || err->kind != ERROR_NO_SPACE)
			return fail_context(err, "open the store");
		reserve_release(store->dir);
	}
	return 0;
}

static bool is_stores_fault(const struct error *err)
{
	return err->kind == ERROR_SYSTEM || err->kind == ERROR_UNAVAILABLE ||
	       err->kind == ERROR_NO_SPACE;
}

static size_t take_reader(struct store *store)
{
	pthread_mutex_lock(&store->lock);
	size_t i = 0;
	while (store->is_reading[i])
		if (!(i = (i + 1) % READERS))
			pthread_cond_wait(&store->reader_freed, &store->lock);
	store->is_reading[i] = true;
	pthread_mutex_unlock(&store->lock);
	return i;
}

static int read_in_transaction(struct sql *sql, store_transaction *read, void *context,
			       struct error *err)
{
	int status = sql_run(sql, err, "BEGIN") < 0 ? -1 : read(sql, context, err);
	if (status >= 0 && sql_run(sql, err, "COMMIT") >= 0)
		return status;
	sql_roll_back(sql);
	return is_stores_fault(err) ? fail_context(err, "read the store") : -1;
}

int store_read(struct store *store, store_transaction *read, void *context, struct error *err)
{
	size_t i = take_reader(store);
	int status = ensure_open(store, &store->readers[i], err) < 0
			     ? -1
			     : read_in_transaction(&store->readers[i], read, context, err);
	pthread_mutex_lock(&store->lock);
	store->is_reading[i] = false;
	pthread_cond_signal(&store->reader_freed);
	pthread_mutex_unlock(&store->lock);
	return status;
}

int store_scan(struct store *store, store_transaction *read, void *context, struct error *err)
{
	pthread_mutex_lock(&store->scanning);
	int status = store_read(store, read, context, err);
	pthread_mutex_unlock(&store->scanning);
	return status;
}

/* A write that is refused is undone alone. Only a fault of the store fails this. */
static int run_in_savepoint(struct sql *sql, struct write *write, struct error *err)
{
	if (sql_run(sql, err, "SAVEPOINT one") < 0)
		return -1;
	write->status = write->run(sql, write->context, write->err);
	if (write->status < 0 && is_stores_fault(write->err)) {
		*err = *write->err;
		return -1;
	}
	if (write->status < 0 && sql_run(sql, err, "ROLLBACK TO one") < 0)
		return -1;
	return sql_run(sql, err, "RELEASE one");
}

/* The writes from `first` to `last`, in one transaction. */
static int commit(struct store *store, struct write *first, const struct write *last,
		  struct error *err)
{
	struct sql *sql = &store->writer;
	bool admits = false, is_durable = false;
	for (struct write *write = first; write; write = write == last ? NULL : write->next) {
		admits |= write->kind == WRITE_ADMIT;
		is_durable |= write->kind != WRITE_LAZY;
	}
	bool failed =
		(admits && reserve_ensure(store->dir, err) < 0) ||
		sql_script(sql,
			   is_durable ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL",
			   err) < 0 ||
		sql_run(sql, err, "BEGIN IMMEDIATE") < 0;
	for (struct write *write = first; write && !failed;
	     write = write == last ? NULL : write->next)
		failed = run_in_savepoint(sql, write, err) < 0;
	if (!failed && sql_run(sql, err, "COMMIT") >= 0)
		return 0;
	sql_roll_back(sql);
	reserve_explain(store->dir, err);
	return -1;
}

/* SQLite's own way to wait would be for one reader's slot, which the next reader may take. */
static void shrink_journal(struct sql *sql, int64_t patience_us)
{
	int64_t deadline_us = now_us() + patience_us;
	sqlite3_busy_timeout(sql->db, 0);
	while (sqlite3_wal_checkpoint_v2(sql->db, NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL) ==
		       SQLITE_BUSY &&
	       now_us() < deadline_us)
		usleep(US_PER_MS);
	sqlite3_busy_timeout(sql->db, BUSY_TIMEOUT_MS);
}

static int commit_alone(struct store *store, struct write *write, struct error *err)
{
	if (commit(store, write, write, err) == 0)
		return 0;
	if (err->kind != ERROR_NO_SPACE)
		return -1;
	if (write->kind != WRITE_ADMIT)
		reserve_release(store->dir);
	/* The write that did not fit has left the journal as long as it got. */
	shrink_journal(&store->writer, 0);
	return commit(store, write, write, err);
}

static void fail_writes(struct write *first, const struct write *last, const struct error *err)
{
	for (struct write *write = first; write; write = write == last ? NULL : write->next) {
		*write->err = *err;
		write->status = -1;
	}
}

static void commit_each(struct store *store, struct write *first, const struct write *last)
{
	struct error err;
	if (first != last && commit(store, first, last, &err) == 0)
		return;
	/* Each may try alone, unless all would only wait for another program in turn. */
	bool is_hopeless = first != last && err.kind == ERROR_UNAVAILABLE;
	for (struct write *write = first; write; write = write == last ? NULL : write->next) {
		if (!is_hopeless && commit_alone(store, write, &err) == 0)
			continue;
		*write->err = err;
		write->status = fail_context(write->err, "write to the store");
	}
}

/* In whole units of LONG_JOURNAL_BYTES. */
static int64_t journal_length(const struct store *store)
{
	struct stat status;
	return fstatat(store->dir, STORE_FILE "-wal", &status, 0) < 0
		       ? 0
		       : status.st_size / LONG_JOURNAL_BYTES;
}

static void commit_batch(struct store *store, struct write *first, const struct write *last)
{
	struct error err;
	auto_close int turn =
		ensure_open(store, &store->writer, &err) < 0 ? -1 : take_turn(store, &err);
	if (turn < 0) {
		fail_writes(first, last, &err);
		return;
	}
	int64_t length = journal_length(store);
	commit_each(store, first, last);
	/* The journal starts afresh only if no read spans a commit, which constant polls may never
	 * allow. Writers pause only as it passes each mark, since a backup reads for minutes. */
	if (journal_length(store) > length)
		shrink_journal(&store->writer, READERS_PATIENCE_US);
}

/* Commits all that is in the line, and passes the writer on to what has joined it since. */
static void lead(struct store *store)
{
	struct write *first = store->first, *last = store->last;
	pthread_mutex_unlock(&store->lock);
	commit_batch(store, first, last);
	pthread_mutex_lock(&store->lock);
	store->first = last->next;
	for (struct write *write = first; write != store->first; write = write->next) {
		write->is_done = true;
		pthread_cond_signal(&write->woken);
	}
	if (store->first)
		pthread_cond_signal(&store->first->woken);
}

int store_write(struct store *store, enum write_kind kind, store_transaction *write, void *context,
		struct error *err)
{
	struct write own = { kind, write, context, err, .woken = PTHREAD_COND_INITIALIZER };
	pthread_mutex_lock(&store->lock);
	*(store->first ? &store->last->next : &store->first) = &own;
	store->last = &own;
	while (!own.is_done && store->first != &own)
		pthread_cond_wait(&own.woken, &store->lock);
	if (!own.is_done)
		lead(store);
	if (!store->first)
		store->last = NULL;
	pthread_mutex_unlock(&store->lock);
	pthread_cond_destroy(&own.woken);
	return own.status;
}
