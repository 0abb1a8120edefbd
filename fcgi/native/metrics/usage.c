#include "fcgi/native/metrics/usage.h"

#include <inttypes.h>

#include "engine/store/usage.h"
#include "lib/scope.h"
#include "lib/units.h"

#define IN(member) offsetof(struct usage_report, member)

static const struct figure {
	const char *name, *type, *help;
	size_t at;
	bool is_time, needs_quota, is_day;
} figures[] = {
	{ "usage_jobs_total", "counter", "Jobs of each key, across restarts.",
	  .at = IN(total.jobs) },
	{ "usage_cpu_seconds_total", "counter", "CPU time of each key, across restarts.",
	  IN(total.cpu_us), .is_time = true },
	{ "usage_today_jobs", "gauge", "Jobs of each key since midnight, UTC.",
	  .at = IN(today.jobs) },
	{ "usage_today_cpu_seconds", "gauge", "CPU time of each key since midnight, UTC.",
	  IN(today.cpu_us), .is_time = true },
	{ "quota_cpu_seconds", "gauge", "The CPU quota of each key that has one.", IN(quota.cpu_us),
	  .is_time = true, .needs_quota = true },
	{ "quota_left_cpu_seconds", "gauge", "What is left of that quota.", IN(quota.left_us),
	  .is_time = true, .needs_quota = true },
	{ "quota_renewal_timestamp_seconds", "gauge", "When it renews, in Unix time.",
	  IN(quota.renewal_day), .needs_quota = true, .is_day = true },
	{ "stored_jobs", "gauge", "Jobs that each key has in the store.", .at = IN(stored.jobs) },
	{ "stored_queued_jobs", "gauge", "Those that have not started.", .at = IN(stored.queued) },
	{ "stored_running_jobs", "gauge", "Those that run.", .at = IN(stored.running) },
	{ "stored_bytes", "gauge", "What counts against max_stored_mb.", .at = IN(stored.bytes) },
};

static void render_figure(const struct figure *figure, const struct usage_report *reports,
			  size_t count, struct buffer *out)
{
	metrics_render_head(out, figure->name, figure->type, figure->help);
	for (const struct usage_report *report = reports; report < reports + count; report++) {
		int64_t value;
		memcpy(&value, (const char *)report + figure->at, sizeof value);
		if (figure->needs_quota && !report->quota.period)
			continue;
		if (figure->is_day)
			value *= MS_PER_DAY / 1000;
		/* A key's name needs no escaping. */
		buffer_printf(out, "squashbox_%s{key=\"%s\"}", figure->name, report->key->name);
		if (figure->is_time)
			metrics_render_seconds(out, value);
		else
			buffer_printf(out, " %" PRId64 "\n", value);
	}
}

void metrics_render_usage(const struct http *http, struct buffer *out)
{
	const struct server *server = http->server;
	auto_buffer struct buffer list = { 0 };
	bool is_up = true;
	for (const struct key *key = http->keys; key && is_up; key = key->next) {
		struct usage_report report;
		struct error ignored;
		is_up = usage_read(server->stored.store, server->engine.meter, key, &report,
				   &ignored) == 0;
		buffer_free(&report.days);
		buffer_append(&list, &report, sizeof report);
	}
	metrics_render_value(out, "store_up", "gauge", "Whether the store can be read.", is_up);
	for (size_t i = 0; is_up && !list.failed && i < COUNT_OF(figures); i++)
		render_figure(&figures[i], (const struct usage_report *)list.data,
			      list.size / sizeof(struct usage_report), out);
}
