/* Reading one submission from a request, with the coercions and the messages of Rails. */
#pragma once

#include "fcgi/judge0/call.h"
#include "fcgi/judge0/submission.h"

/* `submission` points into `fields` and `arena`. If it is not valid, this still returns 0, and sets
 * `faults` to Judge0's {"field": ["text"]}, which the caller owns. */
[[nodiscard]] int judge0_read_submission(struct http *http, json_object *fields,
					 struct arena *arena, struct judge0_submission *submission,
					 json_object **faults, struct error *err);
