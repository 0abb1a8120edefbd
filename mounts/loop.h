/* Loop mounts of bundle images, through libmount. */
#pragma once

#include "lib/error.h"

/* Mounts the open file read-only. The loop device frees itself once the last copy of the mount is
 * gone. Fails with ERROR_BUSY if the file was replaced meanwhile. */
[[nodiscard]] int loop_mount(int image, const char *target, struct error *err);
/* Detaches all that is mounted on `target`. */
void loop_unmount(const char *target);
