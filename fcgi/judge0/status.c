#include "fcgi/judge0/status.h"

#include <stdlib.h>

const char *const judge0_status_names[STATUS_END] = {
	[STATUS_IN_QUEUE] = "In Queue",
	[STATUS_PROCESSING] = "Processing",
	[STATUS_ACCEPTED] = "Accepted",
	[STATUS_WRONG_ANSWER] = "Wrong Answer",
	[STATUS_TIME_LIMIT] = "Time Limit Exceeded",
	[STATUS_COMPILATION_ERROR] = "Compilation Error",
	[STATUS_SIGSEGV] = "Runtime Error (SIGSEGV)",
	[STATUS_SIGXFSZ] = "Runtime Error (SIGXFSZ)",
	[STATUS_SIGFPE] = "Runtime Error (SIGFPE)",
	[STATUS_SIGABRT] = "Runtime Error (SIGABRT)",
	[STATUS_NONZERO_EXIT] = "Runtime Error (NZEC)",
	[STATUS_OTHER_SIGNAL] = "Runtime Error (Other)",
	[STATUS_INTERNAL_ERROR] = "Internal Error",
	[STATUS_EXEC_FORMAT_ERROR] = "Exec Format Error",
};

enum judge0_status judge0_status_of(const struct stored_job *job)
{
	if (!job_has_ended(job))
		return job->state == JOB_QUEUED ? STATUS_IN_QUEUE : STATUS_PROCESSING;
	long id = strtol(job->outcome, NULL, 10);
	return id >= STATUS_ACCEPTED && id < STATUS_END ? (enum judge0_status)id
							: STATUS_INTERNAL_ERROR;
}

json_object *judge0_status_json(enum judge0_status status)
{
	json_object *object = json_object_new_object();
	json_add_int(object, "id", status);
	json_add_text(object, "description", judge0_status_names[status]);
	return object;
}
