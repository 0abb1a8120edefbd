/* Copies of testlib.h from 2020 to 2023 use uint64_t without its header, which other headers
 * brought in until GCC 13. A contest's problems each have their own copy, so they cannot be mended.
 */
#pragma once

#include "engine/stage/program.h"

/* If `program` has such a copy, gives it longer `compile_args`, in `arena`, that make up for it. */
[[nodiscard]] int testlib_add_header(struct program *program, struct arena *arena,
				     struct error *err);
