#include "engine/session/table.h"

#include <inttypes.h>
#include <limits.h>
#include <linux/futex.h>
#include <sodium.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "engine/queue/admission.h"
#include "lib/files.h"
#include "lib/scope.h"
#include "lib/shared.h"
#include "lib/units.h"

/* How long an ended session is safe from a newer one, while its caller has not seen the end. */
#define UNCOLLECTED_US (10 * US_PER_S)

static void initialise(void *table)
{
	shared_mutex_init(&((struct session_table *)table)->lock);
}

static struct flock owner_lock(int64_t owner)
{
	return (struct flock){ .l_type = F_WRLCK, .l_start = owner, .l_len = 1 };
}

struct session_id session_id_from(struct strings secrets)
{
	struct session_id id;
	crypto_generichash_state hash;
	crypto_generichash_init(&hash, NULL, 0, sizeof id.bytes);
	for (size_t i = 0; i < secrets.count; i++)
		crypto_generichash_update(&hash, (const unsigned char *)secrets.items[i],
					  strlen(secrets.items[i]) + 1);
	crypto_generichash_final(&hash, id.bytes, sizeof id.bytes);
	return id;
}

struct sessions *sessions_open(int shared_dir, const struct session_kind *kind,
			       int64_t max_sessions, struct error *err)
{
	uint64_t random;
	randombytes_buf(&random, sizeof random);
	struct flock alive = owner_lock((int64_t)(random >> 2 | 1));
	auto_close int file = openat(shared_dir, kind->noun, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	struct sessions *sessions =
		file < 0 || fcntl(file, F_OFD_SETLK, &alive) < 0 ? NULL : malloc(sizeof *sessions);
	if (!sessions) {
		error_set_errno(err, "open the sessions");
		return NULL;
	}
	struct session_table *table = shared_map(file, sizeof *table, initialise, err);
	if (!table) {
		free(sessions);
		return NULL;
	}
	*sessions = (struct sessions){ kind,
				       table,
				       shared_dir,
				       take_fd(&file),
				       least(max_sessions, MAX_SESSION_SLOTS),
				       alive.l_start };
	return sessions;
}

void sessions_close(struct sessions *sessions)
{
	munmap(sessions->table, sizeof *sessions->table);
	close(sessions->file);
	free(sessions);
}

struct session_table *session_table_lock(const struct sessions *sessions)
{
	shared_mutex_lock(&sessions->table->lock);
	return sessions->table;
}

void session_table_unlock(struct session_table **table)
{
	pthread_mutex_unlock(&(*table)->lock);
}

void session_table_wake_owners(struct session_table *table)
{
	table->news++;
	syscall(SYS_futex, &table->news, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}

int session_slot_open_log(const struct sessions *sessions, const struct session_slot *slot,
			  int flags)
{
	char name[48];
	snprintf(name, sizeof name, "%s-%td.log", sessions->kind->noun,
		 slot - sessions->table->slots);
	return openat(sessions->dir, name, flags | O_CLOEXEC, 0600);
}

struct sockaddr_un session_slot_input_address(const struct sessions *sessions,
					      const struct session_slot *slot)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/%s-%td.input",
		 sessions->dir, sessions->kind->noun, slot - sessions->table->slots);
	return address;
}

void session_slot_set_state(struct session_slot *slot, const struct session_state *state)
{
	if (session_slot_has_ended(slot))
		return;
	slot->ended_us = now_us();
	slot->state = *state;
}

static bool is_alive(const struct sessions *sessions, int64_t owner)
{
	struct flock lock = owner_lock(owner);
	return owner == sessions->self || fcntl(sessions->file, F_OFD_GETLK, &lock) < 0 ||
	       lock.l_type != F_UNLCK;
}

void session_slot_fail(struct session_slot *slot, const char *message)
{
	struct session_state state = { .phase = PHASE_ERROR, .code = -1 };
	snprintf(state.message, sizeof state.message, "%s", message);
	session_slot_set_state(slot, &state);
}

