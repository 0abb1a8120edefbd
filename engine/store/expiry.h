/* What the store does with the passing of time. */
#pragma once

#include "engine/store/sql.h"
#include "engine/store/stored_job.h"

/* Forgets ended jobs and undelivered callbacks that are too old, fails jobs that have waited too
 * long, and gives free pages back to the disk. It does a little at a time, as other writers wait
 * meanwhile, and returns 1 if there may be more. */
[[nodiscard]] int expiry_sweep(struct sql *sql, const struct stored_dialects *dialects,
			       int64_t now_ms, struct error *err);
