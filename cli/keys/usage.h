/* squashbox key usage */
#pragma once

#include "cli/cli.h"

/* One key's days, or with no `name` a line for each key. It leaves the process without privileges.
 */
[[nodiscard]] int key_usage_print(struct cli *cli, const char *name, bool as_json,
				  struct error *err);
