/* What a key's open requests hold outside any box. The caller has the queue's lock. */
#pragma once

#include "engine/queue/queue.h"

int64_t connections_count(const struct queue *queue, int key);
/* Whether `ticket` may hold `bytes` of a request, out of a budget that all keys share. */
bool connections_fit_body(const struct queue *queue, const struct ticket *ticket, int64_t bytes,
			  int64_t budget_bytes);
/* Whether `ticket` may go on to keep more output, out of a budget that all keys share. */
bool connections_have_room(const struct queue *queue, const struct ticket *ticket,
			   int64_t budget_bytes);
