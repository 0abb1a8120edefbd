/* A submission's eight limits. Times are held in milliseconds, and Judge0 speaks of seconds. */
#pragma once

#include "engine/stage/limits.h"

enum judge0_limit {
	LIMIT_CPU_MS,
	LIMIT_EXTRA_MS,
	LIMIT_WALL_MS,
	LIMIT_MEMORY_KB,
	LIMIT_STACK_KB,
	LIMIT_TASKS,
	LIMIT_FILE_KB,
	LIMIT_RUNS,
	JUDGE0_LIMIT_COUNT,
};

struct judge0_limit_rule {
	const char *name;
	size_t fallback_at, ceiling_at; /* in struct settings */
	int64_t least;
	bool is_time;
	bool zero_is_ceiling; /* to Judge0 it means that there is no limit */
};
extern const struct judge0_limit_rule judge0_limit_rules[JUDGE0_LIMIT_COUNT];

/* With what `language` needs to run, unless that is NULL. */
struct limit_range judge0_limit_range(const struct settings *settings,
				      const struct language *language, enum judge0_limit limit);
/* As Ruby writes a decimal: "5.0", "0.012". */
const char *judge0_seconds(int64_t ms, char text[static 32]);
