/* The store: one SQLite file with the jobs that outlast their request, their callbacks and the
 * keys' usage. schema.c has its tables. Start at jobs.h for what a route does, and runner.h for the
 * rest. Every thread may use a store. The file is opened when it is first needed, and again after a
 * failure, so a store that is unwell fails only the calls that need it. */
#pragma once

#include "engine/store/sql.h"

/* The launcher knows the store's files by this start of their names. */
#define STORE_FILE "store.sqlite"

struct store;

/* Borrows `dir`, the store's folder, which is -1 if there is none. Returns NULL on failure. */
struct store *store_open(int dir, struct error *err);
void store_close(struct store *store);
int store_folder(const struct store *store);

typedef int store_transaction(struct sql *sql, void *context, struct error *err);

/* Sees the store as it was at one moment, and waits for no writer. */
[[nodiscard]] int store_read(struct store *store, store_transaction *read, void *context,
			     struct error *err);
/* The same for a query that may walk all of a key's jobs. Only one runs at a time. */
[[nodiscard]] int store_scan(struct store *store, store_transaction *read, void *context,
			     struct error *err);

enum write_kind {
	WRITE_ADMIT, /* durable, and refused while the disk lacks the store's reserve */
	WRITE_DURABLE, /* on disk before anyone can read it; it may use up the reserve */
	WRITE_LAZY, /* the same, but a power cut may undo it */
};

/* All or nothing. Writes that wait together share a commit, so `write` may run on another thread,
 * and more than once. */
[[nodiscard]] int store_write(struct store *store, enum write_kind kind, store_transaction *write,
			      void *context, struct error *err);
