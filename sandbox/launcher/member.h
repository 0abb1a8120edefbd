/* The two ways to have a launcher: as a member of an instance's pool, or in private. */
#pragma once

#include <sys/types.h>

#include "lib/config/settings.h"

/* All that a worker gets, besides the listening socket as descriptor 0. Its uid can reach neither
 * the keys' secret nor, perhaps, the folders, so they are opened for it. */
struct worker_inheritance {
	int control, bundles_dir, keys_dir, secret;
	int datasets_dir, store_dir, problems_dir; /* -1 if there is none, and none can be made */
};

/* Runs unprivileged, with SIGTERM blocked. It returns an exit status, once it has drained. */
typedef int worker_main(const struct settings *settings, const struct worker_inheritance *given);

/* Makes this process a launcher, and keeps one worker running until a signal ends both. */
[[nodiscard]] int member_run(const struct settings *settings, worker_main *worker,
			     struct error *err);

/* Forks a launcher with a pool of its own, for a command that runs jobs without a server. Returns
 * its pid, and the `control` socket. It cleans up and exits once that is closed. */
[[nodiscard]] pid_t member_start_private(const struct settings *settings, int *control,
					 struct error *err);
