/* A box's resource limits. Memory, tasks and time are limited by its cgroup instead. */
#pragma once

#include <stdbool.h>
#include <sys/resource.h>
#include <sys/types.h>

#include "lib/error.h"

/* `process` is 0 for the caller. The limit is cut to the hard one that the process has. */
[[nodiscard]] int rlimits_set(pid_t process, int resource, rlim_t soft, bool hard_too,
			      struct error *err);
/* Sets those that are the same for every job. */
[[nodiscard]] int rlimits_set_fixed(struct error *err);
