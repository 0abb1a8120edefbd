#include "cli/callbacks/sender.h"

#include <inttypes.h>

#include "cli/callbacks/schedule.h"
#include "lib/log.h"
#include "lib/scope.h"
#include "lib/units.h"

/* Looking for new rows takes microseconds, and needs no word from a worker that may be killed. */
#define LOOK_MS 50
#define REST_MS 1000 /* after a fault of the store or of the keys */
#define SEARCH_MS 60000 /* at the latest, in case somebody else has changed a row */
#define MOST_CONNECTIONS_KEPT 128L

struct sender {
	const struct sender_plan *plan;
	struct delivery_context context;
	struct schedule schedule;
	struct outbox_search search;
	bool is_searching, is_unwell;
	int64_t now_ms; /* since 1970, as in the store */
	int64_t look_us, rest_us, stop_us; /* by the monotonic clock */
};

static void note_queue(void *context, const struct outbox_queue *queue, int64_t due_ms)
{
	struct sender *sender = context;
	/* A row may be newer than this turn. */
	sender->now_ms = clock_us(CLOCK_REALTIME) / US_PER_MS;
	schedule_note(&sender->schedule, queue, due_ms, sender->now_ms);
}

static int find_queues(struct sender *sender, struct error *err)
{
	if (now_us() < sender->look_us)
		return 0;
	int more = outbox_find_new(sender->context.store, &sender->search, err);
	if (more)
		return more;
	sender->look_us = now_us() + LOOK_MS * US_PER_MS;
	if (!sender->is_searching && sender->now_ms < sender->schedule.search_ms)
		return 0;
	if (!sender->is_searching)
		sender->schedule.search_ms = sender->now_ms + SEARCH_MS;
	more = outbox_find_all(sender->context.store, &sender->search, err);
	sender->is_searching = more != 0;
	return more;
}

static int start_delivery(struct sender *sender, struct callback_queue *queue, struct error *err)
{
	int64_t taken[QUEUE_MOST_DELIVERIES];
	for (size_t i = 0; i < queue->count; i++)
		taken[i] = queue->deliveries[i]->entry.number;
	struct outbox_entry entry;
	int found =
		outbox_next(sender->context.store, &queue->id, taken, queue->count, &entry, err);
	if (found < 0)
		return -1;
	queue->due_ms = found ? entry.due_ms : INT64_MAX;
	if (!found || entry.due_ms > sender->now_ms)
		return 0;
	struct secret secret = secret_ask(sender->plan->secrets, entry.identity);
	if (secret.state == SECRET_UNKNOWN) {
		queue->paused_until_ms = sender->now_ms + REST_MS;
		return 0;
	}
	struct delivery *delivery = delivery_start(&sender->context, &entry, &secret);
	if (!delivery)
		return fail_memory(err);
	queue->deliveries[queue->count++] = delivery;
	return 0;
}

static int serve_queue(struct sender *sender, struct callback_queue *queue, struct error *err)
{
	while (schedule_allows(&sender->schedule, queue, sender->now_ms))
		if (start_delivery(sender, queue, err) < 0)
			return -1;
	for (size_t i = 0; i < queue->count; i++)
		if (queue->deliveries[i]->state == DELIVERY_SIGNING)
			delivery_sign(queue->deliveries[i]);
	return 0;
}

/* A path may hold a secret as well as a query can, so the URL is left out. */
static void log_failure(const struct callback_queue *queue, const struct delivery *delivery,
			int64_t retry_ms, int64_t now_ms)
{
	const struct outbox_entry *entry = &delivery->entry;
	struct buffer line = retry_ms ? log_start("warning", "callback_failed")
				      : log_start("error", "callback_dropped");
	log_field(&line, "id", "%s", entry->job_id);
	log_field(&line, "key", "%.*s", (int)strcspn(entry->identity, ":"), entry->identity);
	log_field(&line, "receiver", "%s", queue->id.receiver);
	log_field(&line, "tries", "%" PRId64, entry->tries + (delivery->state != DELIVERY_REVOKED));
	if (retry_ms)
		log_field(&line, "retry_ms", "%" PRId64, retry_ms - now_ms);
	log_field(&line, "message", "%s", delivery->fault.text);
	log_finish(&line);
}

/* Returns what follows this queue's part of `outcomes`. */
static const struct outbox_outcome *release_ended(struct sender *sender,
						  struct callback_queue *queue,
						  const struct outbox_outcome *outcomes)
{
	size_t kept = 0;
	for (size_t i = 0; i < queue->count; i++) {
		struct delivery *delivery = queue->deliveries[i];
		if (!delivery_has_ended(delivery)) {
			queue->deliveries[kept++] = delivery;
			continue;
		}
		int64_t retry_ms = outcomes++->retry_ms;
		if (delivery->state != DELIVERY_ACCEPTED)
			log_failure(queue, delivery, retry_ms, sender->now_ms);
		if (retry_ms)
			queue->due_ms = least(queue->due_ms, retry_ms);
		schedule_learn(sender->plan->settings, queue, delivery->state, sender->now_ms);
		delivery_free(delivery);
	}
	queue->count = kept;
	return outcomes;
}

