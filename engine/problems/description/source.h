/* What every part of a description is read against. */
#pragma once

#include "engine/job.h"

/* What the stored form points into. */
struct description_source {
	int file; /* the problem file, which never changes */
	int64_t size;
	const struct catalog *catalog;
	const struct settings *settings;
};

/* 0 where the description gives none. */
struct problem_limits {
	int64_t time_ms, memory_kb, output_bytes, source_bytes;
	int64_t compile_time_ms, compile_memory_kb, checker_time_ms, checker_memory_kb;
};
