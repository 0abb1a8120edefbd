#include "lib/arena.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>

struct arena_block {
	struct arena_block *next;
	void *mapping;
	size_t mapped_size;
	max_align_t data[];
};

void *arena_array(struct arena *arena, size_t count, size_t size)
{
	if (size && count > SIZE_MAX / 2 / size)
		return NULL;
	struct arena_block *block = calloc(1, sizeof *block + count * size);
	if (!block)
		return NULL;
	block->next = arena->blocks;
	arena->blocks = block;
	return block->data;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	int size = vsnprintf(NULL, 0, format, args);
	va_end(args);
	char *text = size < 0 ? NULL : arena_array(arena, (size_t)size + 1, 1);
	if (!text)
		return NULL;
	va_start(args, format);
	vsnprintf(text, (size_t)size + 1, format, args);
	va_end(args);
	return text;
}

struct strings strings_join(struct arena *arena, struct strings first, struct strings second)
{
	const char **items = arena_array(arena, first.count + second.count, sizeof *items);
	size_t count = items ? first.count + second.count : 0;
	for (size_t i = 0; i < count; i++)
		items[i] = i < first.count ? first.items[i] : second.items[i - first.count];
	return (struct strings){ items, count };
}

const char *arena_map(struct arena *arena, int fd)
{
	struct stat info;
	if (fstat(fd, &info) < 0 || !arena_array(arena, 0, 0))
		return NULL;
	if (!info.st_size)
		return "";
	void *mapping = mmap(NULL, (size_t)info.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (mapping == MAP_FAILED)
		return NULL;
	arena->blocks->mapping = mapping;
	arena->blocks->mapped_size = (size_t)info.st_size;
	return mapping;
}

void arena_free(struct arena *arena)
{
	while (arena->blocks) {
		struct arena_block *block = arena->blocks;
		arena->blocks = block->next;
		if (block->mapping)
			munmap(block->mapping, block->mapped_size);
		free(block);
	}
}
