/* What the commands of `squashbox` have in common. Each has a file of its own. */
#pragma once

#include "lib/settings.h"

struct cli {
	struct settings settings;
	struct arena arena; /* lasts as long as the process */
	char **argv; /* the whole command line */
	const char *program_dir; /* holds squashbox and squashbox-fcgi */
	const char *share_dir; /* holds languages/, nginx/ and caddy/ */
};

/* `argv[0]` is the command's name. Returns the exit status, or -1 for main to report `err`. */
typedef int cli_command(struct cli *cli, int argc, char **argv, struct error *err);

cli_command command_info, command_install;

/* Prints the usage of the command `name`, for --help. Returns 0. */
int cli_help(const char *name);
/* The error for what getopt_long returned as '?' or ':'. Start the option string with ':'. */
[[nodiscard]] int cli_bad_option(int option, char **argv, struct error *err);
