#include "fcgi/native/native.h"

static const struct route routes[] = {
	ROUTE("POST", "/api/v1/execute", native_execute, INPUT_JOB),
	ROUTE("GET", "/api/v1/languages", native_languages),
	ROUTE("DELETE", "/api/v1/system/cache/", native_clear_cache, INPUT_NONE, ACCESS_ADMIN),
	ROUTE("GET", "/healthz", native_healthz, INPUT_NONE, ACCESS_OPEN),
	ROUTE("GET", "/readyz", native_readyz, INPUT_NONE, ACCESS_OPEN),
	ROUTE("GET", "/health", native_health),
	ROUTE("GET", "/metrics", native_metrics, INPUT_NONE, ACCESS_ADMIN),
	{ 0 },
};

const struct dialect native_dialect = { .routes = routes, .refuse = native_refuse_error };
