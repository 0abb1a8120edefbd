#include "fcgi/judge0/fetch.h"

#include <inttypes.h>

#include "engine/kept.h"
#include "engine/store/listing.h"
#include "fcgi/http/stored.h"
#include "fcgi/judge0/call.h"
#include "fcgi/judge0/judge0.h"
#include "fcgi/judge0/status.h"
#include "fcgi/judge0/stored.h"
#include "fcgi/judge0/token.h"

#define USUAL_PER_PAGE 20
#define MAX_PER_PAGE 1000

int judge0_begin_view(struct http *http, struct judge0_view *view, struct error *err)
{
	if (judge0_read_params(http, err) < 0)
		return -1;
	return judge0_read_view(judge0_param(http, "fields"),
				judge0_param_is_true(http, "base64_encoded"), view, err);
}

int judge0_check_batch_size(const struct http *http, size_t count, struct error *err)
{
	int64_t most = http->caller.settings->judge0_max_batch;
	if (!count)
		return fail_invalid(err, "there should be at least one submission in a batch");
	if ((int64_t)count > most)
		return fail_invalid(
			err,
			"number of submissions in a batch should be less than or equal to %" PRId64,
			most);
	return 0;
}

/* Reads only the parts that the view needs. Returns NULL on failure. */
static json_object *load(struct http *http, struct judge0_view view, const struct stored_job *job,
			 struct arena *arena, struct error *err)
{
	struct job_scope scope = judge0_scope(http);
	struct buffer parts[2] = { 0 };
	bool is_read =
		(!judge0_view_needs(view, JOB_REQUEST) ||
		 http_read_job(http, &scope, job, JOB_REQUEST, &parts[JOB_REQUEST], err) == 0) &&
		(!judge0_view_needs(view, JOB_RESULT) || !job_has_ended(job) ||
		 http_read_job(http, &scope, job, JOB_RESULT, &parts[JOB_RESULT], err) == 0);
	json_object *submission = is_read ? judge0_render(view, job, parts, arena, err) : NULL;
	buffer_free(&parts[JOB_REQUEST]);
	buffer_free(&parts[JOB_RESULT]);
	return submission;
}

int judge0_reply_submission(struct http *http, int status, struct judge0_view view,
			    const struct stored_job *job, struct error *err)
{
	json_object *submission = load(http, view, job, &http->arena, err);
	if (!submission)
		return -1;
	http_reply(http, status, submission);
	return 0;
}

/* One that has no id, or is gone by now, is null. */
static int put_item(struct http *http, const char *opening, struct judge0_view view,
		    const struct stored_job *job, struct error *err)
{
	int64_t kept_bytes = http->caller.kept_bytes;
	auto_arena struct arena arena = { 0 };
	auto_json json_object *submission = *job->id ? load(http, view, job, &arena, err) : NULL;
	if (!submission && *job->id && err->kind != ERROR_NOT_FOUND)
		return -1;
	http_put_json(http, opening, submission);
	caller_keep(&http->caller, kept_bytes - http->caller.kept_bytes);
	return 0;
}

/* Only one submission is in memory at a time. `meta` may be NULL. */
static int reply_list(struct http *http, struct judge0_view view, const struct stored_job *jobs,
		      size_t count, json_object *meta, struct error *err)
{
	http_start_reply(http, 200, HTTP_JSON_TYPE, -1);
	if (strcmp(http->method, "HEAD") == 0)
		return 0;
	int64_t before_us = clock_us(CLOCK_THREAD_CPUTIME_ID);
	int status = 0;
	for (size_t i = 0; i < count && status == 0 && !FCGX_GetError(http->fcgi.out); i++)
		status = put_item(http, i ? "," : "{\"submissions\":[", view, &jobs[i], err);
	if (status < 0)
		http_abort(http);
	if (meta)
		http_put_json(http, count ? "],\"meta\":" : "{\"submissions\":[],\"meta\":", meta);
	http_write(http, text_bytes(meta ? "}" : "]}"));
	http_charge_cpu(http, clock_us(CLOCK_THREAD_CPUTIME_ID) - before_us);
	return status;
}

/* Returns 1 if it is found. Another node's token is an error, so that nobody takes it for lost. */
static int find(struct http *http, const char *token, struct stored_job *job, struct error *err)
{
	struct job_scope scope = judge0_scope(http);
	if (jobs_find(&scope, token, job, err) == 0)
		return 1;
	*job = (struct stored_job){ 0 };
	if (err->kind != ERROR_NOT_FOUND)
		return -1;
	if (judge0_token_is_foreign(http->server->settings->node_name, token))
		return fail_as(err, ERROR_NOT_FOUND, "the token %s belongs to another node", token);
	return 0;
}

/* Returns 1 if the path's token is found. Otherwise it has replied, or fails. */
static int find_in_path(struct http *http, struct stored_job *job, struct error *err)
{
	const char *token;
	if (http_path_param(http, "token", &token, err) < 0)
		return -1;
	int found = find(http, token, job, err);
	if (found > 0 || (found < 0 && err->kind != ERROR_NOT_FOUND))
		return found;
	judge0_reply_status(http, 404, found ? err->text : http_reason(404));
	return 0;
}

int judge0_show(struct http *http, struct error *err)
{
	struct judge0_view view;
	struct stored_job job;
	int found = judge0_begin_view(http, &view, err) < 0 ? -1 : find_in_path(http, &job, err);
	return found <= 0 ? found : judge0_reply_submission(http, 200, view, &job, err);
}

