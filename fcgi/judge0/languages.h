/* Judge0's numbers for languages, which the manifests give under `dialects`. */
#pragma once

#include "fcgi/judge0/call.h"

#define TITLE_SIZE 72

/* Under a key's `settings`. Returns NULL, with Judge0's sentence for that, if there is none. */
const struct language *judge0_find_language(const struct catalog *catalog,
					    const struct settings *settings, enum edition edition,
					    int64_t id, struct error *err);
/* Such as "C++ (GCC 14.2.0)". */
const char *judge0_title(const struct language *language, char title[static TITLE_SIZE]);
/* Whether its program is the zip's files, with no source. */
bool judge0_is_multi_file(const struct language *language);
/* Whether its manifest sets a flag that only this dialect reads. */
bool judge0_has_flag(const struct language *language, const char *name);
