#include "fcgi/native/output_tail.h"

#include "lib/units.h"

#define TAIL_BYTES (64 * KIB)
#define MAX_CONTINUATION_BYTES 3

static struct bytes last_bytes(const struct buffer *tail, int64_t most)
{
	size_t size = (size_t)least((int64_t)tail->size, most);
	return (struct bytes){ buffer_text(tail) + tail->size - size, size };
}

void output_tail_add(struct buffer *tail, struct bytes data)
{
	buffer_append(tail, data.data, data.size);
	if (tail->size < 2 * TAIL_BYTES)
		return;
	memmove(tail->data, last_bytes(tail, TAIL_BYTES).data, TAIL_BYTES);
	buffer_truncate(tail, TAIL_BYTES);
}

static struct bytes from_whole_character(struct bytes text)
{
	for (int i = 0; i < MAX_CONTINUATION_BYTES && text.size && (*text.data & 0xc0) == 0x80; i++)
		text = (struct bytes){ text.data + 1, text.size - 1 };
	return text;
}

struct bytes output_tail_after(const struct buffer *tail, const struct output *output,
			       enum encoding encoding, int64_t *skipped)
{
	int64_t dropped = output->size - (int64_t)output_bytes(output, encoding).size;
	/* What a buffer holds after it failed to grow is not the end. */
	struct bytes end = last_bytes(tail, tail->failed ? 0 : least(dropped, TAIL_BYTES));
	if (encoding == ENCODING_UTF8 && (int64_t)end.size < dropped)
		end = from_whole_character(end);
	*skipped = dropped - (int64_t)end.size;
	return end;
}
