/* From a path to its handler, with all that comes before one: identity, rate, queue and body. */
#pragma once

#include "fcgi/http.h"

/* How one API words a refusal, and when it gets one. */
struct dialect {
	void (*refuse)(struct http *http, int status, const struct error *err);
	bool waits_for_rate; /* a job over its key's rate waits, and is not refused */
	int64_t (*queue_depth)(const struct settings *settings); /* NULL for the usual setting */
};

enum route_access {
	ACCESS_KEY,
	ACCESS_OPEN,
	ACCESS_ADMIN
};

enum route_input {
	INPUT_NONE,
	INPUT_JSON, /* a body, but no place in the queue: it never waits behind jobs */
	INPUT_JOB, /* a body and a place in the queue; refused while the pool drains */
};

struct route {
	const char *method; /* NULL matches any */
	const char *path; /* one that ends in a slash, other than "/", matches all below it */
	/* Replies, or fails and leaves the reply to the dialect, by the kind of error. */
	int (*handle)(struct http *http, struct error *err);
	const struct dialect *dialect;
	enum route_input input;
	enum route_access access;
};

/* Searched in this order. Each ends with an entry that has no path. */
extern const struct route native_routes[], piston_routes[], fusion_routes[];

void routes_dispatch(struct http *http);
