/* A key's CPU quota: daily_cpu_seconds and monthly_cpu_seconds. Days and months are UTC's. */
#pragma once

#include "engine/meter.h"

#define QUOTA_TIME_SIZE sizeof "2030-01-31T00:00:00Z"

struct quota {
	const char *period; /* "day" or "month"; NULL if the key has no quota */
	int64_t cpu_us, left_us;
	int64_t renewal_day;
};

/* Of two quotas, the one with less left; if that is equal, the month's. */
struct quota quota_find(const struct settings *settings, const struct day_usage *days, size_t count,
			int64_t today);
/* The start of a day, as in RFC 3339. */
const char *quota_time(int64_t day, char text[static QUOTA_TIME_SIZE]);
/* Fails with ERROR_QUOTA, and sets `wait_s`, if the key has nothing left. It touches no disk. */
[[nodiscard]] int quota_check(struct meter *meter, const char *key, const struct settings *settings,
			      int64_t *wait_s, struct error *err);
