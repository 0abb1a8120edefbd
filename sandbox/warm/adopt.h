/* Warm starts, as a box's init sees them. docs/internals/warm-start.md describes the protocol.
 *
 * A template is an interpreter that the bundle starts, and that forks a child into each new box.
 * Trust: it comes from the bundle, never sees a job, and has capabilities only within the pool's
 * user namespace. Its child gets the job only after init has found it confined as init itself is.
 */
#pragma once

#include <sys/types.h>

#include "lib/archive.h"

#define TEMPLATE_PROGRAM "/opt/harness/template"

/* Replaces a built box's init with the bundle's template. Returns only on failure. */
[[nodiscard]] int warm_become_template(int socket, int profile, struct error *err);
/* Waits for a template's child on `link`. Returns its pid, or 0 if none came. It fails if one came
 * that is not confined. */
[[nodiscard]] pid_t warm_adopt(int link, struct error *err);
/* Gives that child the command in `texts`, and descriptors 0 to 2. Returns 0, or why it could not.
 */
int warm_hand_over(int link, const struct buffer texts[ARCHIVE_KIND_COUNT], int64_t stack_bytes);
