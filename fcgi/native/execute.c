/* POST /api/v1/execute */
#include "fcgi/native/native.h"
#include "fcgi/native/reply.h"

int native_execute(struct http *http, struct error *err)
{
	struct native_request request;
	if (!native_read_request(http, &request))
		return 0;
	auto_job_result struct job_result result = JOB_RESULT_EMPTY;
	if (job_run(&http->caller, &request.job, &result, err) < 0)
		return -1;
	json_object *reply = native_job_reply(&request, &result, err);
	if (!reply)
		return -1;
	http_reply(http, 200, reply);
	return 0;
}
