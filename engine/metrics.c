#include "engine/metrics.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

#include "lib/files.h"
#include "lib/scope.h"
#include "lib/shared.h"
#include "lib/units.h"

#define MAX_SERIES 16384
#define LABEL_SIZE 65

static const struct {
	const char *name, *labels[2], *help;
	bool is_time;
} counters[COUNTER_COUNT] = {
	[COUNTER_JOBS] = { "jobs_total",
			   { "language", "verdict" },
			   "Jobs that have ended.",
			   false },
	[COUNTER_KEY_JOBS] = { "key_jobs_total",
			       { "key" },
			       "Jobs that have ended, by key.",
			       false },
	[COUNTER_KEY_CPU] = { "key_cpu_seconds_total",
			      { "key" },
			      "CPU time of all stages and large replies, by key.",
			      true },
	[COUNTER_REFUSALS] = { "refusals_total",
			       { "status" },
			       "Requests that the pool answered with an error.",
			       false },
	[COUNTER_COMPILE_CACHE] = { "compile_cache_total",
				    { "outcome" },
				    "Look-ups in the compile cache.",
				    false },
	[COUNTER_STARTS] = { "starts_total", { "kind" }, "Programs started in a box.", false },
	[COUNTER_INTERRUPTIONS] = { "interruptions_total",
				    { "kind" },
				    "Times that a stage was frozen for another, or run again.",
				    false },
};

static const struct {
	const char *name, *help;
} histograms[HISTOGRAM_COUNT] = {
	[HISTOGRAM_LATENCY] = { "job_duration_seconds",
				"Time from a valid request to its result." },
	[HISTOGRAM_QUEUE] = { "job_queue_seconds", "The part of that time spent waiting." },
};

static const int64_t bounds_ms[] = { 1,	  2,	5,    10,   25,	   50,	  100,	250,
				     500, 1000, 2500, 5000, 10000, 30000, 60000 };

struct series {
	enum counter counter;
	char labels[2][LABEL_SIZE];
	_Atomic int64_t value;
};

/* A series is written before the count takes it in, so reading needs no lock. */
struct metrics {
	pthread_mutex_t adding;
	_Atomic int64_t buckets[HISTOGRAM_COUNT][COUNT_OF(bounds_ms) + 1], sums_us[HISTOGRAM_COUNT];
	_Atomic int series_count;
	struct series series[MAX_SERIES];
};

static void initialise(void *table)
{
	shared_mutex_init(&((struct metrics *)table)->adding);
}

struct metrics *metrics_open(int shared_dir, struct error *err)
{
	auto_close int fd = openat(shared_dir, "metrics", O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	if (fd < 0) {
		error_set_errno(err, "open the metrics");
		return NULL;
	}
	return shared_map(fd, sizeof(struct metrics), initialise, err);
}

void metrics_close(struct metrics *metrics)
{
	if (metrics)
		munmap(metrics, sizeof *metrics);
}

static struct series *find_series(struct metrics *metrics, const struct series *wanted)
{
	for (struct series *each = metrics->series, *end = each + metrics->series_count; each < end;
	     each++)
		if (each->counter == wanted->counter &&
		    !strcmp(each->labels[0], wanted->labels[0]) &&
		    !strcmp(each->labels[1], wanted->labels[1]))
			return each;
	return NULL;
}

void metrics_add(struct metrics *metrics, enum counter counter, const char *first,
		 const char *second, int64_t amount)
{
	struct series wanted = { .counter = counter };
	snprintf(wanted.labels[0], LABEL_SIZE, "%s", first);
	snprintf(wanted.labels[1], LABEL_SIZE, "%s", second);
	struct series *series = find_series(metrics, &wanted);
	if (!series) {
		shared_mutex_lock(&metrics->adding);
		series = find_series(metrics, &wanted);
		if (!series && metrics->series_count < MAX_SERIES) {
			series = memcpy(&metrics->series[metrics->series_count], &wanted,
					sizeof wanted);
			metrics->series_count++;
		}
		pthread_mutex_unlock(&metrics->adding);
	}
	if (series)
		series->value += amount;
}

void metrics_observe(struct metrics *metrics, enum histogram histogram, int64_t us)
{
	size_t bucket = 0;
	while (bucket < COUNT_OF(bounds_ms) && us > bounds_ms[bucket] * US_PER_MS)
		bucket++;
	metrics->buckets[histogram][bucket]++;
	metrics->sums_us[histogram] += us;
}

void metrics_render_head(struct buffer *out, const char *name, const char *type, const char *help)
{
	buffer_printf(out, "# HELP squashbox_%s %s\n# TYPE squashbox_%s %s\n", name, help, name,
		      type);
}

void metrics_render_value(struct buffer *out, const char *name, const char *type, const char *help,
			  int64_t value)
{
	metrics_render_head(out, name, type, help);
	buffer_printf(out, "squashbox_%s %" PRId64 "\n", name, value);
}

void metrics_render_seconds(struct buffer *out, int64_t us)
{
	buffer_printf(out, " %" PRId64 ".%06" PRId64 "\n", us / US_PER_S, us % US_PER_S);
}

static void render_series(struct buffer *out, const struct series *series)
{
	const char *const *labels = counters[series->counter].labels;
	buffer_printf(out, "squashbox_%s", counters[series->counter].name);
	for (int i = 0; i < 2 && labels[i]; i++) {
		buffer_printf(out, "%c%s=\"", i ? ',' : '{', labels[i]);
		for (const char *letter = series->labels[i]; *letter; letter++)
			buffer_append(out,
				      *letter < ' ' || *letter > '~' || strchr("\"\\", *letter)
					      ? "_"
					      : letter,
				      1);
		buffer_append_text(out, "\"");
	}
	buffer_append_text(out, "}");
	if (counters[series->counter].is_time)
		metrics_render_seconds(out, series->value);
	else
		buffer_printf(out, " %" PRId64 "\n", (int64_t)series->value);
}

static void render_histogram(struct metrics *metrics, enum histogram histogram, struct buffer *out)
{
	const char *name = histograms[histogram].name;
	metrics_render_head(out, name, "histogram", histograms[histogram].help);
	int64_t count = 0;
	for (size_t i = 0; i <= COUNT_OF(bounds_ms); i++) {
		char bound[24] = "+Inf";
		if (i < COUNT_OF(bounds_ms))
			snprintf(bound, sizeof bound, "%g", (double)bounds_ms[i] / 1000);
		count += metrics->buckets[histogram][i];
		buffer_printf(out, "squashbox_%s_bucket{le=\"%s\"} %" PRId64 "\n", name, bound,
			      count);
	}
	buffer_printf(out, "squashbox_%s_count %" PRId64 "\nsquashbox_%s_sum", name, count, name);
	metrics_render_seconds(out, metrics->sums_us[histogram]);
}

void metrics_render(struct metrics *metrics, struct buffer *out)
{
	for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
		metrics_render_head(out, counters[counter].name, "counter", counters[counter].help);
		for (int i = 0; i < metrics->series_count; i++)
			if (metrics->series[i].counter == counter)
				render_series(out, &metrics->series[i]);
	}
	for (enum histogram histogram = 0; histogram < HISTOGRAM_COUNT; histogram++)
		render_histogram(metrics, histogram, out);
}
