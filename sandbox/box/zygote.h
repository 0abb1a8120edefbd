/* squashbox-init, the small program from which a launcher has every box's init forked. A fork of
 * the launcher itself would cost twice as much, and would put a copy of its memory in the box.
 *
 * The zygote has a socket as descriptor 0. It reads a struct filter, with the base mount namespace
 * and the pool's user namespace, and answers with a struct zygote_reply. It then gives such a reply
 * to each struct init_plan, and exits when the socket is closed.
 * Trust: it hears only from its launcher, and never sees a job. */
#pragma once

#include <sys/types.h>

#include "lib/error.h"

#define ZYGOTE_PROGRAM "squashbox-init"
#define ZYGOTE_NAME "squashbox-fork" /* in a list of processes, where inits have the other name */

struct zygote_reply {
	pid_t init; /* a child of the launcher; 0 in the first reply; or -1 */
	struct error error;
};
