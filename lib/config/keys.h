/* keys.ini: a section for each API key, with its `id` and the settings that it changes.
 * The file holds no token. The web server checks those, and tells the pool the key's name. */
#pragma once

#include "lib/config/settings.h"

#define KEYS_FILE "keys.ini"
#define KEYS_SECRET_FILE "secret"
#define KEY_NAME_SIZE 49 /* inih cuts a longer section name */

struct key {
	const char *name;
	/* Random, and public. It tells a key from an earlier, revoked one of the same name. */
	const char *id;
	struct settings settings;
	struct key *next;
};

struct key_list {
	struct arena arena;
	struct key *first;
};

/* Letters, digits, '.', '_', '@' and '-', starting with a letter or a digit. */
bool key_name_is_valid(const char *name);
/* Reads the keys, in the file's order, into `arena`. Each starts from the `pool` settings. */
[[nodiscard]] int keys_read(int keys_dir, const struct settings *pool, struct arena *arena,
			    struct key **first, struct error *err);
/* `identity` is NAME, or NAME:ID. Returns NULL if there is no such key. */
const struct key *keys_find(const struct key *first, const char *identity);
