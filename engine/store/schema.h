/* The store's tables, and the way from each released version of them to the next. */
#pragma once

#include "engine/store/sql.h"

/* Step N takes a file from version N to N + 1, so the first makes the tables. A released step never
 * changes: add one. */
struct schema {
	const struct bytes *const *steps;
	size_t count;
};
extern const struct schema store_schema;

/* Whether the file needs no step. Fails if it is not a store, or is a later release's. */
[[nodiscard]] int schema_is_current(struct sql *sql, const struct schema *schema,
				    struct error *err);
/* Takes all the steps that the file lacks, or none. */
[[nodiscard]] int schema_migrate(struct sql *sql, const struct schema *schema, struct error *err);
