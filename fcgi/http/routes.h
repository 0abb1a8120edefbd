/* What a row of routes.def becomes, and what an API supplies beside its handlers. */
#pragma once

#include "fcgi/http/http.h"

/* Replies, or fails and leaves the reply to the dialect, by the kind of error. */
typedef int route_handler(struct http *http, struct error *err);

enum route_input {
	INPUT_NONE,
	INPUT_RAW, /* bytes of any type, which the handler takes with http_copy_body */
	INPUT_FIELDS, /* `body`, but no place in the queue: it never waits behind jobs */
	INPUT_JOB, /* `body` and a place in the queue; see access_admit_job */
};

enum route_access {
	ACCESS_KEY,
	ACCESS_OPEN,
	ACCESS_ADMIN
};

enum route_rate {
	RATE_REFUSE,
	RATE_WAIT,
	RATE_FREE
};

struct route {
	const char *method, *path;
	const struct dialect *dialect;
	route_handler *handle;
	enum route_input input;
	enum route_access access;
	enum route_rate rate;
};

/* One API: how it words a refusal, and when it gets one. */
struct dialect {
	void (*refuse)(struct http *http, int status, const struct error *err);
	route_handler *wrong_method; /* NULL if that is an unknown route like any other */
	int64_t (*queue_depth)(const struct settings *settings); /* NULL for the usual setting */
	bool accepts_forms; /* beside JSON */
};

struct route_table {
	const struct route *routes;
	size_t count;
	const struct dialect *fallback; /* refuses a request for no route */
};
