#include "fcgi/judge0/limits.h"

#include <inttypes.h>
#include <stdio.h>

#include "lib/units.h"

#define SETTINGS(name)                                    \
	offsetof(struct settings, judge0_default_##name), \
		offsetof(struct settings, judge0_max_##name)

const struct judge0_limit_rule judge0_limit_rules[JUDGE0_LIMIT_COUNT] = {
	[LIMIT_CPU_MS] = { "cpu_time_limit", SETTINGS(cpu_ms), .is_time = true,
			   .zero_is_ceiling = true },
	[LIMIT_EXTRA_MS] = { "cpu_extra_time", SETTINGS(extra_ms), .is_time = true },
	[LIMIT_WALL_MS] = { "wall_time_limit", SETTINGS(wall_ms), .least = 1000, .is_time = true },
	[LIMIT_MEMORY_KB] = { "memory_limit", SETTINGS(memory_kb), .least = 2048 },
	[LIMIT_STACK_KB] = { "stack_limit", SETTINGS(stack_kb), .zero_is_ceiling = true },
	[LIMIT_TASKS] = { "max_processes_and_or_threads", SETTINGS(tasks), .least = 1 },
	[LIMIT_FILE_KB] = { "max_file_size", SETTINGS(file_kb), .zero_is_ceiling = true },
	[LIMIT_RUNS] = { "number_of_runs", SETTINGS(runs), .least = 1 },
};

static int64_t needs_of(const struct language *language, enum judge0_limit limit)
{
	struct stage_needs needs = language->needs[STAGE_RUN];
	struct stage_limits times;
	limits_set_timeout(&times, needs.timeout_ms);
	const int64_t all[JUDGE0_LIMIT_COUNT] = {
		[LIMIT_CPU_MS] = times.cpu_ms,
		[LIMIT_WALL_MS] = times.wall_ms,
		[LIMIT_MEMORY_KB] = needs.memory_kb,
		[LIMIT_TASKS] = needs.tasks,
	};
	return all[limit];
}

static const int64_t *setting_at(const struct settings *settings, size_t offset)
{
	return (const int64_t *)((const char *)settings + offset);
}

struct limit_range judge0_limit_range(const struct settings *settings,
				      const struct language *language, enum judge0_limit limit)
{
	const struct judge0_limit_rule *rule = &judge0_limit_rules[limit];
	struct limit_range range = limit_range(settings, setting_at(settings, rule->fallback_at),
					       setting_at(settings, rule->ceiling_at),
					       language ? needs_of(language, limit) : 0);
	/* Unlike its other needs, a manifest's stack is the most that suits the runtime. */
	if (limit == LIMIT_STACK_KB && language && language->stack_kb)
		range.fallback = least(range.fallback, language->stack_kb);
	return range;
}

const char *judge0_seconds(int64_t ms, char text[static 32])
{
	int size = snprintf(text, 32, "%" PRId64 ".%03" PRId64, ms / 1000, ms % 1000);
	while (text[size - 1] == '0' && text[size - 2] != '.')
		text[--size] = '\0';
	return text;
}
