#include "engine/problems/import/pattern.h"

#include <string.h>

#include "lib/units.h"

#define ALL_STEPS 200000000
#define NAME_STEPS_MAX 1000000
#define HEAP_KB 4096

int name_pattern_compile(struct name_pattern *pattern, const char *text, bool ignores_case,
			 size_t name_count, struct error *err)
{
	int fault;
	PCRE2_SIZE at;
	*pattern = (struct name_pattern){
		.code = pcre2_compile((PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED,
				      PCRE2_ANCHORED | PCRE2_UTF | PCRE2_NEVER_BACKSLASH_C |
					      (ignores_case ? PCRE2_CASELESS : 0),
				      &fault, &at, NULL)
	};
	if (!pattern->code) {
		PCRE2_UCHAR reason[128] = "";
		pcre2_get_error_message(fault, reason, sizeof reason);
		return fail_invalid(err, "the pattern '%.200s' is faulty: %s", text, reason);
	}
	pattern->match = pcre2_match_data_create_from_pattern(pattern->code, NULL);
	pattern->context = pcre2_match_context_create(NULL);
	if (!pattern->match || !pattern->context)
		return fail_memory(err);
	pcre2_set_match_limit(
		pattern->context,
		(uint32_t)least(ALL_STEPS / (int64_t)(name_count + 1), NAME_STEPS_MAX));
	pcre2_set_heap_limit(pattern->context, HEAP_KB);
	return 0;
}

int name_pattern_match(struct name_pattern *pattern, const char *name, struct error *err)
{
	pattern->subject = name;
	int status = pcre2_match(pattern->code, (PCRE2_SPTR)name, strlen(name), 0, 0,
				 pattern->match, pattern->context);
	if (status < 0 && status != PCRE2_ERROR_NOMATCH)
		return fail_as(err, ERROR_TOO_MANY, "a pattern takes too long on the name '%.200s'",
			       name);
	return status >= 0;
}

const char *name_pattern_group(const struct name_pattern *pattern, const char *group,
			       struct arena *arena)
{
	int number = pcre2_substring_number_from_name(pattern->code, (PCRE2_SPTR)group);
	PCRE2_SIZE size;
	if (number < 0 ||
	    pcre2_substring_length_bynumber(pattern->match, (uint32_t)number, &size) < 0)
		return NULL;
	return arena_printf(arena, "%.*s", (int)size,
			    pattern->subject +
				    pcre2_get_ovector_pointer(pattern->match)[2 * number]);
}

void name_pattern_free(struct name_pattern *pattern)
{
	pcre2_match_context_free(pattern->context);
	pcre2_match_data_free(pattern->match);
	pcre2_code_free(pattern->code);
	*pattern = (struct name_pattern){ 0 };
}
