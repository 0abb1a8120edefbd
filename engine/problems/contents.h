/* The builder's first step: the bytes that a draft names go into the problem file. */
#pragma once

#include "engine/problems/builder.h"

/* Makes a range of each path and each text in the description. Returns 1 if some content is left
 * to be generated. */
[[nodiscard]] int contents_store(struct builder *builder, struct package *package,
				 struct error *err);
