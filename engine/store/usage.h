/* The keys' usage in the store, by the key's name and the day. */
#pragma once

#include "engine/quota.h"
#include "engine/store/listing.h"

#define USAGE_SAVE_MS 200 /* how often a pool calls usage_save */

/* Loads the meter, unless that was done. */
[[nodiscard]] int usage_load(struct store *store, struct meter *meter, struct error *err);
/* Loads it, and writes what has changed. Counts are whole, so a worker that is killed here neither
 * loses nor doubles any. */
[[nodiscard]] int usage_save(struct store *store, struct meter *meter, struct error *err);

struct usage_report {
	const struct key *key;
	struct buffer days; /* struct day_usage, newest first; the caller frees it */
	struct day_usage total, today;
	struct quota quota;
	struct job_totals stored;
};

/* `meter` has the newest counts, and may be NULL. So may `store`, for a key that has used nothing.
 */
[[nodiscard]] int usage_read(struct store *store, struct meter *meter, const struct key *key,
			     struct usage_report *report, struct error *err);
/* As in GET /api/v1/usage. Returns NULL when memory runs out. */
json_object *usage_to_json(const struct usage_report *report);
