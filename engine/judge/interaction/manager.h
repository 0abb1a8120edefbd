/* CMS's manager and the copies of a program, each in its own box, with two FIFOs for each copy. */
#pragma once

#include "engine/judge/test_run.h"

[[nodiscard]] int manager_run(struct test_run *current, const struct test_stage *program,
			      struct error *err);
