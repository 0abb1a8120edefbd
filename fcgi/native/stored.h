/* The stored jobs of our own API. A request is {"job": as in engine/job_json.h, "output_encoding"},
 * and a result is the reply of POST /api/v1/execute. The language's label is ID@VERSION.
 * With a problem, the job is the "submission" alone, beside "problem" and the sender's "key_id". */
#pragma once

#include "engine/store/jobs.h"
#include "fcgi/native/request.h"

/* Fills in the `language` and the `request` of `job`. The second points into `*text`. */
[[nodiscard]] int stored_write_request(const struct native_request *request, const struct key *key,
				       struct new_job *job, json_object **text, struct error *err);
/* A job without its result. */
json_object *stored_summary(const struct stored_job *job);
/* Appends all of a job's JSON that comes before its result, which a "}" must follow. */
[[nodiscard]] int stored_opening(const struct stored_job *job, struct buffer *out,
				 struct error *err);
