/* The certificates that the sender trusts: the system's, and those in callback_ca_file. */
#pragma once

#include "lib/config/settings.h"

/* Sets `file` to a copy in memory, which the caller closes, since the sender may be unable to read
 * the originals. It is -1 if there is neither. */
[[nodiscard]] int certificates_gather(const struct settings *settings, int *file,
				      struct error *err);
