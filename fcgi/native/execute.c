/* POST /api/v1/execute */
#include "fcgi/native/events.h"
#include "fcgi/native/native.h"
#include "fcgi/native/reply.h"

int native_execute(struct http *http, struct error *err)
{
	struct native_request request;
	if (!native_read_request(http, &request))
		return 0;
	struct events events;
	bool streams = events_are_wanted(http);
	if (streams && events_open(&events, http, &request, err) < 0)
		return -1;

	auto_judge_result struct judge_result result = JUDGE_RESULT_EMPTY;
	int status = request.judging.count ? judge_run(&http->caller, &request.job,
						       &request.judging, &result, err)
					   : job_run(&http->caller, &request.job, &result.job, err);
	json_object *reply = status < 0 ? NULL : native_reply(&request, &result, err);
	if (streams)
		events_close(&events, reply, err);
	else if (reply)
		http_reply(http, 200, reply);
	return reply ? 0 : -1;
}
