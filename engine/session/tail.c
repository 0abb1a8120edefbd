#include "engine/session/tail.h"

#include <inttypes.h>
#include <stdio.h>

#include "lib/units.h"
#include "lib/utf8.h"

#define MOST_END_BYTES (64 * KIB)

struct tail tail_open(struct session *session, enum session_stream stream, int64_t most_bytes)
{
	int64_t end_bytes = least(MOST_END_BYTES, most_bytes / 2);
	return (struct tail){ .session = session,
			      .stream = stream,
			      .head_room = most_bytes - end_bytes,
			      .end_bytes = (size_t)end_bytes };
}

static void hold(struct tail *tail, struct bytes data)
{
	tail->held_bytes += (int64_t)data.size;
	buffer_append_to_tail(&tail->end, data, tail->end_bytes);
}

/* Half a number would pass for a whole one, so a cut is between lines if it can be. */
static size_t whole_start_size(struct bytes text)
{
	const char *newline = memrchr(text.data, '\n', text.size);
	return newline ? (size_t)(newline + 1 - text.data) : utf8_whole_size(text);
}

static struct bytes whole_end(struct bytes text)
{
	const char *newline = text.size ? memchr(text.data, '\n', text.size - 1) : NULL;
	size_t skipped = newline ? (size_t)(newline + 1 - text.data) : 0;
	return utf8_from_whole(bytes_last(text, text.size - skipped));
}

void tail_write(struct tail *tail, struct bytes data)
{
	if (tail->held_bytes) {
		hold(tail, data);
	} else if ((int64_t)data.size <= tail->head_room) {
		tail->head_room -= (int64_t)data.size;
		session_write(tail->session, tail->stream, data);
	} else {
		size_t size =
			whole_start_size((struct bytes){ data.data, (size_t)tail->head_room });
		session_write(tail->session, tail->stream, (struct bytes){ data.data, size });
		session_write(
			tail->session, EVENT_SYSTEM,
			text_bytes("The output is too long to show as it comes. Its last lines "
				   "follow when the program ends.\n"));
		hold(tail, bytes_last(data, data.size - size));
	}
}

void tail_close(struct tail *tail)
{
	struct bytes end = bytes_last(buffer_bytes(&tail->end), tail->end_bytes);
	/* What a buffer holds after it failed to grow is not the end. */
	if (tail->end.failed)
		end.size = 0;
	if ((int64_t)end.size < tail->held_bytes) {
		char notice[64];
		end = whole_end(end);
		snprintf(notice, sizeof notice, "%" PRId64 " bytes are left out here.\n",
			 tail->held_bytes - (int64_t)end.size);
		session_write(tail->session, EVENT_SYSTEM, text_bytes(notice));
	}
	session_write(tail->session, tail->stream, end);
	buffer_free(&tail->end);
}
