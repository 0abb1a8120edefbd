/* Stands in for a launcher. It checks each request as the real one does, and what the archives
 * hold, but starts nothing: a script says how each stage ends.
 *
 * A script has an item for each stage, with | between them: a letter for the ending, a digit for
 * the exit code or signal, and then stdout, stderr and the content of every file that is fetched,
 * with ~ between them. The letters are in boxes.c. A stage without an item exits with 0. */
#pragma once

#include "sandbox/protocol.h"
#include "tests/fuzz/fuzz.h"

struct boxes {
	struct bytes script;
	bool failed; /* the script had the sandbox fail, or a box send what init never would */
	/* The most that any stage was given. */
	int64_t cpu_us, memory_bytes, files, arguments;
};
/* Set it before each input. */
extern struct boxes boxes;

/* Returns the worker's end of the control socket, on which the greeting waits. */
int boxes_open(void);
