/* The builder's first step: the bytes that a draft names go into the problem file. */
#pragma once

#include "engine/engine.h"
#include "engine/problems/package/package.h"
#include "engine/problems/writer.h"

/* Makes `content` the stored form of `range`. A file keeps its `name` and `executable`. */
void content_set_range(json_object *content, struct problem_range range);
/* Makes a range of each path and each text in the description. Returns 1 if some content is left
 * to be generated. */
[[nodiscard]] int contents_store(struct caller *caller, struct problem_writer *writer,
				 json_object *draft, struct package *package, struct error *err);
