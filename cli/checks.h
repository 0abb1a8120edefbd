/* What a host needs in order to build bundles and run jobs, and what to do where it falls short. */
#pragma once

#include "cli/cli.h"

enum finding_status {
	FINDING_OK,
	FINDING_SKIPPED,
	FINDING_WARNING,
	FINDING_FAILED,
	FINDING_COUNT,
};

/* Adds to a JSON list an object with `check`, `status`, `detail` and `fix`, which may be NULL. */
[[gnu::format(printf, 5, 6)]] void findings_add(json_object *findings, const char *check,
						enum finding_status status, const char *fix,
						const char *format, ...);
bool findings_have_failure(json_object *findings);
[[nodiscard]] int findings_print(json_object *findings, struct error *err);

/* The kernel, cgroups, SquashFS, loop devices and tools. As root it calls delegate_cgroup, so print
 * nothing before it. */
void check_host(struct cli *cli, json_object *findings);
