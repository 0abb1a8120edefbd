/* The mount and user namespaces that all launchers of a pool share.
 *
 * In that mount namespace, /dev/shm is a private tmpfs. It holds the pool's tables, mount points
 * and device nodes, so all of them vanish with the pool's last process, however that ends. */
#pragma once

#include <sys/types.h>

#include "lib/config/settings.h"

#define POOL_EXTRAS_DIR "/dev/shm/extras" /* what every box sees beside its bundle */
#define POOL_DEVICES_DIR "/dev/shm/dev" /* and with numbers after it, those of the boxes */
#define POOL_USER_NAMESPACE "/dev/shm/user-namespace"
#define POOL_WORKERS_DIR "/dev/shm/workers"

/* From uid_base up: the user namespace's owner, the workers, then a block for each launcher. */
#define UID_WORKERS 65536
#define UID_BLOCK_SIZE 1024
#define UID_BLOCKS 1024

/* Each leaves the caller in the mount namespace, and outside the user namespace. */
[[nodiscard]] int namespaces_create(const struct settings *settings, uid_t worker_uid,
				    struct error *err);
[[nodiscard]] int namespaces_join(pid_t member, struct error *err);
/* Returns a mount namespace for boxes to copy. It follows the pool's /dev/shm, and has a /proc and
 * nothing else, so a box costs the same however many mounts the host has. */
[[nodiscard]] int namespaces_create_base(struct error *err);
