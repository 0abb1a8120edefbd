/* A session that runs one program, whose input comes and whose output is polled while it runs. */
#pragma once

#include "engine/session/runner.h"

extern const struct session_kind interactive_sessions;

/* Returns NULL on failure. */
struct sessions *interactive_open(struct engine *engine, struct error *err);
/* session_runner_start, for a plan that lacks its sessions and its driver. A program that
 * writes more than the session holds is stopped, unless `keeps_tail`; see tail.h. */
[[nodiscard]] int interactive_start(struct engine *engine, struct session_plan plan,
				    struct job *job, bool keeps_tail, struct error *err);
