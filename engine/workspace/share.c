#include "engine/workspace/share.h"

#include <inttypes.h>
#include <string.h>

#include "lib/units.h"

static bool is_open(const struct session_slot *slot)
{
	return slot->used && *slot->label.token && !session_slot_has_ended(slot);
}

static bool has_bundle(const struct sessions *sessions, const struct session_slot *end,
		       const struct session_label *label)
{
	for (const struct session_slot *slot = sessions->table->slots; slot < end; slot++)
		if (is_open(slot) && slot->label.bundle_inode == label->bundle_inode &&
		    slot->label.bundle_device == label->bundle_device)
			return true;
	return false;
}

int share_admit(const struct sessions *sessions, const struct session_label *label,
		const struct settings *settings, struct error *err)
{
	const struct session_slot *end = sessions->table->slots + sessions->slot_count;
	int64_t count = 0, bundles = 0;
	for (const struct session_slot *slot = sessions->table->slots; slot < end; slot++) {
		count += is_open(slot);
		bundles += is_open(slot) && !has_bundle(sessions, slot, &slot->label);
	}
	if (count >= settings->max_workspaces)
		return fail_as(err, ERROR_BUSY,
			       "the server has all the %" PRId64
			       " workspaces that max_workspaces allows; try again later",
			       settings->max_workspaces);
	if (count >= settings->max_boxes / 2)
		return fail_as(err, ERROR_BUSY,
			       "workspaces may hold only half of the server's max_boxes");
	if (bundles >= settings->max_mounts / 2 && !has_bundle(sessions, end, label))
		return fail_as(err, ERROR_BUSY,
			       "workspaces may hold only half of the server's max_mounts, and %s "
			       "would take one more",
			       label->language);
	return 0;
}

/* With no key, those of all. */
static int64_t count_tasks(const struct sessions *sessions, const char *key)
{
	int64_t tasks = 0;
	for (int64_t i = 0; i < sessions->slot_count; i++) {
		const struct session_slot *slot = &sessions->table->slots[i];
		if (is_open(slot) && (!key || !strcmp(slot->key, key)))
			tasks += slot->tasks;
	}
	return tasks;
}

/* The largest workspace of the key that has most. */
static struct session_slot *find_largest(const struct sessions *sessions)
{
	struct session_slot *found = NULL;
	int64_t most = -1;
	for (int64_t i = 0; i < sessions->slot_count; i++) {
		struct session_slot *slot = &sessions->table->slots[i];
		if (!is_open(slot))
			continue;
		int64_t own = count_tasks(sessions, slot->key);
		if (!found || own > most || (own == most && slot->tasks > found->tasks)) {
			found = slot;
			most = own;
		}
	}
	return found;
}

void share_count_tasks(struct session *session, const struct settings *settings, int64_t tasks)
{
	static const struct session_state crowded = {
		.phase = PHASE_ERROR,
		.code = -1,
		.message = "the server's workspaces had too many processes and threads"
	};
	const struct sessions *sessions = session->sessions;
	int64_t most = settings->workspaces_total_tasks ? settings->workspaces_total_tasks
							: settings->host.tasks / 4;
	auto_table_unlock struct session_table *table = session_table_lock(sessions);
	session->slot->tasks = tasks;
	for (struct session_slot *slot;
	     count_tasks(sessions, NULL) > most && (slot = find_largest(sessions));) {
		session_slot_set_state(slot, &crowded);
		session_table_wake_owners(table);
	}
}
