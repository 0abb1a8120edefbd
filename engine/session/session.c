/* The owner's side of a session. */
#include "engine/session/session.h"

#include <fcntl.h>
#include <sys/socket.h>

#include "lib/message.h"
#include "lib/scope.h"
#include "lib/units.h"
#include "lib/utf8.h"

#define MOST_WAITING_CALLS 64

/* Unless it takes calls, the input is a datagram socket: any worker can send to it, and a piece
 * arrives whole or not at all. It blocks, as only then does reading it report the end after a
 * shutdown. */
static int open_files(const struct sessions *sessions, const struct session_slot *slot,
		      struct session *session)
{
	struct sockaddr_un address = session_slot_input_address(sessions, slot);
	bool has_calls = sessions->kind->has_calls;
	int type = has_calls ? SOCK_SEQPACKET | SOCK_NONBLOCK : SOCK_DGRAM;
	unlink(address.sun_path);
	session->log = session_slot_open_log(sessions, slot, O_WRONLY | O_CREAT | O_TRUNC);
	session->input = session->log < 0 ? -1 : socket(AF_UNIX, type | SOCK_CLOEXEC, 0);
	if (session->input < 0 ||
	    bind(session->input, (struct sockaddr *)&address, sizeof address) < 0 ||
	    (has_calls && listen(session->input, MOST_WAITING_CALLS) < 0))
		return -1;
	return message_pair(&session->cancelled, &session->cancel);
}

int session_open(struct sessions *sessions, const struct session_id *id, const char *key,
		 const struct settings *settings, struct session *session, struct error *err)
{
	*session = SESSION_CLOSED;
	auto_table_unlock struct session_table *table = session_table_lock(sessions);
	struct session_slot *slot =
		session_slot_claim(sessions, key, settings->max_key_sessions, err);
	if (!slot)
		return -1;
	if (open_files(sessions, slot, session) < 0)
		return fail_errno(err, "create a %s", sessions->kind->noun);
	session->sessions = sessions;
	session->slot = slot;
	for (int stream = 0; stream < EVENT_STREAM_COUNT; stream++)
		session->room[stream] = settings->session_output_bytes;
	slot->id = *id;
	slot->collected = sessions->kind->has_calls; /* nobody polls for its end */
	slot->input_room = settings->session_input_bytes;
	slot->called_us = now_us();
	slot->idle_us = settings->session_idle_ms * US_PER_MS;
	slot->expires_us = slot->called_us + settings->session_lifetime_ms * US_PER_MS;
	slot->owner_cancel = session->cancel;
	slot->owner_input = session->input;
	slot->owner = sessions->self;
	slot->used = true;
	return 0;
}

static void append(struct session *session, enum session_stream stream, struct bytes text)
{
	static const struct session_state full = {
		.phase = PHASE_ERROR, .code = -1, .message = "The server has no room for the output"
	};
	auto_table_unlock struct session_table *table = session_table_lock(session->sessions);
	if (!session_slot_has_ended(session->slot) &&
	    session_log_append(&session->slot->log, session->log, stream, text) < 0)
		session_slot_set_state(session->slot, &full);
}

void session_write(struct session *session, enum session_stream stream, struct bytes data)
{
	auto_buffer struct buffer text = session->partial[stream];
	session->partial[stream] = (struct buffer){ 0 };
	size_t size = (size_t)least((int64_t)data.size, session->room[stream]);
	session->room[stream] -= (int64_t)size;
	buffer_append(&text, data.data, size);
	size_t whole = utf8_whole_size(buffer_bytes(&text));
	if (whole < text.size && session->room[stream])
		buffer_append(&session->partial[stream], text.data + whole, text.size - whole);
	append(session, stream, (struct bytes){ text.data, whole });
}

void session_set_state(struct session *session, const struct session_state *state)
{
	/* The stage that could have completed these characters is over. */
	for (int stream = 0; stream < EVENT_STREAM_COUNT; stream++) {
		append(session, stream, buffer_bytes(&session->partial[stream]));
		buffer_free(&session->partial[stream]);
	}
	auto_table_unlock struct session_table *table = session_table_lock(session->sessions);
	session_slot_set_state(session->slot, state);
}

int session_set_label(struct session *session, const struct session_label *label,
		      const struct settings *settings, struct error *err)
{
	auto_table_unlock struct session_table *table = session_table_lock(session->sessions);
	if (session->sessions->kind->admit(session->sessions, label, settings, err) < 0) {
		session->slot->used = false;
		return -1;
	}
	session->slot->label = *label;
	return 0;
}

void session_set_busy(struct session *session, bool is_busy)
{
	auto_table_unlock struct session_table *table = session_table_lock(session->sessions);
	session->slot->is_busy = is_busy;
	session->slot->called_us = now_us();
}

void session_watch_ticket(struct session *session, const struct ticket *ticket)
{
	auto_table_unlock struct session_table *table = session_table_lock(session->sessions);
	session->slot->owner_ticket = ticket;
}

bool session_is_collected(const struct session *session)
{
	auto_table_unlock struct session_table *table = session_table_lock(session->sessions);
	return session->slot->collected;
}

void session_close(struct session *session)
{
	if (session->slot) {
		struct session_table *table = session_table_lock(session->sessions);
		session_slot_disown(session->sessions, session->slot);
		session_table_unlock(&table);
	}
	close_fd(&session->input);
	close_fd(&session->cancelled);
	close_fd(&session->cancel);
	close_fd(&session->log);
	for (int stream = 0; stream < EVENT_STREAM_COUNT; stream++)
		buffer_free(&session->partial[stream]);
	*session = SESSION_CLOSED;
}
