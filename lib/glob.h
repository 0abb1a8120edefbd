/* Patterns over paths, with braces as a shell has them: `secret/{easy,hard}-*`. */
#pragma once

#include <stdbool.h>

#define GLOB_MAX_BYTES 255
#define GLOB_MAX_CHOICES 64

/* Whether it is within both limits above. Any other pattern matches nothing. */
bool glob_is_usable(const char *pattern);
/* Whether it matches `path`, or a folder above that. No wildcard matches a slash. */
bool glob_matches(const char *pattern, const char *path);
