/* What the commands that take a problem's package share: its options, and building it here. */
#pragma once

#include <getopt.h>

#include "cli/cli.h"
#include "engine/problems/options.h"

/* Rows for getopt_long, which returns PACKAGE_OPTION for each, and their lines for --help. */
#define PACKAGE_OPTION 256
#define PACKAGE_OPTIONS                                                      \
	{ "time-limit", required_argument, NULL, PACKAGE_OPTION },           \
		{ "memory-limit", required_argument, NULL, PACKAGE_OPTION }, \
		{ "compare", required_argument, NULL, PACKAGE_OPTION },      \
		{ "tolerance", required_argument, NULL, PACKAGE_OPTION },    \
		{ "ignore-case", no_argument, NULL, PACKAGE_OPTION },        \
		{ "stop-on-failure", no_argument, NULL, PACKAGE_OPTION },    \
		{ "format", required_argument, NULL, PACKAGE_OPTION },       \
		{ "follow-links", no_argument, NULL, PACKAGE_OPTION },       \
	{                                                                    \
		"raw", no_argument, NULL, PACKAGE_OPTION                     \
	}
#define PACKAGE_OPTIONS_HELP                                                                  \
	"  --time-limit SECONDS    the CPU time for each test, in place of the package's\n"   \
	"  --memory-limit MIB      the memory for each test\n"                                \
	"  --compare MODE          lines, tokens or exact, where there is no checker\n"       \
	"  --tolerance X           compare tokens, allowing this error in fractions\n"        \
	"  --ignore-case           take capital and small letters for the same\n"             \
	"  --stop-on-failure       skip the tests after the first that fails\n"               \
	"  --format NAME           the package's format, if its files leave a doubt\n"        \
	"  --follow-links          let the links in a folder that you trust lead out of it\n" \
	"  --raw                   leave CRLF and byte-order marks in plain tests"

/* `row` is the one that getopt_long found, and `value` its optarg. */
[[nodiscard]] int package_option_read(const struct option *row, const char *value,
				      struct problem_options *options, struct error *err);
/* Returns a descriptor of the folder or archive at `path`. */
[[nodiscard]] int package_source_open(const char *path, struct error *err);

/* A problem that is built for one command, in a file that has no name. */
struct local_problem {
	struct package *package;
	json_object *json; /* the draft, and then the stored form */
	struct problem_writer writer;
	struct builder builder;
	struct description description;
};
#define LOCAL_PROBLEM_EMPTY ((struct local_problem){ .writer.fd = -1 })

/* Call these in order; between them, the draft may be changed. `problem` must not move. */
[[nodiscard]] int local_problem_draft(struct local_problem *problem, struct caller *caller,
				      const char *path, const struct package_limits *limits,
				      const struct problem_options *options, struct error *err);
[[nodiscard]] int local_problem_build(struct local_problem *problem, struct error *err);
void local_problem_free(struct local_problem *problem);
#define auto_local_problem __attribute__((cleanup(local_problem_free)))
