#include "engine/quota.h"

#include <inttypes.h>

#include "lib/units.h"

#define S_PER_DAY (MS_PER_DAY / 1000)

static struct tm date_of(int64_t day)
{
	struct tm date = { 0 };
	gmtime_r(&(time_t){ day * S_PER_DAY }, &date);
	return date;
}

static struct quota quota_for(const char *period, int64_t seconds, int64_t first_day,
			      int64_t renewal_day, const struct day_usage *days, size_t count)
{
	struct quota quota = { period, seconds * US_PER_S, seconds * US_PER_S, renewal_day };
	for (size_t i = 0; i < count; i++)
		if (days[i].day >= first_day && days[i].day < renewal_day)
			quota.left_us = greatest(quota.left_us - greatest(days[i].cpu_us, 0), 0);
	return seconds ? quota : (struct quota){ .left_us = INT64_MAX };
}

struct quota quota_find(const struct settings *settings, const struct day_usage *days, size_t count,
			int64_t today)
{
	int64_t first_day = today - date_of(today).tm_mday + 1;
	int64_t in_next_month = first_day + 31;
	int64_t next_first_day = in_next_month - date_of(in_next_month).tm_mday + 1;
	struct quota daily =
		quota_for("day", settings->daily_cpu_seconds, today, today + 1, days, count);
	struct quota monthly = quota_for("month", settings->monthly_cpu_seconds, first_day,
					 next_first_day, days, count);
	return daily.left_us < monthly.left_us ? daily : monthly;
}

const char *quota_time(int64_t day, char text[static QUOTA_TIME_SIZE])
{
	struct tm date = date_of(day);
	if (!strftime(text, QUOTA_TIME_SIZE, "%Y-%m-%dT%H:%M:%SZ", &date))
		*text = '\0';
	return text;
}

int quota_check(struct meter *meter, const char *key, const struct settings *settings,
		int64_t *wait_s, struct error *err)
{
	if (!settings->daily_cpu_seconds && !settings->monthly_cpu_seconds)
		return 0;
	struct day_usage days[METER_DAYS];
	if (!meter_read(meter, key, days))
		return fail_as(err, ERROR_UNAVAILABLE,
			       "too many keys are in use for this one's CPU time to be counted");
	int64_t now_s = epoch_ms() / 1000;
	struct quota quota = quota_find(settings, days, METER_DAYS, now_s / S_PER_DAY);
	if (quota.left_us)
		return 0;
	char renewal[QUOTA_TIME_SIZE];
	*wait_s = quota.renewal_day * S_PER_DAY - now_s;
	return fail_as(err, ERROR_QUOTA,
		       "this key has used up its quota of %" PRId64
		       " CPU seconds a %s, which renews at %s",
		       quota.cpu_us / US_PER_S, quota.period,
		       quota_time(quota.renewal_day, renewal));
}
