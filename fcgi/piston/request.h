/* The body of POST /api/v2/execute, or a session's `execution`, as a job. */
#pragma once

#include "engine/job.h"
#include "fcgi/piston/faults.h"

enum piston_use {
	PISTON_BATCH,
	PISTON_SESSION, /* the version is optional, stdin is unchanged, and time is longer */
	PISTON_NATIVE_SESSION, /* the same, with the languages of our own API */
};

/* The reader's settings have the key's profile applied. The job is not yet detached. */
[[nodiscard]] int piston_read_job(struct reader reader, json_object *body, enum piston_use use,
				  struct job *job, struct error *err);
/* The limits that a job has, under the names and in the units of the request. */
json_object *piston_limits_reply(const struct program *program);
