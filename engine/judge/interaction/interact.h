/* A program and its interactor, each in its own box, with the worker between their pipes. */
#pragma once

#include "engine/judge/test_run.h"

[[nodiscard]] int interact(struct test_run *current, const struct test_stage *program,
			   struct error *err);
/* Lets `interactor` compute for as long as `program` can wait, and then as long as a checker. The
 * end of the program, not a limit of its own, must end its waiting. */
void interact_outlast(const struct test_run *current, const struct program *program,
		      struct program *interactor);
