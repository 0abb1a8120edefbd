/* Keeps `squashbox callbacks` running. Callbacks wait in the store while it is not, so its end need
 * not stop the service. */
#pragma once

#include <sys/types.h>

#include "cli/cli.h"

/* Start from zeros. */
struct callback_sender {
	pid_t pid;
	int64_t started_us, restart_us, wait_ms;
};

/* Starts it if it is wanted and its time has come. Returns the milliseconds after which to call
 * again, or -1 if there is no need. */
int callback_sender_tend(struct callback_sender *sender, const struct cli *cli, int run_dir);
/* Call it for each child that has ended. */
void callback_sender_reaped(struct callback_sender *sender, pid_t pid);
