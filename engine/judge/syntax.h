/* Telling a syntax error from a runtime error, in a language that is not compiled. */
#pragma once

#include "engine/judge/test_run.h"

/* Call it before a test's result is entered. If that shows that the program cannot be parsed, it
 * rejects the program on the scoreboard. A check that cannot be made changes nothing. */
void syntax_check(const struct test_run *current);
