/* Compiling a program without which a problem cannot be built. */
#pragma once

#include "engine/compile/build.h"

/* As build_program, but a program that does not compile is an error, which names it by `role` and
 * quotes the compiler. Call build_free afterwards, even if this fails. */
[[nodiscard]] int compile_or_fail(struct caller *caller, const struct program *program,
				  const char *role, struct build *build, struct error *err);
/* The same for one that is not compiled, with its `files`. As a checker, a script with a syntax
 * error would exit with 1, and so reject every submission. */
[[nodiscard]] int syntax_or_fail(struct caller *caller, const struct program *program,
				 const char *role, const struct file_set *files, struct error *err);
