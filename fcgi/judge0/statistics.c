/* GET /statistics and /workers, which count the submissions of the caller's key. */
#include <inttypes.h>

#include "engine/store/listing.h"
#include "fcgi/judge0/call.h"
#include "fcgi/judge0/judge0.h"
#include "fcgi/judge0/status.h"
#include "fcgi/judge0/stored.h"
#include "fcgi/judge0/view.h"
#include "lib/scope.h"
#include "lib/units.h"

#define PAST_DAYS 30

struct tally {
	int64_t now_ms, total, bytes;
	int64_t by_age[1 + PAST_DAYS]; /* in days of UTC */
	int64_t by_status[STATUS_END];
	json_object *by_language; /* the reply's entries, by id */
};

static json_object *new_entry(const char *name, json_object *subject, int64_t count)
{
	json_object *entry = json_object_new_object();
	json_add(entry, name, subject);
	json_add_int(entry, "count", count);
	return entry;
}

static void count_job(void *context, const struct stored_job *job)
{
	struct tally *tally = context;
	int64_t age = tally->now_ms / MS_PER_DAY - job->created_ms / MS_PER_DAY;
	tally->total++;
	tally->bytes += job->request_bytes + job->result_bytes;
	tally->by_status[judge0_status_of(job)]++;
	if (age <= PAST_DAYS)
		tally->by_age[greatest(age, 0)]++;
	char id[STORED_LABEL_SIZE];
	snprintf(id, sizeof id, "%.*s", (int)strcspn(job->language, " "), job->language);
	json_object *entry = json_object_object_get(tally->by_language, id);
	if (entry)
		json_object_int_inc(json_at(entry, "count"), 1);
	else
		json_add(tally->by_language, id,
			 new_entry("language", judge0_language_json(job->language), 1));
}

static void add_days(json_object *submissions, const struct tally *tally)
{
	json_add_int(submissions, "total", tally->total);
	json_add_int(submissions, "today", tally->by_age[0]);
	json_object *days = json_add(submissions, "last_30_days", json_object_new_object());
	for (int age = 1; age <= PAST_DAYS; age++) {
		char date[32];
		time_t then = (tally->now_ms - age * MS_PER_DAY) / 1000;
		strftime(date, sizeof date, "%F", gmtime_r(&then, &(struct tm){ 0 }));
		json_add_int(days, date, tally->by_age[age]);
	}
}

static int compare_counts(const void *a, const void *b)
{
	int64_t first = json_object_get_int64(json_at(*(json_object *const *)a, "count"));
	int64_t second = json_object_get_int64(json_at(*(json_object *const *)b, "count"));
	return (first < second) - (first > second);
}

static void add_rankings(json_object *reply, const struct tally *tally)
{
	json_object *languages = json_add(reply, "languages", json_object_new_array());
	json_object *statuses = json_add(reply, "statuses", json_object_new_array());
	if (!languages || !statuses)
		return;
	json_object_object_foreach (tally->by_language, name, count) {
		(void)name;
		json_add(languages, NULL, json_object_get(count));
	}
	for (enum judge0_status id = STATUS_IN_QUEUE; id < STATUS_END; id++) {
		if (!tally->by_status[id])
			continue;
		json_object *status = json_object_new_object();
		json_add_int(status, "id", id);
		json_add_text(status, "name", judge0_status_names[id]);
		json_add(statuses, NULL, new_entry("status", status, tally->by_status[id]));
	}
	json_object_array_sort(languages, compare_counts);
	json_object_array_sort(statuses, compare_counts);
}

/* As PostgreSQL words a size. */
static void add_size(json_object *database, int64_t bytes)
{
	static const char *const units[] = { "bytes", "kB", "MB", "GB", "TB" };
	size_t unit = 0;
	int64_t size = bytes;
	for (; size >= 10 * KIB && unit + 1 < COUNT_OF(units); unit++)
		size = (size + KIB / 2) / KIB;
	char text[32];
	snprintf(text, sizeof text, "%" PRId64 " %s", size, units[unit]);
	json_add_text(database, "size_pretty", text);
	json_add_int(database, "size_in_bytes", bytes);
}

int judge0_statistics(struct http *http, struct error *err)
{
	struct job_scope scope = judge0_scope(http);
	auto_json json_object *by_language = json_object_new_object();
	struct tally tally = { epoch_ms(), .by_language = by_language };
	int64_t before_us = clock_us(CLOCK_THREAD_CPUTIME_ID);
	if ((by_language ? jobs_visit(&scope, count_job, &tally, err) : fail_memory(err)) < 0)
		return -1;
	http_charge_cpu(http, clock_us(CLOCK_THREAD_CPUTIME_ID) - before_us);
	json_object *reply = json_object_new_object();
	json_add_time(reply, "created_at", tally.now_ms);
	json_add_time(reply, "cached_until", tally.now_ms);
	add_days(json_add(reply, "submissions", json_object_new_object()), &tally);
	add_rankings(reply, &tally);
	add_size(json_add(reply, "database", json_object_new_object()), tally.bytes);
	http_reply(http, 200, reply);
	return 0;
}

/* A worker is a CPU of the pool. */
int judge0_workers(struct http *http, struct error *err)
{
	struct job_scope scope = judge0_scope(http);
	struct job_totals totals;
	if (jobs_total(scope.store, scope.key, &totals, err) < 0)
		return -1;
	int64_t available = http->server->settings->max_running;
	int64_t working =
		least(admission_status(http->server->engine.admission).running, available);
	json_object *reply = json_object_new_array();
	json_object *queue = json_add(reply, NULL, json_object_new_object());
	json_add_text(queue, "queue", judge0_edition_version(judge0_edition(http)));
	json_add_int(queue, "size", totals.queued);
	json_add_int(queue, "available", available);
	json_add_int(queue, "idle", available - working);
	json_add_int(queue, "working", working);
	json_add_int(queue, "paused", 0);
	json_add_int(queue, "failed", 0);
	http_reply(http, 200, reply);
	return 0;
}
