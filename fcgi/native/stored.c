#include "fcgi/native/stored.h"

#include <stdio.h>

#include "engine/job_json.h"
#include "fcgi/native/native.h"
#include "fcgi/native/reply.h"

int stored_write_request(const struct native_request *request, struct new_job *job,
			 json_object **text, struct error *err)
{
	const struct language *language = request->job.program.language;
	snprintf(job->job.language, sizeof job->job.language, "%s@%s", language->id,
		 language->version);
	json_object *written = job_to_json(&request->job, err);
	if (!written)
		return -1;
	*text = json_object_new_object();
	json_add_text(*text, "output_encoding", encoding_names[request->output_encoding]);
	if (!json_add(*text, "job", written) || !(job->request = json_serialise(*text)).data)
		return fail_memory(err);
	return 0;
}

static void add_language(json_object *object, const struct stored_job *job)
{
	const char *at = strrchr(job->language, '@');
	struct bytes id = { job->language,
			    at ? (size_t)(at - job->language) : strlen(job->language) };
	json_add_bytes(object, "language", id, ENCODING_UTF8);
	json_add_text(object, "version", at ? at + 1 : "");
}

json_object *stored_summary(const struct stored_job *job)
{
	json_object *summary = json_object_new_object();
	json_add_text(summary, "id", job->id);
	json_add_text(summary, "state", job_state_names[job->state]);
	json_add_text(summary, "priority", job->is_low_priority ? "low" : "normal");
	add_language(summary, job);
	json_add_text(summary, "verdict", *job->outcome ? job->outcome : NULL);
	json_add_time(summary, "created_at", job->created_ms);
	json_add_time(summary, "finished_at", job->finished_ms);
	return summary;
}

int stored_opening(const struct stored_job *job, struct buffer *out, struct error *err)
{
	auto_json json_object *summary = stored_summary(job);
	struct bytes text = summary ? json_serialise(summary) : (struct bytes){ 0 };
	if (text.data)
		buffer_printf(out, "%.*s,\"result\":%s", (int)text.size - 1, text.data,
			      job->result_bytes ? "" : "null");
	return !text.data || out->failed ? fail_memory(err) : 0;
}

static int read_request(json_object *json, const struct catalog *catalog,
			struct native_request *request, struct error *err)
{
	int encoding = ENCODING_UTF8;
	if (json_get_choice(json, "output_encoding", encoding_names, ENCODING_COUNT, &encoding,
			    err) < 0 ||
	    job_from_json(json_object_object_get(json, "job"), catalog, &request->job, err) < 0)
		return -1;
	request->output_encoding = encoding;
	json_object_object_del(json, "job"); /* the job has its own copy */
	return 0;
}

static bool has_internal_error(const struct job_result *result)
{
	bool found = result->verdict == VERDICT_INTERNAL_ERROR;
	for (size_t i = 0; i < result->test_count; i++)
		found |= result->tests[i].run.verdict == VERDICT_INTERNAL_ERROR;
	return found;
}

static int run_request(struct caller *caller, const struct stored_job *job,
		       const struct native_request *request, struct job_ending *ending,
		       struct error *err)
{
	auto_job_result struct job_result result = JOB_RESULT_EMPTY;
	auto_arena struct arena arena = { 0 };
	json_object *reply = job_run(caller, &request->job, NULL, &result, err) < 0
				     ? NULL
				     : native_reply(request, &result, &arena, err);
	if (!reply)
		return -1;
	json_add_text(reply, "id", job->id);
	ending->is_our_fault = has_internal_error(&result);
	return job_ending_set(ending, reply, verdict_names[result.verdict], err);
}

static int run_job(struct caller *caller, const struct catalog *catalog,
		   const struct stored_job *job, json_object *json, struct job_ending *ending,
		   struct error *err)
{
	struct native_request request = { 0 };
	int status = read_request(json, catalog, &request, err) < 0
			     ? -1
			     : run_request(caller, job, &request, ending, err);
	job_free(&request.job);
	return status;
}

static int fail_job(const struct stored_job *job, const char *message, struct job_ending *ending,
		    struct error *err)
{
	json_object *reply = json_object_new_object();
	json_add_text(reply, "id", job->id);
	add_language(reply, job);
	native_add_failure(reply, message);
	return job_ending_set(ending, reply, verdict_names[VERDICT_INTERNAL_ERROR], err);
}

static int announce(const struct stored_job *job, struct bytes result, struct buffer *body,
		    struct error *err)
{
	if (stored_opening(job, body, err) < 0)
		return -1;
	buffer_append(body, result.data, result.size);
	buffer_append_text(body, "}");
	return 0;
}

const struct stored_dialect native_stored_dialect = {
	.name = "native",
	.callback_method = "POST",
	.run = run_job,
	.give_up = fail_job,
	.announce = announce,
};
