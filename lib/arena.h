/* Allocations that share one lifetime, such as a request's. Not for use by two threads at once. */
#pragma once

#include <stddef.h>

struct arena {
	struct arena_block *blocks;
};

/* A list of strings that something else owns. */
struct strings {
	const char **items;
	size_t count;
};

/* Both return NULL when memory runs out. arena_array zeroes what it returns. */
void *arena_array(struct arena *arena, size_t count, size_t size);
[[gnu::format(printf, 2, 3)]] char *arena_printf(struct arena *arena, const char *format, ...);
/* One list after the other. Its `items` are NULL when memory runs out. */
struct strings strings_join(struct arena *arena, struct strings first, struct strings second);
/* A whole file, to read. It must be sealed against shrinking. Returns NULL on failure. */
const char *arena_map(struct arena *arena, int fd);
void arena_free(struct arena *arena);

#define auto_arena __attribute__((cleanup(arena_free)))
