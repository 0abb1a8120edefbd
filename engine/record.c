#include "engine/record.h"

#include <inttypes.h>

#include "lib/log.h"
#include "lib/units.h"

static void log_ms(struct buffer *line, const char *name, int64_t us)
{
	log_field(line, name, "%" PRId64 ".%" PRId64, us / US_PER_MS, us % US_PER_MS / 100);
}

static const char *outcome_name(const struct job_result *result, const struct error *failure)
{
	if (!failure)
		return verdict_names[result->verdict];
	if (failure->kind == ERROR_SYSTEM)
		return verdict_names[VERDICT_INTERNAL_ERROR];
	return failure->kind == ERROR_CANCELLED ? "cancelled" : "refused";
}

void record_job(struct caller *caller, const struct job *job, const struct job_result *result,
		const struct error *failure)
{
	struct metrics *metrics = caller->engine->metrics;
	const char *language = job->program.language->native_id;
	int64_t cpu_us = caller->cpu_us;
	caller->cpu_us = 0;
	int64_t total_us = now_us() - result->began_us;
	metrics_add(metrics, COUNTER_JOBS, language, outcome_name(result, failure), 1);
	metrics_add(metrics, COUNTER_KEY_JOBS, caller->key, "", 1);
	metrics_add(metrics, COUNTER_KEY_CPU, caller->key, "", cpu_us);
	/* A worker takes stored jobs ahead of their turn, which must make no difference to the
	 * count. */
	if (!caller->has_started || *caller->has_started || !failure)
		meter_add(caller->engine->meter, caller->key,
			  (struct day_usage){ meter_today(), .jobs = 1 });
	metrics_observe(metrics, HISTOGRAM_LATENCY, total_us);
	metrics_observe(metrics, HISTOGRAM_QUEUE, result->queue_us);
	if (!caller->engine->logs_jobs)
		return;
	const char *fault =
		failure && failure->kind == ERROR_SYSTEM ? failure->text : job_fault(result);
	struct buffer line = log_start(fault ? "error" : "info", "job");
	log_field(&line, "id", "%s", caller->job_id ? caller->job_id : result->id);
	log_field(&line, "key", "%s", caller->key);
	log_field(&line, "language", "%s", language);
	log_field(&line, "version", "%s", job->program.language->version);
	log_field(&line, "verdict", "%s", outcome_name(result, failure));
	log_ms(&line, "queue_ms", result->queue_us);
	log_ms(&line, "cpu_ms", cpu_us);
	log_ms(&line, "total_ms", total_us);
	if (fault)
		log_field(&line, "message", "%s", fault);
	log_finish(&line);
}
