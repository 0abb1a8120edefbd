#include "engine/queue/connections.h"

#include "lib/units.h"

/* What a key may keep however much the others do. */
#define LEAST_SHARE_BYTES MIB

int64_t connections_count(const struct queue *queue, int key)
{
	int64_t count = 0;
	for (const struct ticket *each = queue->tickets;
	     each < queue->tickets + queue->ticket_count; each++)
		count += each->state != TICKET_FREE && each->key == key && each->is_connection;
	return count;
}

struct body_share {
	int64_t own, largest, left;
};

static void count_body(struct body_share *share, bool is_own, int64_t bytes)
{
	share->own += is_own ? bytes : 0;
	share->largest = greatest(share->largest, is_own ? bytes : 0);
	share->left -= is_own ? 0 : bytes;
}

static bool is_within(const struct body_share *share, int64_t parts)
{
	return parts * (share->own - share->largest) <= share->left - share->largest;
}

static bool goes_before(const struct ticket *a, const struct ticket *b)
{
	return a->is_low_priority != b->is_low_priority ? b->is_low_priority : a->order < b->order;
}

/* A key may hold its largest body, and half of what that and the other keys leave. So no flood uses
 * the budget up, and under a small budget a large body and small ones do not shut each other out.
 *
 * A backlog of stored jobs would hold all of that for hours. So they share half of the budget by
 * the same rule, those of low priority get a quarter in place of a half, and each leaves room for
 * the key's jobs that wait before it. */
bool connections_fit_body(const struct queue *queue, const struct ticket *ticket, int64_t bytes,
			  int64_t budget_bytes)
{
	struct body_share all = { bytes, bytes, budget_bytes };
	struct body_share stored = { bytes, bytes, budget_bytes / 2 };
	for (const struct ticket *each = queue->tickets;
	     each < queue->tickets + queue->ticket_count; each++) {
		if (each->state == TICKET_FREE || each == ticket)
			continue;
		bool is_own = each->key == ticket->key;
		int64_t wanted = is_own && goes_before(each, ticket) ? each->wanted_bytes : 0;
		count_body(&all, is_own, each->body_bytes);
		if (each->is_stored)
			count_body(&stored, is_own, greatest(each->body_bytes, wanted));
	}
	return is_within(&all, 2) &&
	       (!ticket->is_stored || is_within(&stored, ticket->is_low_priority ? 4 : 2));
}

/* As with bodies, a key may keep its largest reply, and half of what that and the other keys leave.
 * The request that has kept something for longest always goes on, or jobs that are half done could
 * all wait for each other. */
bool connections_have_room(const struct queue *queue, const struct ticket *ticket,
			   int64_t budget_bytes)
{
	int64_t own = 0, largest = 0, left = budget_bytes, since_us = ticket->keeps_since_us;
	bool is_first = since_us != 0;
	for (const struct ticket *each = queue->tickets;
	     each < queue->tickets + queue->ticket_count; each++) {
		int64_t bytes = each->state == TICKET_FREE ? 0 : each->kept_bytes;
		if (!bytes || each->key != ticket->key) {
			left -= bytes;
			continue;
		}
		own += bytes;
		largest = greatest(largest, bytes);
		is_first &= each->keeps_since_us >= since_us;
	}
	return is_first || own - largest <= greatest((left - largest) / 2, LEAST_SHARE_BYTES);
}
