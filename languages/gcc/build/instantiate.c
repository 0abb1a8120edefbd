/* A GCC plugin, used only to make the precompiled headers. GCC leaves the templates that a header
 * uses to the end of the program, so each compile would instantiate them again. With this,
 * `#pragma instantiate` does it at once, and the header holds the result.
 * It declares the few things that it needs of cc1plus, whose own headers take long to install. */
#include <stddef.h>

#include "locations.h"

extern int at_eof;
void instantiate_pending_templates(int retries) __asm__("_Z29instantiate_pending_templatesi");
void register_pragma(const char *space, const char *name, void (*handler)(void *reader)) __asm__(
	"_Z17c_register_pragmaPKcS0_PFvP10cpp_readerE");
void find_immediate_functions(void) __asm__(
	"_Z50process_and_check_pending_immediate_escalating_fnsv");
unsigned add_location(struct line_maps *table, unsigned location, struct range range, void *block,
		      unsigned discriminator) __asm__("_ZN9line_maps26get_or_create_combined_"
						      "locEj12source_rangePvj");

int plugin_is_GPL_compatible;

static void instantiate(void *reader)
{
	(void)reader;
	/* GCC gives constructors their final linkage only when it takes the program to have ended.
	 */
	at_eof = 1;
	instantiate_pending_templates(0);
	/* From C++20, that end also reads each constexpr function, in case it must be consteval. */
	at_eof = 2;
	find_immediate_functions();
	at_eof = 0;
	/* See locations.h. */
	line_table->entries[0].discriminator = line_table->count;
	line_table->count = 1;
}

int plugin_init(void *arguments, void *version)
{
	(void)arguments;
	(void)version;
	register_pragma(NULL, "instantiate", instantiate);
	for (unsigned i = 1; i <= SPARE_ENTRIES; i++)
		add_location(line_table, 1, SPARE_RANGE, NULL, i);
	/* This fails the build if GCC's layout is another. */
	return line_table->count != SPARE_ENTRIES ||
	       line_table->entries[SPARE_ENTRIES - 1].discriminator != SPARE_ENTRIES;
}
