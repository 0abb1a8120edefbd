/* A growing run of bytes. A failed allocation sticks in `failed`, so check once, at the end.
 * `data` is NULL while nothing was reserved, and NUL-terminated otherwise. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

/* Bytes that something else owns. */
struct bytes {
	const char *data;
	size_t size;
};

struct buffer {
	char *data;
	size_t size, capacity;
	bool failed;
};

/* Returns room for `size` more bytes, or NULL. Follow it with buffer_commit. */
char *buffer_reserve(struct buffer *buffer, size_t size);
void buffer_commit(struct buffer *buffer, size_t size);
void buffer_append(struct buffer *buffer, const void *data, size_t size);
void buffer_append_text(struct buffer *buffer, const char *text);
[[gnu::format(printf, 2, 3)]] void buffer_printf(struct buffer *buffer, const char *format, ...);
void buffer_truncate(struct buffer *buffer, size_t size);
/* Appends, and may drop all but the last `size` bytes. It holds less than twice that, and `data`.
 */
void buffer_append_to_tail(struct buffer *buffer, struct bytes data, size_t size);
void buffer_free(struct buffer *buffer);
struct bytes bytes_last(struct bytes text, size_t most);
/* Without the ASCII white space at either end. */
struct bytes bytes_trim(struct bytes text);

static inline struct bytes text_bytes(const char *text)
{
	return (struct bytes){ text, strlen(text) };
}

static inline const char *buffer_text(const struct buffer *buffer)
{
	return buffer->data ? buffer->data : "";
}

static inline struct bytes buffer_bytes(const struct buffer *buffer)
{
	return (struct bytes){ buffer_text(buffer), buffer->size };
}

#define auto_buffer __attribute__((cleanup(buffer_free)))
