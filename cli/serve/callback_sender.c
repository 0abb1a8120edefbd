#include "cli/serve/callback_sender.h"

#include <limits.h>
#include <signal.h>
#include <stdio.h>

#include "cli/serve/child.h"
#include "lib/log.h"
#include "lib/units.h"

#define FIRST_WAIT_MS 100
#define LONGEST_WAIT_MS 30000

/* One that cannot start must not fill the log. */
static void plan_restart(struct callback_sender *sender)
{
	bool has_lasted =
		now_us() - sender->started_us > 2 * sender->wait_ms * US_PER_MS + US_PER_S;
	sender->wait_ms =
		has_lasted ? FIRST_WAIT_MS
			   : least(greatest(2 * sender->wait_ms, FIRST_WAIT_MS), LONGEST_WAIT_MS);
	sender->restart_us = now_us() + sender->wait_ms * US_PER_MS;
	sender->pid = 0;
}

static void start(struct callback_sender *sender, const struct cli *cli, int run_dir)
{
	if (sender->started_us)
		log_message("warning", "callbacks", "the sender has stopped, and is started again");
	char program[PATH_MAX];
	snprintf(program, sizeof program, "%s/squashbox", cli->program_dir);
	const char *argv[] = { program, "callbacks", NULL };
	struct child_plan plan = { argv, run_dir, .orphan_signal = SIGTERM };
	struct error err;
	sender->started_us = now_us();
	sender->pid = child_start(&plan, &err);
	if (sender->pid < 0) {
		log_message("error", "callbacks", err.text);
		plan_restart(sender);
	}
}

int callback_sender_tend(struct callback_sender *sender, const struct cli *cli, int run_dir)
{
	if (!*cli->settings.callback_hosts)
		return -1;
	if (!sender->pid && now_us() >= sender->restart_us)
		start(sender, cli, run_dir);
	return sender->pid ? -1 : (int)greatest((sender->restart_us - now_us()) / US_PER_MS + 1, 0);
}

void callback_sender_reaped(struct callback_sender *sender, pid_t pid)
{
	if (pid == sender->pid)
		plan_restart(sender);
}
