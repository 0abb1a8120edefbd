/* The table behind engine/session/session.h. One lock covers it and the sessions' files. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <sys/un.h>

#include "engine/session/log.h"
#include "engine/stage/result.h"
#include "lib/config/keys.h"
#include "lib/config/node_id.h"

#define MAX_SESSION_SLOTS 1000
#define SESSION_MESSAGE_SIZE 256
#define SESSION_EVICTED "the server needed its memory for other work"

struct sessions;
struct session_label;
/* Whether the pool has room for a session with this label. The table is locked. */
typedef int session_admitter(const struct sessions *sessions, const struct session_label *label,
			     const struct settings *settings, struct error *err);

/* Each kind has a table of its own. */
struct session_kind {
	const char *noun; /* in messages, and in the names of its files */
	/* Its input is a socket that takes connections, and a pool that drains waits only for
	 * those. */
	bool has_calls;
	const char *lost, *abandoned; /* why one has ended */
	session_admitter *admit; /* only for a kind that has labels */
};

/* What a list shows of a session, and the bundle that it runs on. */
struct session_label {
	char token[NODE_ID_SIZE], language[65], version[33];
	int64_t created_ms;
	char bundle_file[256];
	uint64_t bundle_device, bundle_inode;
};

enum session_phase {
	PHASE_STARTING,
	PHASE_INSTALLING,
	PHASE_COMPILING,
	PHASE_RUNNING,
	PHASE_EXITED, /* this and the next are final */
	PHASE_ERROR,
	PHASE_COUNT,
};

struct session_state {
	enum session_phase phase;
	int code; /* -1 unless something exited */
	char message[SESSION_MESSAGE_SIZE]; /* may be empty */
	/* The stage with which it ended. The verdict is VERDICT_SKIPPED if none did. */
	struct session_last_stage {
		enum session_phase phase;
		enum verdict verdict;
		int signal;
		enum soft_limit limit_met;
	} last;
};

/* Whoever has it may use the session, so it is derived from a secret. */
struct session_id {
	unsigned char bytes[32];
};

struct session_id session_id_from(struct strings secrets);

struct session_slot {
	bool used; /* calls can find it */
	bool is_busy; /* and so not idle */
	struct session_label label;
	struct session_id id;
	char key[KEY_NAME_SIZE];
	struct session_state state;
	struct session_log log;
	bool collected, input_ended;
	int64_t sequence, input_room, tasks;
	int64_t expires_us, idle_us, called_us, ended_us;

	/* 0 once the job's thread has let go. Until then the slot is not given to another. */
	int64_t owner;
	int owner_cancel, owner_input; /* descriptors of the owner's process */
	const struct ticket *owner_ticket; /* in the owner's memory; see session_watch_ticket */
};

struct session_table {
	pthread_mutex_t lock;
	_Atomic uint32_t news; /* a futex, which changes when an owner has something to do */
	struct session_slot slots[MAX_SESSION_SLOTS];
};

struct sessions {
	const struct session_kind *kind;
	struct session_table *table;
	int dir, file;
	int64_t slot_count;
	/* This worker's random name as an owner. It locks that byte of `file` while it lives. */
	int64_t self;
};

/* A worker's view of the pool's sessions. Every thread may use it. Returns NULL on failure. */
struct sessions *sessions_open(int shared_dir, const struct session_kind *kind,
			       int64_t max_sessions, struct error *err);
void sessions_close(struct sessions *sessions);
/* Carries out stops and deadlines, frees what has expired, and then waits up to a second for more
 * to do. Each worker that has opened the sessions calls it over and over. */
void sessions_tend(struct sessions *sessions);

struct session_table *session_table_lock(const struct sessions *sessions);
void session_table_unlock(struct session_table **table);
#define auto_table_unlock __attribute__((cleanup(session_table_unlock)))

/* These need the lock. */

/* Finds room for a session of `key`, and empties it. Returns NULL on failure. */
struct session_slot *session_slot_claim(const struct sessions *sessions, const char *key,
					int64_t key_limit, struct error *err);
/* Settles it first. Returns NULL if there is none. */
struct session_slot *session_slot_find(const struct sessions *sessions,
				       const struct session_id *id);
/* Applies what has happened by now: the owner's death, and the deadlines. */
void session_slot_settle(const struct sessions *sessions, struct session_slot *slot);
void session_slot_set_state(struct session_slot *slot, const struct session_state *state);
void session_slot_fail(struct session_slot *slot, const char *message);
/* Says that its owner has let go of it. */
void session_slot_disown(const struct sessions *sessions, struct session_slot *slot);
void session_table_wake_owners(struct session_table *table);
int session_slot_open_log(const struct sessions *sessions, const struct session_slot *slot,
			  int flags);
struct sockaddr_un session_slot_input_address(const struct sessions *sessions,
					      const struct session_slot *slot);

static inline bool session_slot_has_ended(const struct session_slot *slot)
{
	return slot->state.phase >= PHASE_EXITED;
}