/* As Ruby splits: an empty item counts, unless it is at the end. */
static int read_tokens(struct http *http, struct strings *tokens, struct error *err)
{
	const char *header = http_param(http, "HTTP_TOKENS");
	struct bytes list = bytes_trim(text_bytes(*header ? header : judge0_param(http, "tokens")));
	while (list.size && list.data[list.size - 1] == ',')
		list.size--;
	tokens->count = list.size > 0;
	for (size_t i = 0; i < list.size; i++)
		tokens->count += list.data[i] == ',';
	if (judge0_check_batch_size(http, tokens->count, err) < 0)
		return -1;
	char *rest = arena_printf(&http->arena, "%.*s", (int)list.size, list.data);
	tokens->items = arena_array(&http->arena, tokens->count, sizeof *tokens->items);
	if (!rest || !tokens->items)
		return fail_memory(err);
	for (size_t i = 0; i < tokens->count; i++)
		tokens->items[i] = strsep(&rest, ",");
	return 0;
}

int judge0_show_batch(struct http *http, struct error *err)
{
	struct judge0_view view;
	struct strings tokens;
	if (judge0_begin_view(http, &view, err) < 0 || read_tokens(http, &tokens, err) < 0)
		return -1;
	struct stored_job *jobs = arena_array(&http->arena, tokens.count, sizeof *jobs);
	if (!jobs)
		return fail_memory(err);
	for (size_t i = 0; i < tokens.count; i++) {
		if (find(http, tokens.items[i], &jobs[i], err) >= 0)
			continue;
		if (err->kind != ERROR_NOT_FOUND)
			return -1;
		err->kind = ERROR_INVALID;
		return fail_context(err, "poll together only tokens with the same second group");
	}
	return reply_list(http, view, jobs, tokens.count, NULL, err);
}

static int read_count(const struct http *http, const char *name, int64_t fallback, int64_t lowest,
		      int64_t *count, struct error *err)
{
	const char *text = judge0_param(http, name);
	*count = *text ? strtoll(text, NULL, 10) : fallback;
	if (*count < lowest || *count > INT32_MAX)
		return fail_invalid(err, "invalid %s: %" PRId64, name, *count);
	return 0;
}

static json_object *describe_page(int64_t page, int64_t per_page, const int64_t *counts)
{
	int64_t total = 0;
	for (int state = 0; state < JOB_STATE_COUNT; state++)
		total += counts[state];
	int64_t pages = per_page ? greatest((total + per_page - 1) / per_page, 1) : 1;
	json_object *meta = json_object_new_object();
	json_add_int(meta, "current_page", page);
	json_add(meta, "next_page", page < pages ? json_object_new_int64(page + 1) : NULL);
	json_add(meta, "prev_page", page > 1 ? json_object_new_int64(page - 1) : NULL);
	json_add_int(meta, "total_pages", pages);
	json_add_int(meta, "total_count", total);
	return meta;
}

int judge0_list(struct http *http, struct error *err)
{
	struct judge0_view view;
	struct job_scope scope = judge0_scope(http);
	struct job_page page = { .state = -1, .before = INT64_MAX };
	int64_t number, counts[JOB_STATE_COUNT];
	if (judge0_check_admin(http, err) < 0 || judge0_begin_view(http, &view, err) < 0 ||
	    read_count(http, "page", 1, 1, &number, err) < 0 ||
	    read_count(http, "per_page", USUAL_PER_PAGE, 0, &page.limit, err) < 0)
		return -1;
	if (page.limit > MAX_PER_PAGE)
		return fail_invalid(err, "invalid per_page: %" PRId64 " (maximum is %d)",
				    page.limit, MAX_PER_PAGE);
	page.skip = (number - 1) * page.limit;
	if (!(page.jobs = arena_array(&http->arena, (size_t)page.limit, sizeof *page.jobs)))
		return fail_memory(err);
	if (jobs_list(&scope, &page, err) < 0 || jobs_count(&scope, counts, err) < 0)
		return -1;
	auto_json json_object *meta = describe_page(number, page.limit, counts);
	return meta ? reply_list(http, view, page.jobs, page.count, meta, err) : fail_memory(err);
}

static int delete_found(struct http *http, struct judge0_view view, const struct stored_job *job,
			struct error *err)
{
	enum judge0_status status = judge0_status_of(job);
	if (!job_has_ended(job))
		return fail_invalid(err,
				    "submission cannot be deleted because its status is %d (%s)",
				    status, judge0_status_names[status]);
	struct job_scope scope = judge0_scope(http);
	struct stored_job deleted;
	view.is_base64 = true;
	auto_json json_object *submission = load(http, view, job, &http->arena, err);
	if (!submission || jobs_delete(&scope, job->id, &deleted, err) < 0)
		return -1;
	http_reply(http, 200, json_object_get(submission));
	return 0;
}

int judge0_delete(struct http *http, struct error *err)
{
	struct judge0_view view;
	struct stored_job job;
	if (judge0_check_admin(http, err) < 0 || judge0_begin_view(http, &view, err) < 0)
		return -1;
	if (!http->caller.settings->judge0_allow_delete)
		return fail_invalid(err, "delete not allowed");
	int found = find_in_path(http, &job, err);
	return found <= 0 ? found : delete_found(http, view, &job, err);
}
