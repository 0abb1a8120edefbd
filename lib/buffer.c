#include "lib/buffer.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *buffer_reserve(struct buffer *buffer, size_t size)
{
	if (buffer->failed || size > SIZE_MAX / 4 - buffer->size) {
		buffer->failed = true;
		return NULL;
	}
	size_t needed = buffer->size + size + 1;
	if (needed > buffer->capacity || !buffer->data) {
		size_t capacity = needed > 2 * buffer->capacity ? needed : 2 * buffer->capacity;
		char *data = realloc(buffer->data, capacity);
		if (!data) {
			buffer->failed = true;
			return NULL;
		}
		data[buffer->size] = '\0';
		buffer->data = data;
		buffer->capacity = capacity;
	}
	return buffer->data + buffer->size;
}

void buffer_commit(struct buffer *buffer, size_t size)
{
	buffer->size += size;
	buffer->data[buffer->size] = '\0';
}

void buffer_append(struct buffer *buffer, const void *data, size_t size)
{
	char *room = size ? buffer_reserve(buffer, size) : NULL;
	if (!room)
		return;
	memcpy(room, data, size);
	buffer_commit(buffer, size);
}

void buffer_append_text(struct buffer *buffer, const char *text)
{
	buffer_append(buffer, text, strlen(text));
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	char *text = NULL;
	int size = vasprintf(&text, format, args);
	va_end(args);
	if (size < 0) {
		buffer->failed = true;
		return;
	}
	buffer_append(buffer, text, (size_t)size);
	free(text);
}

struct bytes bytes_last(struct bytes text, size_t most)
{
	return text.size > most ? (struct bytes){ text.data + text.size - most, most } : text;
}

void buffer_append_to_tail(struct buffer *buffer, struct bytes data, size_t size)
{
	buffer_append(buffer, data.data, data.size);
	if (buffer->size <= 2 * size)
		return;
	memmove(buffer->data, buffer->data + buffer->size - size, size);
	buffer_truncate(buffer, size);
}

void buffer_truncate(struct buffer *buffer, size_t size)
{
	if (size < buffer->size) {
		buffer->size = size;
		buffer->data[size] = '\0';
	}
}

void buffer_free(struct buffer *buffer)
{
	free(buffer->data);
	*buffer = (struct buffer){ 0 };
}

struct bytes bytes_trim(struct bytes text)
{
	while (text.size && isspace((unsigned char)*text.data))
		text.data++, text.size--;
	while (text.size && isspace((unsigned char)text.data[text.size - 1]))
		text.size--;
	return text;
}
