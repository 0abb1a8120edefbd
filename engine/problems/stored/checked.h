/* Which problem files a pool has read from end to end, so that it does so once for each. A test
 * that a disk or a copy had changed would otherwise give wrong verdicts without a word. */
#pragma once

#include "engine/engine.h"
#include "engine/problems/file.h"

/* problem_file_check, unless the pool has seen the file whole since it last changed. */
[[nodiscard]] int problem_check_once(struct caller *caller, const struct problem_file *file,
				     struct error *err);
/* For a file that was just written: its writer read back every byte. */
void problem_mark_checked(const struct engine *engine, const struct problem_file *file);
