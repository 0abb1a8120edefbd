/* The body of POST /api/v2/execute, or a session's `execution`, as a job. */
#pragma once

#include "engine/job.h"

struct piston_reader {
	const struct catalog *catalog;
	const struct settings *settings; /* with the key's profile applied */
	struct arena *arena;
	bool for_session; /* the version is optional, stdin is unchanged, and time is longer */
};

/* The job points into `body` and the reader's arena. Faults come in Piston's order and words. */
[[nodiscard]] int piston_read_job(const struct piston_reader *reader, json_object *body,
				  struct job *job, struct error *err);
