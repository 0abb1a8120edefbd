/* Warning of the files that an importer left alone, if they look as if they should have counted. */
#include <fnmatch.h>

#include "engine/problems/import/importer.h"
#include "lib/scope.h"

#define SHOWN_FILES 4

static const struct look {
	const char *noun;
	const char *const *patterns;
} looks[] = {
	{ "a test", NAMES("*.in", "*.ans", "*.out", "+([0-9])?(.a)", "@(in|out)put*([0-9_]).txt") },
	{ "settings", NAMES("*.y?(a)ml", "problem.@(xml|json|conf|cfg)", "*.ini", ".timelimit",
			    "config.json") },
	{ "a checker or an interactor",
	  NAMES("@(check|checker|chk|spj|correttore|interactor|manager)?(.!(in|out|ans|txt|md))") },
};

static bool has_look(const struct look *look, const char *name)
{
	/* The extended patterns backtrack, and no such name is long. */
	for (const char *const *pattern = look->patterns; *pattern; pattern++)
		if ((strlen(name) < 32 || !strchr(*pattern, '(') || **pattern == '*') &&
		    fnmatch(*pattern, name, FNM_EXTMATCH | FNM_CASEFOLD | FNM_PERIOD) == 0)
			return true;
	return false;
}

static void warn_of_look(struct draft *draft, const struct look *look, const bool *is_used)
{
	struct package_files all = package_under(draft->package, "");
	auto_buffer struct buffer names = { 0 };
	size_t count = 0;
	for (size_t i = 0; i < all.count; i++) {
		const struct package_file *file = all.items[i];
		if (!is_used[file->content] && has_look(look, file->name) && count++ < SHOWN_FILES)
			buffer_printf(&names, "%s%.100s", names.size ? ", " : "", file->path);
	}
	if (count > SHOWN_FILES)
		buffer_printf(&names, " and %zu more", count - SHOWN_FILES);
	if (count)
		draft_warn(draft, "not used, though it looks like %s: %s", look->noun,
			   buffer_text(&names));
}

void draft_warn_of_leftovers(struct draft *draft)
{
	struct package_files all = package_under(draft->package, "");
	bool *is_used =
		arena_array(draft->arena, package_content_count(draft->package) + 1, sizeof(bool));
	for (size_t i = 0; is_used && i < all.count; i++)
		is_used[all.items[i]->content] |= all.items[i]->used;
	for (size_t i = 0; is_used && i < COUNT_OF(looks); i++)
		warn_of_look(draft, &looks[i], is_used);
}
