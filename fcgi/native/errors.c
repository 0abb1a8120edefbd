/* Chadbox's error bodies, each with a `message` added. */
#include "fcgi/native/native.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

void native_refuse(struct http *http, int status, const char *error, json_object *details,
		   const char *message)
{
	json_object *reply = json_object_new_object();
	json_add_text(reply, "error", error);
	if (details)
		json_add(reply, "details", details);
	json_add_text(reply, "message", message);
	http_reply(http, status, reply);
}

bool native_check_faults(struct http *http, const struct reader *reader)
{
	if (reader->faults)
		native_refuse(http, reader->first.kind == ERROR_INVALID ? 400 : 500,
			      "Invalid payload", reader->report, reader->first.text);
	return !reader->faults;
}

bool native_check_language_name(struct http *http, const char *name)
{
	bool valid = *name && strlen(name) <= 64;
	for (const char *letter = name; *letter; letter++)
		valid &= isalnum((unsigned char)*letter) || strchr("+#._-", *letter);
	if (!valid)
		native_refuse(http, 400, "Invalid language identifier.", NULL,
			      "language must be up to 64 letters, digits and signs from +#._-");
	return valid;
}

/* Chadbox's web framework names the faults of a body. */
static const char *const framework_codes[ERROR_KIND_COUNT] = {
	[ERROR_TOO_LARGE] = "FST_ERR_CTP_BODY_TOO_LARGE",
	[ERROR_EMPTY_BODY] = "FST_ERR_CTP_EMPTY_JSON_BODY",
	[ERROR_NOT_JSON] = "FST_ERR_CTP_INVALID_JSON_BODY",
	[ERROR_TOO_MANY] = "FST_ERR_CTP_INVALID_JSON_BODY",
};

static void refuse(struct http *http, int status, const struct error *err)
{
	json_object *reply = json_object_new_object();
	json_add_int(reply, "statusCode", status);
	if (framework_codes[err->kind])
		json_add_text(reply, "code", framework_codes[err->kind]);
	json_add_text(reply, "error", status == 500 ? "Execution failed" : http_reason(status));
	if (status == 500)
		json_add_text(reply, "details", err->text);
	json_add_text(reply, "message", err->text);
	http_reply(http, status, reply);
}

const struct dialect native_dialect = { .refuse = refuse };
