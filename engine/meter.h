/* What each key has used on each of the last days, in memory that all workers share. Counting never
 * waits for a disk: engine/store/usage.h loads earlier counts into it, and saves it in batches. */
#pragma once

#include <stdint.h>

#include "lib/buffer.h"
#include "lib/config/keys.h"

#define METER_DAYS 32 /* more than a month has */

struct day_usage {
	int64_t day; /* since 1970, in UTC */
	int64_t jobs, cpu_us;
};

struct key_usage {
	char key[KEY_NAME_SIZE];
	struct day_usage usage;
};

struct meter;

/* Returns NULL on failure. */
struct meter *meter_open(int shared_dir, struct error *err);
void meter_close(struct meter *meter);

int64_t meter_today(void);
void meter_add(struct meter *meter, const char *key, struct day_usage more);
/* Gives the days in no order, with zeroes for the unused. Returns false if the table has no room
 * for the key, which is then not counted. */
bool meter_read(struct meter *meter, const char *key, struct day_usage days[METER_DAYS]);

bool meter_is_loaded(const struct meter *meter);
/* Adds what was used before the pool started. Only the first call counts. */
void meter_load(struct meter *meter, const struct key_usage *earlier, size_t count);
/* Appends a struct key_usage, with its whole count, for each day that has changed since the last
 * meter_mark_saved. Returns the mark for that. */
int64_t meter_list_unsaved(struct meter *meter, struct buffer *out);
void meter_mark_saved(struct meter *meter, int64_t mark);
