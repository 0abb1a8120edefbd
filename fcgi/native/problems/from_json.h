/* A problem that is sent as the judging fields and the limits of POST /api/v1/execute. */
#pragma once

#include "engine/problems/options.h"
#include "fcgi/http/http.h"

/* Makes a draft of the request's `body`, and adds its contents to `writer`. Returns 1, or 0 if it
 * has replied with a refusal. Release `draft` even if this fails. */
[[nodiscard]] int problem_from_json(struct http *http, struct problem_writer *writer,
				    struct problem_options *options, json_object **draft,
				    struct error *err);
