/* The `groups` of a request with tests of its own. */
#pragma once

#include "engine/judge/judging.h"
#include "fcgi/native/faults.h"

/* Call it once the tests have been read. Without `groups`, a test's `group` is not read either. */
void read_groups(struct reader *reader, const struct place *body, struct judging *judging);
