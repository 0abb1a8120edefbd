/* The last of what a program wrote to one stream, which is where it puts its answer. */
#pragma once

#include "engine/stage/result.h"

/* `tail` starts empty, and gets all of the stream. It stays under 128 KiB and one write. */
void output_tail_add(struct buffer *tail, struct bytes data);
/* Up to 64 KiB from the end of the stream, and nothing that `output` has kept. `skipped` is set to
 * the number of bytes between the two. */
struct bytes output_tail_after(const struct buffer *tail, const struct output *output,
			       enum encoding encoding, int64_t *skipped);
