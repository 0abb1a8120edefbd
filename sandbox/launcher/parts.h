/* The parts of a box that serve again, as they are dear to make and a job leaves no mark on them:
 * its network namespace (see sandbox/kernel/network.h), its root (sandbox/box/overlay.h), its
 * read-only /dev, and on cgroup v1 those of its cgroups that hold no memory. Their counts of time
 * are only ever read as differences. */
#pragma once

#include <stdint.h>

#include "lib/units.h"
#include "mounts/table.h"
#include "sandbox/kernel/devices.h"
#include "sandbox/kernel/namespaces.h"
#include "sandbox/kernel/network.h"
#include "sandbox/launcher/pool.h"

#define MAX_RESTING_PARTS 128

/* What jobs look up stays cached in an overlay, and the launcher may be the one to free it. So it
 * serves only until its jobs have used this much CPU time, which bounds that work. */
#define OVERLAY_LIFE_CPU_US (200 * US_PER_MS)

struct kept_overlay {
	int fd; /* or -1, and init makes one */
	struct mount_ref mount;
	int64_t used_cpu_us;
};

struct box_parts {
	struct kept_overlay overlay;
	struct network network; /* without a descriptor, init makes one */
	struct cgroup cgroup; /* open while a box has them */
	char devices[DEVICES_PATH_SIZE], cgroup_name[32];
	int number; /* in both of those names */
	bool is_single_use;
};

/* A launcher's parts, between one box and the next. */
struct parts_store {
	const struct pool *pool;
	bool is_number_used[MAX_BOX_NUMBERS];
	int last_number;
	struct resting_parts {
		struct box_parts parts;
		int64_t since_us;
	} ring[MAX_RESTING_PARTS];
	unsigned first, count;
};

/* Parts that have rested, if possible on `mount`, or new ones. Unless this fails, they must be put
 * back. */
[[nodiscard]] int parts_take(struct parts_store *store, struct mount_ref mount,
			     struct box_parts *parts, struct error *err);
/* Unless they are for a single use, their cgroup must be closed and its memory's removed. */
void parts_put(struct parts_store *store, struct box_parts parts);
/* Closes the overlays of bundles that are no longer mounted. */
void parts_drop_stale(struct parts_store *store, const struct mounts *mounts);
/* Destroys those that were put back by that time. */
void parts_drop(struct parts_store *store, int64_t by_us);
