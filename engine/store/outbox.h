/* The sender's side of the callbacks that wait in the store. No call costs more when many wait.
 * Trust: a worker wrote the rows, so the sender checks each one again. */
#pragma once

#include "engine/store/store.h"
#include "engine/store/stored_job.h"
#include "lib/config/callback_url.h"

#define OUTBOX_RECEIVER_SIZE 264
#define OUTBOX_IDENTITY_SIZE 256

/* One key's callbacks to one host and port. */
struct outbox_queue {
	int64_t owner;
	char receiver[OUTBOX_RECEIVER_SIZE];
};

/* Times are milliseconds since 1970. */
struct outbox_entry {
	int64_t number, created_ms, due_ms, tries, body_bytes;
	char identity[OUTBOX_IDENTITY_SIZE]; /* of its key, for keys_find */
	char job_id[STORED_ID_SIZE], method[8], url[CALLBACK_URL_MAX_SIZE + 1];
};

/* Finds the queues that have something to send. Set `visit` and `context`, and zero the rest. */
struct outbox_search {
	void (*visit)(void *context, const struct outbox_queue *queue, int64_t due_ms);
	void *context;
	bool has_begun;
	int64_t last_number;
	struct outbox_queue last_queue;
};

/* Each of these takes a bounded step, and returns 1 if there is more. The first visits the
 * callbacks that were added since its first call. The second visits each queue with the time of its
 * earliest callback, and starts over once it has returned 0. */
[[nodiscard]] int outbox_find_new(struct store *store, struct outbox_search *search,
				  struct error *err);
[[nodiscard]] int outbox_find_all(struct store *store, struct outbox_search *search,
				  struct error *err);

/* Reads a queue's earliest callback but for the `count` numbers in `taken`. Returns 0 if there is
 * none. */
[[nodiscard]] int outbox_next(struct store *store, const struct outbox_queue *queue,
			      const int64_t *taken, size_t count, struct outbox_entry *entry,
			      struct error *err);
/* Appends a piece of a callback's body. */
[[nodiscard]] int outbox_read_body(struct store *store, int64_t number, int64_t offset,
				   int64_t size, struct buffer *out, struct error *err);

struct outbox_outcome {
	int64_t number;
	int64_t retry_ms; /* when to try again; 0 removes the callback */
};

/* A power cut may undo this, and the callbacks are then sent again. */
[[nodiscard]] int outbox_record(struct store *store, const struct outbox_outcome *outcomes,
				size_t count, struct error *err);
