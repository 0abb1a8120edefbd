/* The reply of POST /api/v1/execute. */
#pragma once

#include "fcgi/native/request.h"

json_object *native_stage_reply(const struct stage_result *stage, enum encoding encoding);
/* Returns NULL on failure. */
json_object *native_job_reply(const struct native_request *request, const struct job_result *result,
			      struct error *err);
