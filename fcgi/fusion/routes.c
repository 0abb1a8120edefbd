/* SandboxFusion's refusals, and its routes that run nothing. */
#include "fcgi/fusion/fusion.h"

#include <string.h>

#include "fcgi/fusion/body.h"
#include "lib/scope.h"

static void reply_detail(struct http *http, int status, const char *detail)
{
	json_object *reply = json_object_new_object();
	json_add_text(reply, "detail", detail);
	if (status == 500)
		json_add(reply, "traceback", json_object_new_array());
	http_reply(http, status, reply);
}

static bool is_malformed(const struct http *http, const struct error *err)
{
	if (http->body)
		return !json_object_is_type(http->body, json_type_object);
	return err->kind == ERROR_EMPTY_BODY || err->kind == ERROR_NOT_JSON;
}

static void refuse(struct http *http, int status, const struct error *err)
{
	if (status == 400 && is_malformed(http, err))
		body_refuse(http, err);
	else if (err->kind == ERROR_QUOTA)
		reply_detail(http, status, err->text);
	else /* verl retries 504 alone, and counts any other error as a wrong answer. */
		reply_detail(http, status == 429 || status == 503 ? 504 : status, err->text);
}

static int64_t queue_depth(const struct settings *settings)
{
	return settings->fusion_queue_depth;
}

int fusion_ping(struct http *http, [[maybe_unused]] struct error *err)
{
	http_reply(http, 200, json_object_new_string("pong"));
	return 0;
}

static int wrong_method(struct http *http, [[maybe_unused]] struct error *err)
{
	reply_detail(http, 405, "Method Not Allowed");
	return 0;
}

const struct dialect fusion_dialect = {
	.refuse = refuse,
	.wrong_method = wrong_method,
	.queue_depth = queue_depth,
};
