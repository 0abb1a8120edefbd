/* One stream of a session whose program may write more than the session holds. The start is passed
 * on as it comes. Of the rest only the end is kept, as that is where a program puts its answer. */
#pragma once

#include "engine/session/session.h"

struct tail {
	struct session *session;
	enum session_stream stream;
	int64_t head_room; /* what may still be passed on at once */
	size_t end_bytes;
	int64_t held_bytes; /* all that came after the head */
	struct buffer end; /* the last of those */
};

/* The start and the end together are at most `most_bytes`. */
struct tail tail_open(struct session *session, enum session_stream stream, int64_t most_bytes);
void tail_write(struct tail *tail, struct bytes data);
/* Passes on the end, after a notice of what is left out, and frees it. */
void tail_close(struct tail *tail);
