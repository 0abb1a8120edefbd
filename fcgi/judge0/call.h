/* What every route needs to know of its call, and how it refuses one. */
#pragma once

#include "fcgi/http/http.h"

/* Judge0 is two servers, whose languages' ids collide. The second is under /extra. */
enum edition {
	EDITION_CE,
	EDITION_EXTRA,
	EDITION_COUNT,
};

/* These name each in the manifests and in the store. */
#define CE_DIALECT "judge0"
#define EXTRA_DIALECT "judge0-extra"

enum edition judge0_edition(const struct http *http);
const char *judge0_edition_version(enum edition edition);

/* Joins the query to `body`, in which Judge0 then finds every parameter. The query wins. */
[[nodiscard]] int judge0_read_params(struct http *http, struct error *err);
/* One of those as text; "" if there is none. */
const char *judge0_param(const struct http *http, const char *name);
bool judge0_param_is_true(const struct http *http, const char *name);

/* Fails unless X-Auth-User is an admin key, or is absent and the caller's own key is one. */
[[nodiscard]] int judge0_check_admin(const struct http *http, struct error *err);
/* Replies as Rails does: {"status", "error"}. */
void judge0_reply_status(struct http *http, int status, const char *text);
