/* What the routes of /api/v1/problems have in common. */
#pragma once

#include "engine/problems/stored/view.h"
#include "fcgi/http/http.h"

[[nodiscard]] int problems_open_viewer(const struct http *http, struct problem_viewer *viewer,
				       struct error *err);
/* Strangers share the anonymous key, and could replace each other's problems. */
[[nodiscard]] int problems_check_may_change(const struct http *http, struct error *err);
/* Sets `sharing`, which the caller releases, if the body has `shared_with`. */
[[nodiscard]] int problems_read_sharing(struct http *http, json_object **sharing,
					struct error *err);
