#include "fcgi/native/native.h"

#define ROUTE(method, path, handler, input, access)                   \
	{                                                             \
		method, path, handler, &native_dialect, input, access \
	}

const struct route native_routes[] = {
	ROUTE("POST", "/api/v1/execute", native_execute, INPUT_JOB, ACCESS_KEY),
	ROUTE("GET", "/api/v1/languages", native_languages, INPUT_NONE, ACCESS_KEY),
	ROUTE("DELETE", "/api/v1/system/cache/", native_clear_cache, INPUT_NONE, ACCESS_ADMIN),
	ROUTE("GET", "/healthz", native_healthz, INPUT_NONE, ACCESS_OPEN),
	ROUTE("GET", "/readyz", native_readyz, INPUT_NONE, ACCESS_OPEN),
	ROUTE("GET", "/health", native_health, INPUT_NONE, ACCESS_KEY),
	ROUTE("GET", "/metrics", native_metrics, INPUT_NONE, ACCESS_ADMIN),
	{ 0 },
};
