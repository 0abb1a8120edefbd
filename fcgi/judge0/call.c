#include "fcgi/judge0/call.h"

#include "fcgi/http/stored.h"
#include "fcgi/judge0/judge0.h"

#define EXTRA_PATH "/extra/"

enum edition judge0_edition(const struct http *http)
{
	return strncmp(http->path, EXTRA_PATH, strlen(EXTRA_PATH)) ? EDITION_CE : EDITION_EXTRA;
}

const char *judge0_edition_version(enum edition edition)
{
	return edition == EDITION_CE ? "1.13.1" : "1.13.1-extra";
}

int judge0_read_params(struct http *http, struct error *err)
{
	auto_json json_object *query = NULL;
	if (http_read_query(http, &query, err) < 0)
		return -1;
	if (!http->body && !(http->body = json_object_new_object()))
		return fail_memory(err);
	json_object_object_foreach (query, name, value)
		if (!json_add(http->body, name, json_object_get(value)))
			return fail_memory(err);
	return 0;
}

const char *judge0_param(const struct http *http, const char *name)
{
	return json_text_at(http->body, name, "");
}

bool judge0_param_is_true(const struct http *http, const char *name)
{
	return strcmp(judge0_param(http, name), "true") == 0;
}

int judge0_check_admin(const struct http *http, struct error *err)
{
	const char *identity = http_param(http, "SQUASHBOX_USER");
	/* Strangers share the anonymous key, and must not list each other's submissions. */
	const struct key *own = http_is_anonymous(http) ? NULL : http->key;
	const struct key *user = *identity ? keys_find(http->keys, identity) : own;
	if (!user || !user->settings.admin)
		return fail_as(err, ERROR_FORBIDDEN, "this route needs an admin key");
	return 0;
}

static void reply_nothing(struct http *http, int status)
{
	http_reply_bytes(http, status, "text/plain; charset=utf-8", text_bytes(""));
}

int judge0_authenticate(struct http *http, [[maybe_unused]] struct error *err)
{
	reply_nothing(http, 200);
	return 0;
}

int judge0_authorize(struct http *http, struct error *err)
{
	return judge0_check_admin(http, err) < 0 ? -1 : judge0_authenticate(http, err);
}

void judge0_reply_status(struct http *http, int status, const char *text)
{
	json_object *reply = json_object_new_object();
	json_add_int(reply, "status", status);
	json_add_text(reply, "error", text);
	http_reply(http, status, reply);
}

/* `cause` may be NULL. It stands apart, since clients compare the error's text. */
static void reply_error(struct http *http, int status, const char *text, const char *cause)
{
	json_object *reply = json_object_new_object();
	json_add_text(reply, "error", text);
	if (cause)
		json_add_text(reply, "message", cause);
	http_reply(http, status, reply);
}

static void refuse(struct http *http, int status, const struct error *err)
{
	if (status == 401 || status == 403)
		reply_nothing(http, status);
	else if (status == 404 || err->kind == ERROR_NOT_JSON)
		judge0_reply_status(http, status, http_reason(status));
	/* Only the quota of CPU time has a known end. The others are the store's bounds. */
	else if (err->kind == ERROR_QUOTA && !http->retry_after_s)
		reply_error(http, 503, "queue is full", err->text);
	else
		reply_error(http, status, err->text, NULL);
}

static int no_such_route([[maybe_unused]] struct http *http, struct error *err)
{
	return fail_as(err, ERROR_NOT_FOUND, "no such route");
}

const struct dialect judge0_dialect = { .refuse = refuse,
					.wrong_method = no_such_route,
					.accepts_forms = true };
