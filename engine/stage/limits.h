/* The limits of a stage, from the operator's settings and the needs of a language. */
#pragma once

#include "languages/catalog/manifest.h"
#include "lib/config/settings.h"

struct stage_limits {
	int64_t cpu_ms, wall_ms, memory_kb, tasks, disk_kb; /* all above zero */
	int64_t stack_kb; /* it can only lower the usual limit; 0 for that */
	int64_t file_kb; /* of each file that the program writes; 0 for no limit but the disk */
};

struct limit_range {
	int64_t fallback, ceiling;
};

/* `fallback` and `ceiling` point into `settings`. What a manifest `needs` raises both, but never
 * past a ceiling that the operator chose. */
struct limit_range limit_range(const struct settings *settings, const int64_t *fallback,
			       const int64_t *ceiling, int64_t needs);
/* The ranges of our own API. `language` may be NULL. */
struct limit_range limit_timeout_ms(const struct settings *settings,
				    const struct language *language, enum stage_kind kind);
struct limit_range limit_memory_kb(const struct settings *settings, const struct language *language,
				   enum stage_kind kind);
/* The defaults of our own API. Other dialects start from these too, for the tasks and the disk. */
struct stage_limits limits_default(const struct settings *settings, const struct language *language,
				   enum stage_kind kind);
/* A timeout limits CPU time, and the wall limit is one second more. */
void limits_set_timeout(struct stage_limits *limits, int64_t timeout_ms);
/* A contest's limit is on CPU time alone, so the wall limit is twice that, and a second. */
void limits_set_cpu_time(struct stage_limits *limits, int64_t cpu_ms);
/* Makes room for a file of that size, as far as a box can have any. */
void limits_add_disk(struct stage_limits *limits, int64_t bytes);
