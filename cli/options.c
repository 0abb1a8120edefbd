/* What the commands share in reading their arguments. */
#include <getopt.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"

#define MAX_TIMEOUT_S 3600

int cli_bad_option(int option, char **argv, struct error *err)
{
	char letter[] = { '-', (char)optopt, '\0' };
	/* In the middle of a group of letters, optind has not moved on yet. */
	const char *next = argv[optind] ? argv[optind] : "";
	bool in_group = next[0] == '-' && next[1] != '-' && strchr(next, optopt);
	bool is_letter = optopt && (in_group || strncmp(argv[optind - 1], "--", 2) != 0);
	return fail_invalid(err, "%s %s; see `squashbox %s --help`",
			    is_letter ? letter : argv[optind - 1],
			    option == ':' ? "needs a value" : "is not an option", argv[0]);
}

int cli_other_option(int option, char **argv, struct error *err)
{
	return option == 'h' ? cli_help(argv[0]) : cli_bad_option(option, argv, err);
}

int cli_read_json_flag(int argc, char **argv, bool *as_json, struct error *err)
{
	static const struct option options[] = { { "json", no_argument, NULL, 'j' },
						 { "help", no_argument, NULL, 'h' },
						 { 0 } };
	for (int option;
	     (option = getopt_long(argc, argv, ":h", options + !as_json, NULL)) != -1;) {
		if (option != 'j' || !as_json)
			return cli_other_option(option, argv, err);
		*as_json = true;
	}
	return 1;
}

int cli_no_more_arguments(int argc, char **argv, struct error *err)
{
	if (optind >= argc)
		return 0;
	return fail_invalid(err, "'%s' is one argument too many; see `squashbox %s --help`",
			    argv[optind], argv[0]);
}

int cli_read_count(const char *option, const char *text, int64_t max, int64_t *count,
		   struct error *err)
{
	char *end;
	*count = strtoimax(text, &end, 10);
	if (*end || *count < 1 || *count > max)
		return fail_invalid(err, "%s takes a whole number from 1 to %" PRId64 ", not '%s'",
				    option, max, text);
	return 0;
}

int cli_read_timeout(const char *text, int64_t *timeout_ms, struct error *err)
{
	char *end;
	double seconds = strtod(text, &end);
	if (*end || !(seconds >= 0.001 && seconds <= MAX_TIMEOUT_S))
		return fail_invalid(err, "--timeout takes seconds, from 0.001 to %d, not '%s'",
				    MAX_TIMEOUT_S, text);
	*timeout_ms = llround(seconds * 1000);
	return 0;
}
