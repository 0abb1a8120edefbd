/* The reply of POST /api/v1/execute.
 * Ownership: it borrows from the result and the arena, which must last until it has been written.
 */
#pragma once

#include "fcgi/native/request.h"

json_object *native_test_reply(const struct native_request *request, size_t index,
			       const struct test_result *test);
/* Returns NULL on failure. */
json_object *native_reply(const struct native_request *request, const struct job_result *result,
			  struct arena *arena, struct error *err);
/* Adds the fields, from `status` on, of a job that could not be run. */
void native_add_failure(json_object *reply, const char *message);
/* With no needless digits. An unbounded score is null. */
void native_add_score(json_object *reply, const char *name, double score);
