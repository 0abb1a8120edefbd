/* A real store for the worker, without the runner's threads: its jobs run when a target says so, or
 * when a request waits for one. */
#pragma once

#include "fcgi/http/server.h"

void worker_open_store(struct server *server);
/* Runs every job to its end. */
void worker_run_stored_jobs(void);
/* Checks what the jobs left, and empties the store. */
void worker_empty_store(void);
