#include "engine/store/stored_job.h"

#include <inttypes.h>
#include <stdio.h>

#include "lib/json/stream.h"
#include "lib/units.h"

/* SQLite holds at most 10^9 bytes in a row. */
#define MAX_RESULT_BYTES (512 * MIB)

const char *const job_state_names[JOB_STATE_COUNT] = { "queued", "running", "done", "cancelled" };

static bool append_piece(void *buffer, struct bytes piece)
{
	buffer_append(buffer, piece.data, piece.size);
	return !((struct buffer *)buffer)->failed;
}

int job_ending_set(struct job_ending *ending, json_object *result, const char *outcome,
		   struct error *err)
{
	auto_json json_object *owned = result;
	struct json_size size;
	buffer_free(&ending->result);
	if (!owned || !json_measure(owned, &size))
		return fail_memory(err);
	if (size.text_bytes > MAX_RESULT_BYTES)
		return fail_as(err, ERROR_TOO_LARGE,
			       "the result takes %" PRId64 " bytes, and at most %" PRId64
			       " can be stored",
			       size.text_bytes, MAX_RESULT_BYTES);
	if (!buffer_reserve(&ending->result, (size_t)size.text_bytes) ||
	    !json_stream(owned, append_piece, &ending->result))
		return fail_memory(err);
	snprintf(ending->outcome, sizeof ending->outcome, "%s", outcome);
	return 0;
}

const struct stored_dialect *stored_dialect_find(const struct stored_dialects *dialects,
						 const char *name, struct error *err)
{
	for (size_t i = 0; i < dialects->count; i++)
		if (strcmp(dialects->items[i]->name, name) == 0)
			return dialects->items[i];
	error_set(err, ERROR_SYSTEM, "a job is of the API '%.80s', which this release lacks", name);
	return NULL;
}
