#include "lib/utf8.h"

/* How many bytes at the start of `text` could begin a character, and how many it would need. */
static size_t valid_prefix(struct bytes text, size_t *needed)
{
	const unsigned char *byte = (const unsigned char *)text.data;
	unsigned char lead = byte[0];
	*needed = lead < 0x80 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
	if (lead >= 0x80 && (lead < 0xc2 || lead > 0xf4))
		return 0;
	unsigned char low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
	unsigned char high = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
	size_t size = 1;
	while (size < *needed && size < text.size && byte[size] >= low && byte[size] <= high) {
		size++;
		low = 0x80;
		high = 0xbf;
	}
	return size;
}

static struct bytes rest(struct bytes text, size_t offset)
{
	return (struct bytes){ text.data + offset, text.size - offset };
}

size_t utf8_character_size(struct bytes text)
{
	size_t needed;
	return valid_prefix(text, &needed) == needed ? needed : 0;
}

static size_t valid_size(struct bytes text)
{
	size_t at = 0;
	while (at < text.size) {
		size_t size = text.data[at] & 0x80 ? utf8_character_size(rest(text, at)) : 1;
		if (!size)
			break;
		at += size;
	}
	return at;
}

bool utf8_is_valid(struct bytes text)
{
	return valid_size(text) == text.size;
}

size_t utf8_whole_size(struct bytes text)
{
	for (size_t tail = 1; tail <= 3 && tail <= text.size; tail++) {
		size_t needed;
		if (valid_prefix(rest(text, text.size - tail), &needed) == tail && needed > tail)
			return text.size - tail;
	}
	return text.size;
}

void utf8_repair(struct buffer *out, struct bytes text)
{
	static const char replacement[3] = { '\xef', '\xbf', '\xbd' };
	size_t good = valid_size(text);
	buffer_append(out, text.data, good);
	if (good == text.size)
		return;
	text = rest(text, good);
	char *room = buffer_reserve(out, sizeof replacement * text.size), *end = room;
	while (room && text.size) {
		size_t needed, size = valid_prefix(text, &needed);
		if (size == needed)
			for (size_t i = 0; i < size; i++)
				*end++ = text.data[i];
		else
			end = (char *)memcpy(end, replacement, sizeof replacement) +
			      sizeof replacement;
		text = rest(text, size ? size : 1);
	}
	if (room)
		buffer_commit(out, (size_t)(end - room));
}

struct bytes utf8_from_whole(struct bytes text)
{
	for (int i = 0; i < 3 && text.size && (*text.data & 0xc0) == 0x80; i++)
		text = bytes_last(text, text.size - 1);
	return text;
}
