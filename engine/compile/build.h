/* Making a program ready to run. Only files pass from compiling to running. */
#pragma once

#include "engine/stage/stage.h"

struct build {
	/* Skipped for a language that is not compiled, unless judging found a syntax error. */
	struct stage_result compile;
	struct file_set
		files; /* what each run starts with: the sources, or all that compiling left */
	bool cached; /* an earlier build was reused; `compile` is that build's result */
};
#define BUILD_EMPTY ((struct build){ STAGE_SKIPPED, FILE_SET_EMPTY, false })

/* `observer` may be NULL. Call build_free afterwards, even if this fails. */
[[nodiscard]] int build_program(struct caller *caller, const struct program *program,
				const struct output_rules *output, const struct observer *observer,
				struct build *build, struct error *err);
bool build_succeeded(const struct build *build);
void build_free(struct build *build);
