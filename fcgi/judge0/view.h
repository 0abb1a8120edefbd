/* A stored submission as Judge0 shows it. */
#pragma once

#include "engine/store/jobs.h"

/* What a caller asks to see. */
struct judge0_view {
	uint64_t fields; /* a bit for each */
	bool is_base64;
};

/* `names` is the parameter `fields`, which is empty for the usual eight. */
[[nodiscard]] int judge0_read_view(const char *names, bool is_base64, struct judge0_view *view,
				   struct error *err);
bool judge0_view_needs(struct judge0_view view, enum job_part part);
/* `parts` has the stored JSON that the view needs, by enum job_part, and is emptied. The result
 * points into `arena`. Returns NULL on failure. */
json_object *judge0_render(struct judge0_view view, const struct stored_job *job,
			   struct buffer parts[static 2], struct arena *arena, struct error *err);
/* {"id", "name"}, from a job's label. */
json_object *judge0_language_json(const char *label);
