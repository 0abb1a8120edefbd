/* Counters for the whole pool, in memory that all workers share. They last as long as the pool. */
#pragma once

#include <stdint.h>

#include "lib/buffer.h"
#include "lib/error.h"

enum counter {
	COUNTER_JOBS, /* by language and verdict */
	COUNTER_KEY_JOBS, /* by key */
	COUNTER_KEY_CPU, /* by key, in microseconds */
	COUNTER_REFUSALS, /* by HTTP status */
	COUNTER_COMPILE_CACHE, /* by outcome */
	COUNTER_STARTS, /* by kind */
	COUNTER_INTERRUPTIONS, /* by kind */
	COUNTER_COUNT,
};

enum histogram {
	HISTOGRAM_LATENCY,
	HISTOGRAM_QUEUE,
	HISTOGRAM_COUNT
};

struct metrics;

/* Returns NULL on failure. */
struct metrics *metrics_open(int shared_dir, struct error *err);
void metrics_close(struct metrics *metrics);

/* `second` is "" for a counter with one label. */
void metrics_add(struct metrics *metrics, enum counter counter, const char *first,
		 const char *second, int64_t amount);
void metrics_observe(struct metrics *metrics, enum histogram histogram, int64_t us);

/* These append Prometheus text. */
void metrics_render(struct metrics *metrics, struct buffer *out);
void metrics_render_value(struct buffer *out, const char *name, const char *type, const char *help,
			  int64_t value);
void metrics_render_head(struct buffer *out, const char *name, const char *type, const char *help);
/* The end of a series' line. */
void metrics_render_seconds(struct buffer *out, int64_t us);
