#include "engine/store/usage.h"

#include <stdio.h>

#include "lib/units.h"

static struct day_usage read_day(sqlite3_stmt *row)
{
	return (struct day_usage){ sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1),
				   sqlite3_column_int64(row, 2) };
}

static int read_recent(struct sql *sql, void *out, struct error *err)
{
	int64_t today = meter_today();
	auto_rows sqlite3_stmt *rows = sql_query(
		sql, err, "SELECT day, jobs, cpu_us, key FROM usage WHERE day > ? AND day <= ?",
		SQL_INT(today - METER_DAYS + 1), SQL_INT(today + 1));
	int more;
	while ((more = sql_next(rows, err)) > 0) {
		struct key_usage row = { .usage = read_day(rows) };
		snprintf(row.key, sizeof row.key, "%s", sql_text(rows, 3));
		buffer_append(out, &row, sizeof row);
	}
	return ((struct buffer *)out)->failed ? fail_memory(err) : more;
}

int usage_load(struct store *store, struct meter *meter, struct error *err)
{
	auto_buffer struct buffer rows = { 0 };
	if (meter_is_loaded(meter))
		return 0;
	if (store_read(store, read_recent, &rows, err) < 0)
		return -1;
	meter_load(meter, (const struct key_usage *)rows.data,
		   rows.size / sizeof(struct key_usage));
	return 0;
}

/* Another worker may have written a later count already. */
static int write_rows(struct sql *sql, void *context, struct error *err)
{
	const struct buffer *list = context;
	const struct key_usage *rows = (const struct key_usage *)list->data;
	for (size_t i = 0; i < list->size / sizeof *rows; i++)
		if (sql_run(sql, err,
			    "INSERT INTO usage VALUES (?1, ?2, ?3, ?4) ON CONFLICT (key, day) DO "
			    "UPDATE SET jobs = max(jobs, ?3), cpu_us = max(cpu_us, ?4)",
			    SQL_TEXT(rows[i].key), SQL_INT(rows[i].usage.day),
			    SQL_INT(rows[i].usage.jobs), SQL_INT(rows[i].usage.cpu_us)) < 0)
			return -1;
	return 0;
}

int usage_save(struct store *store, struct meter *meter, struct error *err)
{
	if (usage_load(store, meter, err) < 0)
		return -1;
	auto_buffer struct buffer rows = { 0 };
	int64_t mark = meter_list_unsaved(meter, &rows);
	if (rows.failed)
		return fail_memory(err);
	if (rows.size && store_write(store, WRITE_LAZY, write_rows, &rows, err) < 0)
		return -1;
	meter_mark_saved(meter, mark);
	return 0;
}

static int read_days(struct sql *sql, void *context, struct error *err)
{
	struct usage_report *report = context;
	auto_rows sqlite3_stmt *rows = sql_query(
		sql, err, "SELECT day, jobs, cpu_us FROM usage WHERE key = ? ORDER BY day DESC",
		SQL_TEXT(report->key->name));
	int more;
	while ((more = sql_next(rows, err)) > 0) {
		struct day_usage day = read_day(rows);
		buffer_append(&report->days, &day, sizeof day);
	}
	return more;
}

static int newest_first(const void *a, const void *b)
{
	int64_t first = ((const struct day_usage *)a)->day,
		second = ((const struct day_usage *)b)->day;
	return (first < second) - (first > second);
}

static void merge_day(struct buffer *list, const struct day_usage *counted)
{
	struct day_usage *days = (struct day_usage *)list->data;
	size_t count = list->size / sizeof *days;
	struct day_usage *saved =
		count ? bsearch(counted, days, count, sizeof *days, newest_first) : NULL;
	if (saved) {
		saved->jobs = greatest(saved->jobs, counted->jobs);
		saved->cpu_us = greatest(saved->cpu_us, counted->cpu_us);
		return;
	}
	buffer_append(list, counted, sizeof *counted);
	if (!list->failed)
		qsort(list->data, count + 1, sizeof *days, newest_first);
}

static void sum_up(struct usage_report *report)
{
	const struct day_usage *days = (const struct day_usage *)report->days.data;
	size_t count = report->days.size / sizeof *days;
	report->today.day = meter_today();
	for (size_t i = 0; i < count; i++) {
		report->total.jobs += days[i].jobs;
		report->total.cpu_us += days[i].cpu_us;
		if (days[i].day == report->today.day)
			report->today = days[i];
	}
	report->quota = quota_find(&report->key->settings, days, count, report->today.day);
}

int usage_read(struct store *store, struct meter *meter, const struct key *key,
	       struct usage_report *report, struct error *err)
{
	*report = (struct usage_report){ .key = key };
	if (store && ((meter && usage_load(store, meter, err) < 0) ||
		      store_read(store, read_days, report, err) < 0 ||
		      jobs_total(store, key, &report->stored, err) < 0))
		return -1;
	struct day_usage counted[METER_DAYS];
	if (meter && meter_read(meter, key->name, counted))
		for (size_t i = 0; i < METER_DAYS; i++)
			if (counted[i].jobs || counted[i].cpu_us)
				merge_day(&report->days, &counted[i]);
	sum_up(report);
	return report->days.failed ? fail_memory(err) : 0;
}

static void add_counts(json_object *object, const struct day_usage *usage)
{
	json_add_int(object, "jobs", usage->jobs);
	json_add_seconds(object, "cpu_seconds", usage->cpu_us);
}

static json_object *quota_to_json(const struct quota *quota)
{
	char renewal[QUOTA_TIME_SIZE];
	json_object *object = json_object_new_object();
	json_add_text(object, "period", quota->period);
	json_add_int(object, "cpu_seconds", quota->cpu_us / US_PER_S);
	json_add_seconds(object, "cpu_seconds_left", quota->left_us);
	json_add_text(object, "renews_at", quota_time(quota->renewal_day, renewal));
	return object;
}

json_object *usage_to_json(const struct usage_report *report)
{
	json_object *object = json_object_new_object();
	json_add_text(object, "key", report->key->name);
	add_counts(object, &report->total);
	json_object *list = json_add(object, "days", json_object_new_array());
	const struct day_usage *days = (const struct day_usage *)report->days.data;
	for (size_t i = 0; i < report->days.size / sizeof *days; i++) {
		char date[QUOTA_TIME_SIZE];
		quota_time(days[i].day, date);
		date[strcspn(date, "T")] = '\0';
		json_object *item = json_add(list, NULL, json_object_new_object());
		json_add_text(item, "date", date);
		add_counts(item, &days[i]);
	}
	json_add(object, "quota", report->quota.period ? quota_to_json(&report->quota) : NULL);
	json_object *stored = json_add(object, "stored", json_object_new_object());
	json_add_int(stored, "jobs", report->stored.jobs);
	json_add_int(stored, "queued", report->stored.queued);
	json_add_int(stored, "running", report->stored.running);
	json_add_int(stored, "bytes", report->stored.bytes);
	return object;
}
