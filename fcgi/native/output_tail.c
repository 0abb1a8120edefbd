#include "fcgi/native/output_tail.h"

#include "lib/units.h"
#include "lib/utf8.h"

#define TAIL_BYTES (64 * KIB)

void output_tail_add(struct buffer *tail, struct bytes data)
{
	buffer_append_to_tail(tail, data, TAIL_BYTES);
}

struct bytes output_tail_after(const struct buffer *tail, const struct output *output,
			       enum encoding encoding, int64_t *skipped)
{
	int64_t dropped = output->size - (int64_t)output_bytes(output, encoding).size;
	/* What a buffer holds after it failed to grow is not the end. */
	struct bytes end = bytes_last(buffer_bytes(tail),
				      tail->failed ? 0 : (size_t)least(dropped, TAIL_BYTES));
	if (encoding == ENCODING_UTF8 && (int64_t)end.size < dropped)
		end = utf8_from_whole(end);
	*skipped = dropped - (int64_t)end.size;
	return end;
}
