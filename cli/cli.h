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

struct command {
	const char *name, *arguments, *summary;
	/* `argv[0]` is the name. Returns the exit status, or -1 for main to report `err`. */
	int (*run)(struct cli *cli, int argc, char **argv, struct error *err);
};

extern const struct command command_install, command_info;
[[gnu::weak]] extern const struct command command_key, command_serve, command_judge, command_proxy,
	command_dataset, command_eval;

/* Prints the usage of the command `name`, for --help. Returns 0. */
int cli_help(const char *name);
/* The error for what getopt_long returned as '?' or ':'. Start the option string with ':'. */
[[nodiscard]] int cli_bad_option(int option, char **argv, struct error *err);
