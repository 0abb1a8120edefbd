#include "engine/stage/limits.h"

#include "lib/units.h"

struct limit_range limit_range(const struct settings *settings, const int64_t *fallback,
			       const int64_t *ceiling, int64_t needs)
{
	int64_t wanted = greatest(*fallback, needs);
	int64_t top = settings_given(settings, ceiling) ? *ceiling : greatest(*ceiling, wanted);
	return (struct limit_range){ least(wanted, top), top };
}

static struct stage_needs needs_of(const struct language *language, enum stage_kind kind)
{
	return language ? language->needs[kind] : (struct stage_needs){ 0 };
}

struct limit_range limit_timeout_ms(const struct settings *settings,
				    const struct language *language, enum stage_kind kind)
{
	bool run = kind == STAGE_RUN;
	return limit_range(settings,
			   run ? &settings->default_run_timeout_ms
			       : &settings->default_compile_timeout_ms,
			   run ? &settings->max_run_timeout_ms : &settings->max_compile_timeout_ms,
			   needs_of(language, kind).timeout_ms);
}

struct limit_range limit_memory_kb(const struct settings *settings, const struct language *language,
				   enum stage_kind kind)
{
	bool run = kind == STAGE_RUN;
	return limit_range(settings,
			   run ? &settings->default_run_memory_kb
			       : &settings->default_compile_memory_kb,
			   run ? &settings->max_run_memory_kb : &settings->max_compile_memory_kb,
			   needs_of(language, kind).memory_kb);
}

struct stage_limits limits_default(const struct settings *settings, const struct language *language,
				   enum stage_kind kind)
{
	const int64_t *tasks = kind == STAGE_RUN ? &settings->run_tasks : &settings->compile_tasks;
	const int64_t *disk =
		kind == STAGE_RUN ? &settings->run_disk_kb : &settings->compile_disk_kb;
	struct stage_needs needs = needs_of(language, kind);
	struct stage_limits limits = {
		.memory_kb = limit_memory_kb(settings, language, kind).fallback,
		.tasks = limit_range(settings, tasks, tasks, needs.tasks).fallback,
		.disk_kb = limit_range(settings, disk, disk, needs.disk_kb).fallback,
	};
	limits_set_timeout(&limits, limit_timeout_ms(settings, language, kind).fallback);
	return limits;
}

void limits_set_timeout(struct stage_limits *limits, int64_t timeout_ms)
{
	limits->cpu_ms = timeout_ms;
	limits->wall_ms = timeout_ms + 1000;
}

void limits_set_cpu_time(struct stage_limits *limits, int64_t cpu_ms)
{
	limits_set_timeout(limits, 2 * cpu_ms);
	limits->cpu_ms = cpu_ms;
}

void limits_add_disk(struct stage_limits *limits, int64_t bytes)
{
	limits->disk_kb = least(limits->disk_kb + bytes / KIB + 1, 4 * GIB / KIB);
}
