/* Giving up root. No step can be undone. */
#pragma once

#include <sys/types.h>

#include "lib/error.h"

/* Lets a program that this process executes keep what it takes to enter a box and become its user.
 * Call it only inside the pool's user namespace, beyond which those capabilities mean nothing. */
[[nodiscard]] int privileges_keep_for_template(struct error *err);
/* Leaves every group, empties the bounding set, and sets no_new_privs. The capabilities that the
 * process has stay, also when its user changes. */
[[nodiscard]] int privileges_forbid_gains(struct error *err);
/* Takes `uid` as user and group, stops being dumpable, and dies with the parent from now on. */
[[nodiscard]] int privileges_become(uid_t uid, struct error *err);
/* Empties the other capability sets. */
[[nodiscard]] int privileges_drop(struct error *err);

/* The last three of those, in their order. */
[[nodiscard]] int privileges_give_up(uid_t uid, struct error *err);
