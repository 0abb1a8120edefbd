/* What any worker can do with any session. */
#include "engine/session/session.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/socket.h>

#include "lib/scope.h"
#include "lib/units.h"

static struct session_slot *find(const struct sessions *sessions, const struct session_id *id,
				 struct error *err)
{
	struct session_slot *slot = session_slot_find(sessions, id);
	if (slot)
		slot->called_us = now_us();
	else
		error_set(err, ERROR_NOT_FOUND, "the session does not exist, or has expired");
	return slot;
}

int sessions_poll(struct sessions *sessions, const struct session_id *id, int64_t after,
		  struct arena *arena, struct session_state *state, struct session_events *events,
		  struct error *err)
{
	auto_table_unlock struct session_table *table = session_table_lock(sessions);
	struct session_slot *slot = find(sessions, id, err);
	if (!slot)
		return -1;
	auto_close int file = session_slot_open_log(sessions, slot, O_RDONLY);
	if (file < 0)
		return fail_errno(err, "open the session's output");
	if (session_log_read(&slot->log, file, after, arena, events, err) < 0)
		return -1;
	*state = slot->state;
	slot->collected = session_slot_has_ended(slot);
	return 0;
}

static int deliver(const struct sessions *sessions, struct session_slot *slot, struct bytes text,
		   struct error *err)
{
	if (slot->input_ended)
		return fail_invalid(err, "the program's input has been closed");
	if ((int64_t)text.size > slot->input_room)
		return fail_invalid(err, "this session takes only %" PRId64 " more bytes of input",
				    slot->input_room);
	struct sockaddr_un address = session_slot_input_address(sessions, slot);
	auto_close int sender = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (sender < 0 || sendto(sender, text.data, text.size, MSG_NOSIGNAL,
				 (struct sockaddr *)&address, sizeof address) < 0)
		return errno == EAGAIN ? fail_as(err, ERROR_BUSY,
						 "the program has not yet read its earlier input")
				       : fail_errno(err, "pass the input on");
	slot->input_room -= (int64_t)text.size;
	return 0;
}

int sessions_send(struct sessions *sessions, const struct session_id *id,
		  const struct session_input *input, struct error *err)
{
	auto_table_unlock struct session_table *table = session_table_lock(sessions);
	struct session_slot *slot = find(sessions, id, err);
	if (!slot)
		return -1;
	if (input->sequence <= slot->sequence)
		return 0;
	/* If it were taken, the piece that it overtook would pass for a repeat, and be lost. */
	if (input->sequence != slot->sequence + 1)
		return fail_invalid(err, "sequence must be %" PRId64 ", which has not arrived yet",
				    slot->sequence + 1);
	/* A program may end at any moment, and need not read its input. */
	if (input->text.size && !session_slot_has_ended(slot) &&
	    deliver(sessions, slot, input->text, err) < 0)
		return -1;
	slot->sequence++;
	if (input->is_last && !slot->input_ended) {
		slot->input_ended = true;
		session_table_wake_owners(table);
	}
	return 0;
}

int sessions_stop(struct sessions *sessions, const struct session_id *id, struct error *err)
{
	static const struct session_state stopped = { .phase = PHASE_EXITED,
						      .code = -1,
						      .message = "The program was stopped" };
	auto_table_unlock struct session_table *table = session_table_lock(sessions);
	struct session_slot *slot = find(sessions, id, err);
	if (!slot)
		return -1;
	if (!session_slot_has_ended(slot))
		session_table_wake_owners(table);
	session_slot_set_state(slot, &stopped);
	slot->collected = true;
	return 0;
}
