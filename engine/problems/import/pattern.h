/* Regular expressions over the names of a package's files, in the syntax of PCRE2.
 * Trust: a pattern may be a package's own, so the work of all its matches together is bounded. */
#pragma once

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "lib/arena.h"
#include "lib/error.h"

struct name_pattern {
	pcre2_code *code;
	pcre2_match_data *match;
	pcre2_match_context *context;
	const char *subject;
};

/* The pattern matches from a name's start, and will be tried on about `name_count` names. */
[[nodiscard]] int name_pattern_compile(struct name_pattern *pattern, const char *text,
				       bool ignores_case, size_t name_count, struct error *err);
/* Returns 1 if it matches. */
[[nodiscard]] int name_pattern_match(struct name_pattern *pattern, const char *name,
				     struct error *err);
/* A named group of the last match. NULL if it took no part, or there is no such group. */
const char *name_pattern_group(const struct name_pattern *pattern, const char *group,
			       struct arena *arena);
void name_pattern_free(struct name_pattern *pattern);
#define auto_name_pattern __attribute__((cleanup(name_pattern_free)))
