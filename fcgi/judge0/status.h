/* Judge0's statuses. The numbers are the API's, and are stored. */
#pragma once

#include "engine/store/stored_job.h"

enum judge0_status {
	STATUS_IN_QUEUE = 1,
	STATUS_PROCESSING,
	STATUS_ACCEPTED,
	STATUS_WRONG_ANSWER,
	STATUS_TIME_LIMIT,
	STATUS_COMPILATION_ERROR,
	STATUS_SIGSEGV,
	STATUS_SIGXFSZ,
	STATUS_SIGFPE,
	STATUS_SIGABRT,
	STATUS_NONZERO_EXIT,
	STATUS_OTHER_SIGNAL,
	STATUS_INTERNAL_ERROR,
	STATUS_EXEC_FORMAT_ERROR,
	STATUS_END,
};
extern const char *const judge0_status_names[STATUS_END];

/* From its state and its `outcome`, so that a poll need not read the result. */
enum judge0_status judge0_status_of(const struct stored_job *job);
/* {"id", "description"} */
json_object *judge0_status_json(enum judge0_status status);
