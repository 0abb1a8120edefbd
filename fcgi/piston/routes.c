#include "fcgi/piston/piston.h"

void piston_say(struct http *http, int status, const char *message)
{
	json_object *reply = json_object_new_object();
	json_add_text(reply, "message", message);
	http_reply(http, status, reply);
}

static void refuse(struct http *http, int status, const struct error *err)
{
	piston_say(http, status, err->text);
}

static int not_found(struct http *http, struct error *err)
{
	(void)err;
	piston_say(http, 404, "Not Found");
	return 0;
}

static int no_websocket(struct http *http, struct error *err)
{
	(void)err;
	piston_say(http, 501,
		   "FastCGI cannot carry a WebSocket; use sessions (/api/v2/session) for "
		   "interactive programs, or streaming (/api/v1/execute with "
		   "`Accept: text/event-stream`) for live output");
	return 0;
}

static int no_package_changes(struct http *http, struct error *err)
{
	(void)http;
	return fail_as(err, ERROR_FORBIDDEN,
		       "packages are installed and removed on the server, with the CLI: "
		       "`squashbox install LANGUAGE` and `squashbox uninstall LANGUAGE`");
}

static const struct route routes[] = {
	ROUTE("POST", "/api/v2/execute", piston_execute, INPUT_JOB),
	ROUTE("GET", "/api/v2/runtimes", piston_runtimes),
	ROUTE("GET", "/api/v2/packages", piston_packages),
	ROUTE("POST", "/api/v2/packages", no_package_changes),
	ROUTE("DELETE", "/api/v2/packages", no_package_changes),
	ROUTE("GET", "/api/v2/session", piston_session_poll),
	ROUTE("POST", "/api/v2/session", piston_session_act, INPUT_JSON),
	ROUTE(NULL, "/api/v2/connect", no_websocket),
	/* Clients of the hosted service have its prefix built in. */
	ROUTE("POST", "/api/v2/piston/execute", piston_execute, INPUT_JOB),
	ROUTE("GET", "/api/v2/piston/runtimes", piston_runtimes),
	ROUTE(NULL, "/api/v2/", not_found),
	ROUTE("GET", "/", piston_banner),
	{ 0 },
};

const struct dialect piston_dialect = { .routes = routes, .refuse = refuse };
