/* The privileged half of a pool member. It has one thread, parses no JSON, and serves the table of
 * requests in sandbox/protocol.h, each of which it checks again. */
#pragma once

#include "lib/config/settings.h"
#include "sandbox/launcher/box_table.h"

struct launcher {
	struct box_table table;
	struct spawner spawner;
	int control, signals, mount_changes;
	int64_t sweep_due_us, tidy_due_us;
};

enum launcher_outcome {
	LAUNCHER_WORKER_GONE,
	LAUNCHER_SIGNALLED, /* it was asked to stop; call launcher_serve again to go on */
};

/* Joins the pool, blocks the signals that ask it to stop, and confines this process to the seccomp
 * allow list. Descriptors 0 to 2 must be open. Call launcher_close afterwards, even if this fails.
 */
[[nodiscard]] int launcher_open(struct launcher *launcher, const struct settings *settings,
				bool alone, struct error *err);
/* Greets a new worker on `control`, which the launcher takes over. */
[[nodiscard]] int launcher_attach(struct launcher *launcher, int control, struct error *err);
enum launcher_outcome launcher_serve(struct launcher *launcher);
/* Destroys every box and leaves the pool. */
void launcher_close(struct launcher *launcher);
