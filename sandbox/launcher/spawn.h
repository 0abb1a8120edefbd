/* Starting a box's init, through the launcher's zygote (sandbox/box/zygote.h). */
#pragma once

#include "sandbox/box/init.h"
#include "sandbox/launcher/pool.h"

/* If the host runs out of memory, a box is to go first. If the pool does, it is a head start, or a
 * session, which has then outgrown what was set aside for it. */
#define OOM_SCORE_BOX 500
#define OOM_SCORE_FIRST 1000

struct spawner {
	const struct pool *pool;
	const struct filter *filter; /* a box's */
	int program; /* kept open, so that an upgrade does not change it under a running launcher */
	int socket; /* or -1, while there is no zygote */
	pid_t zygote;
};

/* Finds the zygote's program beside our own. Call spawner_close afterwards, even if this fails. */
[[nodiscard]] int spawner_open(struct spawner *spawner, const struct pool *pool,
			       const struct filter *filter, struct error *err);
/* Starts the zygote unless it is running. It inherits the caller's seccomp filter. */
[[nodiscard]] int spawner_start(struct spawner *spawner, struct error *err);
void spawner_close(struct spawner *spawner);

/* Returns a pidfd of a child that runs init_main with OOM_SCORE_BOX, in a new PID namespace that
 * the pool's user namespace owns, among its base mounts, and in the v2 part of `cgroup`. A template
 * stays in our PID namespace, as a process can fork only into those below its own.
 * `given` has the plan's descriptors, but for the cgroup's. ERROR_BUSY means: ask again. */
[[nodiscard]] int spawn_init(struct spawner *spawner, struct init_plan plan,
			     struct message_fds given, const struct cgroup *cgroup, pid_t *pid,
			     struct error *err);
/* Its children inherit it, and cannot go below what a process with CAP_SYS_RESOURCE has set. */
[[nodiscard]] int spawn_set_oom_score(pid_t process, int score, struct error *err);
