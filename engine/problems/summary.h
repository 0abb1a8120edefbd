/* The part of a problem file that lists and descriptions are made from. Only its `warnings` may
 * speak of secret tests. */
#pragma once

#include "engine/problems/description/description.h"

/* Returns NULL if memory runs out. */
json_object *problem_summarise(const struct description *description);