/* A delivery keeps its place until the store knows of its end. So a store that cannot be written
 * soon stops the sending, and nothing is sent over and over. */
static int record_ended(struct sender *sender, struct error *err)
{
	struct schedule *schedule = &sender->schedule;
	struct outbox_outcome outcomes[SCHEDULE_MOST_QUEUES + SCHEDULE_MOST_EXTRAS];
	size_t count = 0;
	for (size_t i = 0; i < schedule->count; i++) {
		for (size_t j = 0; j < schedule->queues[i].count; j++) {
			const struct delivery *delivery = schedule->queues[i].deliveries[j];
			if (delivery_has_ended(delivery))
				outcomes[count++] = (struct outbox_outcome){
					delivery->entry.number,
					schedule_retry_ms(sender->plan->settings, delivery,
							  sender->now_ms),
				};
		}
	}
	if (count && outbox_record(sender->context.store, outcomes, count, err) < 0)
		return -1;
	const struct outbox_outcome *next = outcomes;
	for (size_t i = 0; count && i < schedule->count; i++)
		next = release_ended(sender, &schedule->queues[i], next);
	return 0;
}

static int use_store(struct sender *sender, struct error *err)
{
	sender->now_ms = clock_us(CLOCK_REALTIME) / US_PER_MS;
	if (record_ended(sender, err) < 0 || find_queues(sender, err) < 0)
		return -1;
	for (size_t i = 0; i < sender->schedule.count; i++)
		if (serve_queue(sender, &sender->schedule.queues[i], err) < 0)
			return -1;
	schedule_tidy(&sender->schedule, sender->now_ms);
	return 0;
}

static void try_store(struct sender *sender)
{
	struct error err;
	bool has_failed = use_store(sender, &err) < 0;
	if (has_failed != sender->is_unwell)
		log_message(has_failed ? "error" : "info", "callbacks",
			    has_failed ? err.text : "the store works again");
	sender->is_unwell = has_failed;
	if (has_failed)
		sender->rest_us = now_us() + REST_MS * US_PER_MS;
}

static size_t count_deliveries(const struct schedule *schedule, bool with_those_sending)
{
	size_t count = 0;
	for (size_t i = 0; i < schedule->count; i++)
		for (size_t j = 0; j < schedule->queues[i].count; j++)
			count += with_those_sending ||
				 schedule->queues[i].deliveries[j]->state != DELIVERY_SENDING;
	return count;
}

static void await_work(struct sender *sender)
{
	int64_t next_us = count_deliveries(&sender->schedule, false) ? 0 : sender->look_us;
	int64_t wait_us = greatest(greatest(next_us, sender->rest_us) - now_us(), 0);
	struct curl_waitfd signals = { sender->plan->signals, CURL_WAIT_POLLIN, 0 };
	curl_multi_poll(sender->context.multi, &signals, sender->stop_us ? 0 : 1,
			(int)((wait_us + US_PER_MS - 1) / US_PER_MS), NULL);
	if (signals.revents) {
		sender->stop_us = now_us() + SENDER_STOP_MS * US_PER_MS;
		sender->look_us = 0; /* for the jobs that ended last */
	}
}

static void send_until_stopped(struct sender *sender)
{
	for (;;) {
		if (now_us() >= sender->rest_us)
			try_store(sender);
		deliveries_send(&sender->context);
		if (sender->stop_us &&
		    (now_us() > sender->stop_us || !count_deliveries(&sender->schedule, true)))
			return;
		await_work(sender);
	}
}

static void close_sender(struct sender *sender)
{
	for (size_t i = 0; i < sender->schedule.count; i++)
		for (size_t j = 0; j < sender->schedule.queues[i].count; j++)
			delivery_free(sender->schedule.queues[i].deliveries[j]);
	curl_multi_cleanup(sender->context.multi);
	store_close(sender->context.store);
}

int sender_run(const struct sender_plan *plan, struct error *err)
{
	char ca_file[32];
	snprintf(ca_file, sizeof ca_file, "/proc/self/fd/%d", plan->certificates);
	auto_free struct sender *sender = calloc(1, sizeof *sender);
	if (!sender || curl_global_init(CURL_GLOBAL_DEFAULT))
		return fail(err, "libcurl does not start");
	sender->plan = plan;
	sender->search = (struct outbox_search){ .visit = note_queue, .context = sender };
	sender->context =
		(struct delivery_context){ plan->settings, store_open(plan->store_dir, err),
					   curl_multi_init(),
					   plan->certificates < 0 ? NULL : ca_file };
	bool is_ready = sender->context.store &&
			!curl_multi_setopt(sender->context.multi, CURLMOPT_MAXCONNECTS,
					   MOST_CONNECTIONS_KEPT);
	if (is_ready)
		send_until_stopped(sender);
	close_sender(sender);
	return is_ready ? 0 : fail_memory(err);
}
