/* A GCC plugin, which every compile loads that may take a precompiled <bits/stdc++.h>. See
 * locations.h. */
#include <stddef.h>

#include "locations.h"

extern void (*lang_post_pch_load)(void);
_Noreturn void fatal_error(unsigned location, const char *format,
			   ...) __asm__("_Z11fatal_errorjPKcz");

int plugin_is_GPL_compatible;

static void show_locations(void)
{
	/* Any other header has hidden nothing. */
	const struct entry *first = line_table->entries;
	if (!first || first->range.start != SPARE_RANGE.start ||
	    first->range.finish != SPARE_RANGE.finish || line_table->count >= first->discriminator)
		return;
	if (line_table->count > SPARE_ENTRIES)
		fatal_error(0, "the macros of the command line are too long");
	line_table->count = first->discriminator;
}

int plugin_init(void *arguments, void *version)
{
	(void)arguments;
	(void)version;
	lang_post_pch_load = show_locations;
	return 0;
}
