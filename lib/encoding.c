#include "lib/encoding.h"

#include <sodium.h>
#include <string.h>

#include "lib/scope.h"
#include "lib/utf8.h"

#define BLANKS " \t\r\n"

const char *const encoding_names[ENCODING_COUNT] = { "utf8", "base64", "hex" };

static bool decode_base64(struct bytes text, unsigned char *data, size_t *size)
{
	static const int variants[] = {
		sodium_base64_VARIANT_ORIGINAL,
		sodium_base64_VARIANT_ORIGINAL_NO_PADDING,
		sodium_base64_VARIANT_URLSAFE,
		sodium_base64_VARIANT_URLSAFE_NO_PADDING,
	};
	for (size_t i = 0; i < COUNT_OF(variants); i++)
		if (sodium_base642bin(data, text.size, text.data, text.size, BLANKS, size, NULL,
				      variants[i]) == 0)
			return true;
	return false;
}

/* libsodium skips NUL, and some versions take bytes above 127 for base64 digits. */
static bool is_plain_ascii(struct bytes text)
{
	for (size_t i = 0; i < text.size; i++)
		if (!text.data[i] || text.data[i] & 0x80)
			return false;
	return true;
}

bool encoding_decode(struct arena *arena, enum encoding encoding, struct bytes text,
		     struct bytes *out)
{
	if (encoding == ENCODING_UTF8) {
		*out = text;
		return true;
	}
	unsigned char *data = arena_array(arena, text.size + 1, 1);
	*out = (struct bytes){ (const char *)data, 0 };
	if (!data || !is_plain_ascii(text))
		return false;
	if (encoding == ENCODING_BASE64)
		return decode_base64(text, data, &out->size);
	return sodium_hex2bin(data, text.size, text.data, text.size, BLANKS, &out->size, NULL) == 0;
}

void encoding_encode(struct buffer *out, enum encoding encoding, struct bytes data)
{
	if (encoding == ENCODING_UTF8) {
		utf8_repair(out, data);
		return;
	}
	const unsigned char *bytes = (const unsigned char *)(data.size ? data.data : "");
	size_t size = 2 * data.size + 8;
	char *room = buffer_reserve(out, size);
	if (!room)
		return;
	if (encoding == ENCODING_BASE64)
		sodium_bin2base64(room, size, bytes, data.size, sodium_base64_VARIANT_ORIGINAL);
	else
		sodium_bin2hex(room, size, bytes, data.size);
	buffer_commit(out, strlen(room));
}
