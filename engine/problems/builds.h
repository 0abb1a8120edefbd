/* What compiling left of a problem's own programs, as a problem file keeps it. */
#pragma once

#include "engine/problems/writer.h"
#include "engine/stage/stage.h"

#define BUNDLE_MARK_SIZE 65

/* Compiles `program`, and adds its files to `writer`. Returns 1 with the value of a description's
 * `built`, or 0 if there is nothing to compile. The error names it by `role`. */
[[nodiscard]] int builds_make(struct caller *caller, const struct program *program,
			      const char *role, struct problem_writer *writer, json_object **built,
			      struct error *err);
/* Tells one build of a bundle from another, also of the same version. It is the same on any node.
 */
[[nodiscard]] int bundle_mark(const struct language *language, char mark[static BUNDLE_MARK_SIZE],
			      struct error *err);
