/* squashbox callbacks */
#include <unistd.h>

#include "cli/callbacks/parent.h"
#include "cli/cli.h"

static int run_callbacks(struct cli *cli, int argc, char **argv, struct error *err)
{
	int status = cli_read_json_flag(argc, argv, NULL, err);
	if (status < 1)
		return status;
	if (cli_no_more_arguments(argc, argv, err) < 0)
		return -1;
	if (!*cli->settings.callback_hosts)
		return fail_invalid(err,
				    "set callback_hosts to the hosts that callbacks may go to");
	if (geteuid() != 0)
		return fail(err,
			    "`squashbox callbacks` must start as root, to read the keys' tokens");
	return callbacks_run(&cli->settings, err);
}

const struct command command_callbacks = {
	.name = "callbacks",
	.arguments = "",
	.summary = "send the callbacks of stored jobs, for a pool that runs without `serve`",
	.run = run_callbacks,
};
