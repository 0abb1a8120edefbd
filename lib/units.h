/* Sizes, times and the monotonic clock. */
#pragma once

#include <stdint.h>
#include <time.h>

#define KIB INT64_C(1024)
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)
#define US_PER_MS INT64_C(1000)
#define US_PER_S INT64_C(1000000)
#define MS_PER_DAY INT64_C(86400000)

static inline int64_t clock_us(clockid_t clock)
{
	struct timespec now;
	clock_gettime(clock, &now);
	return now.tv_sec * US_PER_S + now.tv_nsec / 1000;
}

static inline int64_t now_us(void)
{
	return clock_us(CLOCK_MONOTONIC);
}

/* Since 1970. */
static inline int64_t epoch_ms(void)
{
	return clock_us(CLOCK_REALTIME) / US_PER_MS;
}

static inline struct timespec timespec_from_us(int64_t us)
{
	return (struct timespec){ .tv_sec = us / US_PER_S, .tv_nsec = us % US_PER_S * 1000 };
}

static inline int64_t least(int64_t a, int64_t b)
{
	return a < b ? a : b;
}

static inline int64_t greatest(int64_t a, int64_t b)
{
	return a > b ? a : b;
}
