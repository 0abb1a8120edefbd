/* What whoever imports a package may say about it, in a query or on the command line. */
#pragma once

#include "engine/problems/builder.h"

struct problem_options {
	struct import_options import;
	const char *compare; /* a mode, or NULL */
	bool has_tolerance, ignore_case, stop_on_failure;
	double tolerance;
	bool follows_links; /* out of a folder. Only the command sets it */
};

/* Sets one option from its text, which must outlast `options`. docs/reference/contests/problems.md
 * lists them. Returns 1, or 0 if there is no option of that name. The error is the rest of a
 * sentence about it. */
[[nodiscard]] int problem_option_set(struct problem_options *options, const char *name,
				     const char *value, struct error *err);
/* Changes the limits and the comparison of a draft. */
[[nodiscard]] int problem_options_apply(const struct problem_options *options, json_object *draft,
					struct error *err);
/* package_open and package_import in the caller's turn, and then problem_options_apply. Release
 * `package` and `draft` even if this fails. Nothing more may be unpacked afterwards. */
[[nodiscard]] int problem_draft(struct caller *caller, int source, int spool,
				const struct package_limits *limits,
				const struct problem_options *options, struct package **package,
				json_object **draft, struct error *err);
