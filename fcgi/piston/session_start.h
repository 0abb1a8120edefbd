/* The action `start` of POST /api/v2/session. */
#pragma once

#include "engine/session/session.h"
#include "fcgi/http/http.h"

/* Checks the request's `mode` and `execution`, starts the job, and adds its limits to `reply`.
 * `user` is the name under which the start counts against `session_start_rate`. */
[[nodiscard]] int piston_start_session(struct http *http, const struct session_id *id,
				       const char *user, json_object *reply, struct error *err);
