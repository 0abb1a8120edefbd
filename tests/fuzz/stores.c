/* The operator's files. The input is an imported dataset if it starts as one, and otherwise both
 * squashbox.ini and keys.ini. */
#include "tests/fuzz/fuzz.h"

#include "engine/evals/store.h"
#include "lib/config/keys.h"
#include "lib/units.h"

static bool is_within(const struct settings *settings, const int64_t *field, int64_t min,
		      int64_t max)
{
	return (*field >= min && *field <= max) || !settings_given(settings, field);
}

/* A key cannot change what the pool shares. */
static void check_settings(const struct settings *settings, const struct settings *pool)
{
	const bool POOL = true, KEY = false;
#define FLAG(name, scope, ...) require(!(scope) || settings->name == pool->name);
#define TEXT(name, scope, ...) \
	require(settings->name && (!(scope) || settings->name == pool->name));
#define RATE(name, scope, ...) NUMBER(name, scope, 0, 0, 60000000, NULL)
#define NUMBER(name, scope, fallback, min, max, alias) \
	FLAG(name, scope, 0) require(is_within(settings, &settings->name, min, max));
#include "lib/config/settings.def"
}

static void check_keys(int home, struct arena *arena)
{
	struct settings pool;
	settings_defaults(&pool);
	struct key *first;
	struct error err;
	if (keys_read(home, &pool, arena, &first, &err) < 0) {
		require_refusal(&err);
		return;
	}
	for (const struct key *key = first; key; key = key->next) {
		require(key_name_is_valid(key->name) && keys_find(first, key->name) == key);
		require(keys_find(first, arena_printf(arena, "%s:%s", key->name, key->id)) == key);
		require(!keys_find(first, arena_printf(arena, "%s:%s0", key->name, key->id)));
		check_settings(&key->settings, &pool);
	}
}

static void check_ini(struct bytes text)
{
	auto_arena struct arena arena = { 0 };
	auto_close int home = fuzz_subfolder(".");
	fuzz_write(home, "squashbox.ini", text);
	fuzz_write(home, KEYS_FILE, text);
	struct settings settings;
	struct error err;
	require(setenv("SQUASHBOX_HOME", fuzz_folder(), true) == 0);
	if (settings_load(&settings, &arena, &err) == 0)
		check_settings(&settings, &settings);
	else
		require_refusal(&err);
	check_keys(home, &arena);
}

static void check_dataset(struct bytes content)
{
	auto_close int folder = fuzz_subfolder("datasets");
	fuzz_write(folder, "fuzzed" STORE_SUFFIX, content);
	__attribute__((cleanup(stored_close))) struct row_store store = STORE_EMPTY;
	struct error err;
	if (stored_open(&store, folder, NULL, "fuzzed", &err) < 0) {
		require(*err.text);
		return;
	}
	fuzz_accepted++;
	const struct store_index *index = store.index;
	require(index->count);
	for (const struct store_entry *entry = index->entries;
	     entry < index->entries + index->count; entry++) {
		require(entry->offset + entry->size <= (int64_t)content.size);
		require(!*entry->id || !strcmp(store_index_find(index, entry->id)->id, entry->id));
		require(!*entry->alias || store_index_find(index, entry->alias));
		auto_json json_object *row = stored_read(&store, entry, &err);
		require(row ? json_object_is_type(row, json_type_object) : *err.text);
	}
}

void fuzz_stores(struct bytes input)
{
	if (input.size > 10 && memcmp(input.data, "squashbox-", 10) == 0)
		check_dataset(input);
	else
		check_ini(input);
}
