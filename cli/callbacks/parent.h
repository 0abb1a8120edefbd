/* The part of `squashbox callbacks` that stays root. It forks the sender, and only then reads the
 * keys' tokens, to answer for their secrets. It opens neither the store's files nor a connection.
 */
#pragma once

#include "lib/config/settings.h"

/* Runs until SIGTERM, SIGINT or SIGHUP, and fails if the sender ends before that. */
[[nodiscard]] int callbacks_run(const struct settings *settings, struct error *err);
/* Whether that runs for this instance. Only root can tell. */
bool callbacks_are_running(const struct settings *settings);