void session_slot_disown(const struct sessions *sessions, struct session_slot *slot)
{
	slot->owner = 0;
	if (sessions->kind->has_calls)
		unlink(session_slot_input_address(sessions, slot).sun_path);
}

void session_slot_settle(const struct sessions *sessions, struct session_slot *slot)
{
	if (slot->owner && !is_alive(sessions, slot->owner))
		session_slot_disown(sessions, slot);
	if (!slot->used)
		return;
	if (!slot->owner && !session_slot_has_ended(slot))
		session_slot_fail(slot, sessions->kind->lost);
	if (slot->is_busy)
		slot->called_us = now_us();
	if (now_us() > least(slot->called_us + slot->idle_us, slot->expires_us))
		session_slot_fail(slot, sessions->kind->abandoned);
	if (now_us() > slot->expires_us) {
		slot->used = false;
		int emptied = session_slot_open_log(sessions, slot, O_WRONLY | O_TRUNC);
		close_fd(&emptied);
	}
}

struct session_slot *session_slot_find(const struct sessions *sessions, const struct session_id *id)
{
	for (int64_t i = 0; i < sessions->slot_count; i++) {
		struct session_slot *slot = &sessions->table->slots[i];
		if (!slot->used || memcmp(slot->id.bytes, id->bytes, sizeof id->bytes) != 0)
			continue;
		session_slot_settle(sessions, slot);
		if (slot->used)
			return slot;
	}
	return NULL;
}

/* The slot with the lowest is the first to be used again. */
static int64_t reusable_at_us(const struct session_slot *slot)
{
	if (slot->owner)
		return INT64_MAX;
	return slot->used ? slot->ended_us + (slot->collected ? 0 : UNCOLLECTED_US) : 0;
}

struct session_slot *session_slot_claim(const struct sessions *sessions, const char *key,
					int64_t key_limit, struct error *err)
{
	struct session_slot *slots = sessions->table->slots, *best = slots;
	int64_t live = 0;
	for (struct session_slot *slot = slots; slot < slots + sessions->slot_count; slot++) {
		session_slot_settle(sessions, slot);
		live += slot->used && !session_slot_has_ended(slot) && strcmp(slot->key, key) == 0;
		if (reusable_at_us(slot) < reusable_at_us(best))
			best = slot;
	}
	if (live >= key_limit) {
		error_set(err, ERROR_BUSY,
			  "this key may have %" PRId64 " %ss at once; try again later", key_limit,
			  sessions->kind->noun);
		return NULL;
	}
	if (reusable_at_us(best) > now_us()) {
		error_set(err, ERROR_BUSY, "the server has too many %ss; try again later",
			  sessions->kind->noun);
		return NULL;
	}
	*best = (struct session_slot){ .state = { .phase = PHASE_STARTING, .code = -1 } };
	snprintf(best->key, sizeof best->key, "%s", key);
	return best;
}

static void tend_slots(const struct sessions *sessions)
{
	auto_table_unlock struct session_table *table = session_table_lock(sessions);
	for (int64_t i = 0; i < sessions->slot_count; i++) {
		struct session_slot *slot = &table->slots[i];
		session_slot_settle(sessions, slot);
		if (slot->owner != sessions->self)
			continue;
		if (slot->owner_ticket && ticket_is_evicted(slot->owner_ticket))
			session_slot_fail(slot, SESSION_EVICTED);
		if (session_slot_has_ended(slot))
			shutdown(slot->owner_cancel, SHUT_RDWR);
		/* What was sent before is still read, and then the end. */
		if (slot->input_ended)
			shutdown(slot->owner_input, SHUT_RD);
	}
}

void sessions_tend(struct sessions *sessions)
{
	uint32_t seen = sessions->table->news;
	tend_slots(sessions);
	syscall(SYS_futex, &sessions->table->news, FUTEX_WAIT, seen,
		&(struct timespec){ .tv_sec = 1 }, NULL, 0);
}
