/* A job that names a stored problem.
 * Trust: a key that only uses the problem sends its program, and has no say in how that is run. */
#pragma once

#include "fcgi/http/fields.h"
#include "fcgi/native/request.h"

/* Opens the body's `problem`, if it has one, as the request's. */
[[nodiscard]] int submission_open(struct http *http, struct native_request *request,
				  struct error *err);
/* In place of read_judging: it refuses the fields that the problem decides. */
void submission_read(struct reader *reader, const struct place *body, bool is_owner,
		     struct job *job);
/* Makes the request's job a judgement of its problem, if it has one. */
[[nodiscard]] int submission_apply(struct native_request *request, struct error *err);
/* The same, and then it is ready to run. */
[[nodiscard]] int submission_prepare(struct native_request *request, struct caller *caller,
				     struct error *err);
/* Says in `reply`, which may be NULL, which problem and revision it is about. */
void submission_add_to_reply(const struct native_request *request, json_object *reply);
