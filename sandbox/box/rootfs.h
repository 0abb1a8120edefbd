/* The mounts that are one box's own, on top of its root (overlay.h). Its init makes them before it
 * gives up its capabilities. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "lib/error.h"

[[nodiscard]] int rootfs_bind(const char *source, const char *target, bool writable,
			      struct error *err);
/* Returns a /proc of the caller's PID namespace, which is mounted nowhere. The kernel makes one
 * only where another is in sight, so call this before the root changes. */
[[nodiscard]] int rootfs_make_proc(struct error *err);
/* Mounts `proc` unless it is -1, the terminals, and the disk. `disk` gets the tmpfs behind /box,
 * /tmp, /dev/shm, /mnt and the read-only /layer, as its folders box/, tmp/, shm/, mnt/ and layer/.
 * It starts nearly full; `disk_control` is for the launcher to resize it. */
[[nodiscard]] int rootfs_furnish(int proc, int *disk, int *disk_control, struct error *err);
/* Sets the disk's size. It takes a capability, so a box cannot do it for itself. */
[[nodiscard]] int rootfs_resize(int disk_control, int64_t bytes, int64_t inodes, struct error *err);
