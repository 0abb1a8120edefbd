/* A dataset's name, its family and its rows. */
#pragma once

#include "engine/evals/family.h"
#include "engine/evals/store.h"

struct dataset {
	const char *name;
	const struct family *family;
	struct row_store store;
	json_object *provided; /* an array of rows that take the store's place; may be NULL */
};
#define DATASET_EMPTY ((struct dataset){ .store = STORE_EMPTY })

void dataset_close(struct dataset *dataset);
#define auto_dataset __attribute__((cleanup(dataset_close)))
/* Fails, naming the command that imports them, unless it has stored rows. */
[[nodiscard]] int dataset_require_rows(const struct dataset *dataset, struct error *err);
/* The caller releases the row. Returns NULL on failure. */
json_object *dataset_find_row(const struct dataset *dataset, const char *id, struct error *err);

/* Brings a row from the benchmark's own layout to the one that its family reads, and decodes the
 * columns that are JSON in a string, within `budget` values, which it lowers. */
[[nodiscard]] int dataset_normalise_row(const struct dataset *dataset, json_object *row,
					int64_t *budget, struct error *err);
/* Borrowed from the row; NULL if it has none. */
json_object *dataset_row_id(const struct dataset *dataset, json_object *row);
