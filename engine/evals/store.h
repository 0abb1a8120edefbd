/* An imported dataset: one file, DATA/datasets/NAME.rows, which is only ever replaced whole.
 * docs/reference/models/datasets.md gives its format. */
#pragma once

#include "engine/evals/index_cache.h"
#include "lib/config/settings.h"
#include "lib/json/json.h"

#define STORE_SUFFIX ".rows"
#define STORE_MAX_ROW_BYTES (512 * 1024 * 1024)
#define STORE_MAX_ROW_VALUES 10000000
#define STORE_MAX_ROW_DEPTH 64

/* Any thread may read an open store. It stays as it was opened, even if the file is replaced. */
struct row_store {
	int file; /* -1 if nothing was imported under the name */
	struct store_index *index; /* NULL then */
};
#define STORE_EMPTY ((struct row_store){ .file = -1 })

/* Letters, digits, '_', '-' and '.', starting with a letter or a digit. */
bool stored_name_is_valid(const char *name);
/* Returns NULL when memory runs out. */
const char *stored_path(const struct settings *settings, const char *name, struct arena *arena);
/* For a command; a worker inherits it. `folder` is -1 if there is none, which holds no dataset. */
[[nodiscard]] int stored_open_folder(const struct settings *settings, int *folder,
				     struct error *err);
/* The names of all, sorted. */
[[nodiscard]] int stored_list(int folder, struct arena *arena, struct strings *names,
			      struct error *err);

/* `cache` may be NULL. Call stored_close afterwards, even if this fails. */
[[nodiscard]] int stored_open(struct row_store *store, int folder, struct index_cache *cache,
			      const char *name, struct error *err);
void stored_close(struct row_store *store);
/* Returns NULL on failure. */
json_object *stored_read(const struct row_store *store, const struct store_entry *entry,
			 struct error *err);
