/* Groups often share tests by links. Such twins are judged alike, so only one needs to run. */
#pragma once

#include "engine/judge/judging.h"

/* Sets the `twins` of those that have any. */
[[nodiscard]] int twins_find(struct test *tests, size_t count, struct error *err);
