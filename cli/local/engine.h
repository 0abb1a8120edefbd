/* An engine inside the command, with a launcher of its own, for running jobs without a server. */
#pragma once

#include <sys/types.h>

#include "cli/cli.h"
#include "engine/engine.h"

struct local_engine {
	pid_t launcher;
	int control, bundles_dir;
	struct engine engine;
	struct caller caller; /* for the thread that opened it */
};

/* Call delegate_cgroup first. `local` must not move. Call local_close even if this fails. */
[[nodiscard]] int local_open(struct local_engine *local, const struct cli *cli, struct error *err);
/* Has builds outlast the command, in `builds` in the data folder, if that can be used. */
void local_keep_builds(struct local_engine *local);
void local_close(struct local_engine *local);
#define auto_local __attribute__((cleanup(local_close)))
