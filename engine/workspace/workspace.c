#include "engine/workspace/workspace.h"

#include <sys/socket.h>

#include "engine/session/runner.h"
#include "engine/workspace/share.h"
#include "lib/scope.h"
#include "lib/units.h"

#define SPARE_SLOTS 16

const struct session_kind workspace_sessions = {
	.noun = "workspace",
	.has_calls = true,
	.admit = share_admit,
	.lost = "the server lost it",
	.abandoned = "it was idle for too long, or its life was over",
};

struct sessions *workspace_table(const struct workspace_user *user, struct error *err)
{
	struct engine *engine = user->caller->engine;
	/* One that has ended keeps its slot until its box is gone, and then to say why it ended. */
	return session_runner_open_table(engine, &engine->workspaces, &workspace_sessions,
					 2 * engine->settings->max_workspaces + SPARE_SLOTS, err);
}

struct session_id workspace_session_id(const struct workspace_user *user)
{
	const char *parts[] = { user->key->name, user->key->id, user->id };
	return session_id_from((struct strings){ parts, COUNT_OF(parts) });
}

static struct workspace_info describe(const struct session_slot *slot)
{
	int64_t ends_us = slot->expires_us - now_us();
	int64_t idle_us = slot->idle_us - (slot->is_busy ? 0 : now_us() - slot->called_us);
	return (struct workspace_info){ slot->label,
					greatest(least(idle_us, ends_us), 0) / US_PER_MS,
					greatest(ends_us, 0) / US_PER_MS, slot->is_busy };
}

/* It needs the table's lock. */
static struct session_slot *find_living(const struct sessions *sessions,
					const struct workspace_user *user, struct error *err)
{
	struct session_id id = workspace_session_id(user);
	struct session_slot *slot = session_slot_find(sessions, &id);
	if (slot && !session_slot_has_ended(slot))
		return slot;
	if (slot)
		error_set(err, ERROR_NOT_FOUND, "the workspace has ended: %s", slot->state.message);
	else
		error_set(err, ERROR_NOT_FOUND, "the workspace does not exist, or has expired");
	return NULL;
}

int workspace_find(const struct workspace_user *user, struct workspace_info *info,
		   struct error *err)
{
	struct sessions *sessions = workspace_table(user, err);
	if (!sessions)
		return -1;
	auto_table_unlock struct session_table *table = session_table_lock(sessions);
	const struct session_slot *slot = find_living(sessions, user, err);
	if (slot)
		*info = describe(slot);
	return slot ? 0 : -1;
}

int workspace_close(const struct workspace_user *user, struct error *err)
{
	static const struct session_state closed = { .phase = PHASE_EXITED,
						     .code = -1,
						     .message = "it was deleted" };
	struct sessions *sessions = workspace_table(user, err);
	if (!sessions)
		return -1;
	auto_table_unlock struct session_table *table = session_table_lock(sessions);
	struct session_slot *slot = find_living(sessions, user, err);
	if (!slot)
		return -1;
	session_slot_set_state(slot, &closed);
	session_table_wake_owners(table);
	return 0;
}

int workspace_connect(const struct workspace_user *user, struct error *err)
{
	struct sessions *sessions = workspace_table(user, err);
	if (!sessions)
		return -1;
	auto_close int call = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	auto_table_unlock struct session_table *table = session_table_lock(sessions);
	struct session_slot *slot = find_living(sessions, user, err);
	if (!slot)
		return -1;
	slot->called_us = now_us();
	struct sockaddr_un address = session_slot_input_address(sessions, slot);
	if (call >= 0 && connect(call, (struct sockaddr *)&address, sizeof address) == 0)
		return take_fd(&call);
	if (errno == ECONNREFUSED)
		return fail_as(err, ERROR_NOT_FOUND, "the workspace has ended: %s",
			       workspace_sessions.lost);
	return errno == EAGAIN ? fail_as(err, ERROR_BUSY, "too many calls wait for this workspace")
			       : fail_errno(err, "call the workspace");
}

static int by_age(const void *a, const void *b)
{
	const struct workspace_info *first = a, *second = b;
	int64_t older_ms = second->label.created_ms - first->label.created_ms;
	return older_ms ? older_ms > 0 ? -1 : 1 : strcmp(first->label.token, second->label.token);
}

int workspace_list(const struct workspace_user *user, struct arena *arena,
		   struct workspace_info **list, struct error *err)
{
	struct sessions *sessions = workspace_table(user, err);
	if (!sessions)
		return -1;
	if (!(*list = arena_array(arena, (size_t)sessions->slot_count, sizeof **list)))
		return fail_memory(err);
	auto_table_unlock struct session_table *table = session_table_lock(sessions);
	struct workspace_user each = *user;
	size_t count = 0;
	for (struct session_slot *slot = table->slots; slot < table->slots + sessions->slot_count;
	     slot++) {
		if (!slot->used || strcmp(slot->key, user->key->name) != 0)
			continue;
		each.id = slot->label.token;
		session_slot_settle(sessions, slot);
		if (!session_slot_has_ended(slot) &&
		    memcmp(slot->id.bytes, workspace_session_id(&each).bytes,
			   sizeof slot->id.bytes) == 0)
			(*list)[count++] = describe(slot);
	}
	qsort(*list, count, sizeof **list, by_age);
	return (int)count;
}
