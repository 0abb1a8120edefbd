/* squashbox problem verify: runs a package's own submissions, and compares what they do with what
 * the package says. The report is a JSON object, which docs/reference/operate/cli.md describes. */
#pragma once

#include "cli/cli.h"
#include "engine/problems/verify/trial.h"

#define VERIFY_OPTIONS_HELP                                                             \
	"  --skip PATTERN          verify: leave out the submissions that it matches\n" \
	"  --all-tests             verify: also run the tests that judging would skip\n"

int problem_verify(struct cli *cli, int argc, char **argv, struct error *err);

/* These fill in a submission's row of the report. */
void verify_skip(json_object *row, const char *reason);
[[nodiscard]] int verify_submission(struct trial *trial, struct caller *caller, bool all_tests,
				    json_object *row, struct error *err);
/* Whole numbers have no point, and an infinity is null. */
void verify_add_number(json_object *object, const char *field, double number);

/* How many rows have this `outcome`. */
size_t verify_count(json_object *report, const char *outcome);
[[nodiscard]] int verify_print(json_object *report, struct error *err);
