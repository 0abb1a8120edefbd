/* The problem of `squashbox judge`: a package, as the command's options change it. */
#pragma once

#include "cli/local/package.h"

struct judge_options {
	struct problem_options package;
	const char *path;
	struct program checker, interactor; /* the user's own, if they have files */
};

/* In place of local_problem_draft. It lifts the ceilings of `cli` that guard a server. */
[[nodiscard]] int judge_problem_draft(struct cli *cli, struct caller *caller,
				      const struct judge_options *options,
				      struct local_problem *problem, struct error *err);
/* In place of description_apply. */
[[nodiscard]] int judge_problem_apply(const struct local_problem *problem,
				      const struct judge_options *options, struct job *job,
				      struct error *err);
