/* How a stored submission runs, with nobody waiting for it. */
#pragma once

#include "engine/store/jobs.h"
#include "fcgi/http/http.h"

/* The submissions of the request's key, in the edition that it calls. */
struct job_scope judge0_scope(const struct http *http);
