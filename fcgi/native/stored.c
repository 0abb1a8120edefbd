#include "fcgi/native/stored.h"

#include <stdio.h>

#include "engine/job_json.h"
#include "engine/problems/work.h"
#include "fcgi/native/native.h"
#include "fcgi/native/problems/submission.h"
#include "fcgi/native/reply.h"

/* A release that knows no problems must not take a submission for a plain job, and pass it. */
static const char *job_field(bool has_problem)
{
	return has_problem ? "submission" : "job";
}

/* With its owner, so that no problem that is stored or shared later can take its place. */
static void add_problem(json_object *text, const struct problem_id *id, const struct key *key)
{
	char name[KEY_NAME_SIZE + PROBLEM_NAME_SIZE];
	snprintf(name, sizeof name, "%s:%s", id->owner.name, id->name);
	json_add_text(text, "problem", name);
	json_add_text(text, "key_id", key->id);
}

int stored_write_request(const struct native_request *request, const struct key *key,
			 struct new_job *job, json_object **text, struct error *err)
{
	const struct language *language = request->job.program.language;
	snprintf(job->job.language, sizeof job->job.language, "%s@%s", language->id,
		 language->version);
	json_object *written = job_to_json(&request->job, err);
	if (!written)
		return -1;
	*text = json_object_new_object();
	json_add_text(*text, "output_encoding", encoding_names[request->output_encoding]);
	bool has_problem = request->problem.description;
	if (has_problem)
		add_problem(*text, &request->problem.id, key);
	if (!json_add(*text, job_field(has_problem), written) ||
	    !(job->request = json_serialise(*text)).data)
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

/* A job is claimed ahead of its turn, and must get the revision that is current when that comes. */
static int open_problem(struct caller *caller, json_object *json, struct native_request *request,
			struct error *err)
{
	auto_arena struct arena arena = { 0 };
	const char *identity =
		arena_printf(&arena, "%s:%s", caller->key, json_text_at(json, "key_id", ""));
	if (!identity)
		return fail_memory(err);
	struct work work;
	bool is_open = work_begin(&work, caller, err) == 0 &&
		       problem_take(caller->engine->problems, identity,
				    json_text_at(json, "problem", ""), &request->problem, err) == 0;
	work_end(&work);
	return is_open ? submission_prepare(&request->problem, &request->job, caller, err) : -1;
}

static int read_request(struct caller *caller, json_object *json, const struct catalog *catalog,
			struct native_request *request, struct error *err)
{
	int encoding = ENCODING_UTF8;
	bool has_problem = json_at(json, "problem");
	if (json_get_choice(json, "output_encoding", encoding_names, ENCODING_COUNT, &encoding,
			    err) < 0 ||
	    job_from_json(json_at(json, job_field(has_problem)), catalog, &request->job, err) < 0)
		return -1;
	request->output_encoding = encoding;
	json_object_object_del(json, job_field(has_problem)); /* the job has its own copy */
	return has_problem ? open_problem(caller, json, request, err) : 0;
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
	submission_add_to_reply(&request->problem, reply);
	ending->is_our_fault = has_internal_error(&result);
	return job_ending_set(ending, reply, verdict_names[result.verdict], err);
}

static int run_job(struct caller *caller, const struct catalog *catalog,
		   const struct stored_job *job, json_object *json, struct job_ending *ending,
		   struct error *err)
{
	struct native_request request = { 0 };
	int status = read_request(caller, json, catalog, &request, err) < 0
			     ? -1
			     : run_request(caller, job, &request, ending, err);
	native_request_free(&request);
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
