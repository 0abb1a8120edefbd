/* What the commands of `squashbox` have in common. Each has a file of its own. */
#pragma once

#include "lib/config/settings.h"
#include "lib/json/json.h"

struct cli {
	struct settings settings;
	struct arena arena; /* lasts as long as the process */
	char **argv; /* the whole command line */
	const char *program_dir; /* holds squashbox, squashbox-fcgi and squashbox-init */
	const char *share_dir; /* holds languages/, nginx/, caddy/ and web/ */
	const char *page_libraries_dir; /* absent after `configure --disable-page` */
};

struct command {
	const char *name, *arguments;
	/* The first line goes in the overview. The rest, with the options, is for --help. */
	const char *summary;
	/* `argv[0]` is the name. Returns the exit status, or -1 for main to report `err`. */
	int (*run)(struct cli *cli, int argc, char **argv, struct error *err);
};

extern const struct command command_install, command_uninstall, command_list, command_info,
	command_run, command_health, command_prune, command_benchmark, command_key, command_serve,
	command_judge, command_proxy, command_dataset, command_eval, command_ready,
	command_callbacks, command_problem;

/* NULL if there is none of that name. */
const struct command *cli_find_command(const char *name);
/* Prints the usage of the command `name` for --help, or with NULL the overview. Returns 0. */
int cli_help(const char *name);
/* The error for what getopt_long returned as '?' or ':'. Start the option string with ':'. */
[[nodiscard]] int cli_bad_option(int option, char **argv, struct error *err);
/* The same, but 'h' prints the usage and gives 0. */
[[nodiscard]] int cli_other_option(int option, char **argv, struct error *err);
/* Reads the options of a command that has only --help, and --json unless `as_json` is NULL. Returns
 * 1 to go on, or else what the command should. */
[[nodiscard]] int cli_read_json_flag(int argc, char **argv, bool *as_json, struct error *err);
/* Fails if any argument is left at `optind`. */
[[nodiscard]] int cli_no_more_arguments(int argc, char **argv, struct error *err);
/* Reads the value of `option` as a number from 1 to `max`. */
[[nodiscard]] int cli_read_count(const char *option, const char *text, int64_t max, int64_t *count,
				 struct error *err);
/* Reads the seconds of --timeout. */
[[nodiscard]] int cli_read_timeout(const char *text, int64_t *timeout_ms, struct error *err);
/* Prints a line of JSON. A NULL `value` is taken to mean that memory ran out. */
[[nodiscard]] int cli_print_json(json_object *value, struct error *err);
/* Prints an error on standard error. */
void cli_report(const struct error *err);
/* The same for what does not stop the command. The text may be anyone's. */
[[gnu::format(printf, 1, 2)]] void cli_warn(const char *format, ...);
