/* A box's root: a read-only overlay of its bundle, with its /dev, and nothing of the host.
 *
 * Locks and inotify watches belong to an inode, and an overlay gives the box inodes of its own. The
 * pages behind them are still shared. Making those inodes is a tenth of a short job's cost, so an
 * overlay may serve one box after another; sandbox/launcher/parts.h says when. It is kept in a
 * mount namespace in which no job runs. A job can change nothing in it but through a file that is
 * open. */
#pragma once

#include "lib/error.h"
#include "mounts/table.h"

/* Moves the caller into a new copy of the mount namespace `kept`. If that is -1, it is made first,
 * and the caller is to close it. `devices` is the folder that becomes /dev. */
[[nodiscard]] int overlay_enter(int *kept, struct mount_ref bundle, const char *devices,
				struct error *err);
