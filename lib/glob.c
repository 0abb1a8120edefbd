#include "lib/glob.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

/* With a NULL `path` it only counts, in `choices_left`, the patterns that the braces stand for. */
/* NOLINTNEXTLINE(misc-no-recursion): each level takes two of the pattern's bytes */
static bool expand(const char *pattern, const char *path, int *choices_left)
{
	const char *close = strchr(pattern, '}');
	const char *open = close ? memrchr(pattern, '{', (size_t)(close - pattern)) : NULL;
	if (!open)
		return --*choices_left >= 0 && path &&
		       fnmatch(pattern, path, FNM_PATHNAME | FNM_LEADING_DIR) == 0;
	for (const char *choice = open + 1; choice <= close && *choices_left >= 0;) {
		char expanded[GLOB_MAX_BYTES + 1];
		int size = (int)strcspn(choice, ",}");
		snprintf(expanded, sizeof expanded, "%.*s%.*s%s", (int)(open - pattern), pattern,
			 size, choice, close + 1);
		if (expand(expanded, path, choices_left))
			return true;
		choice += size + 1;
	}
	return false;
}

bool glob_is_usable(const char *pattern)
{
	int choices_left = GLOB_MAX_CHOICES;
	return strlen(pattern) <= GLOB_MAX_BYTES && !expand(pattern, NULL, &choices_left) &&
	       choices_left >= 0;
}

bool glob_matches(const char *pattern, const char *path)
{
	return glob_is_usable(pattern) && expand(pattern, path, &(int){ GLOB_MAX_CHOICES });
}
