/* A real worker, with the recipes of several languages, the keys in worker.c and boxes.h for its
 * launcher. It has no threads but those that write event streams. */
#pragma once

#include "fcgi/http/server.h"
#include "tests/fuzz/boxes.h"

/* The key "tight" may not pass these. */
#define TIGHT_CPU_MS 2000
#define TIGHT_MEMORY_KB 64000
#define TIGHT_ITEMS 4

struct server *worker_get(void);
/* Runs the jobs of the sessions that were started since the last call. */
void worker_run_sessions(void);
/* Forgets the sessions and the stored jobs, all of which must have ended. */
void worker_forget(void);
/* Random bytes are all 0x11, so that an input can know a token. A job's id starts with a count. */
#define WORKER_SESSION "node.111111111111111111111111111111111111111111111111"
