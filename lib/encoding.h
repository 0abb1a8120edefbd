/* The encodings in which bytes travel inside JSON. */
#pragma once

#include "lib/arena.h"
#include "lib/buffer.h"

enum encoding {
	ENCODING_UTF8,
	ENCODING_BASE64,
	ENCODING_HEX,
	ENCODING_COUNT,
};

extern const char *const encoding_names[ENCODING_COUNT];

/* Returns false for text that is not in the encoding. White space is ignored, and base64 may be
 * URL-safe or lack its padding. The result points into `arena`, or into `text` for UTF-8. */
[[nodiscard]] bool encoding_decode(struct arena *arena, enum encoding encoding, struct bytes text,
				   struct bytes *out);
/* Appends `data` as text. UTF-8 is repaired; the others are exact. */
void encoding_encode(struct buffer *out, enum encoding encoding, struct bytes data);
