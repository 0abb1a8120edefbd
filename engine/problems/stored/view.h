/* A stored problem as the API and the command show it. It never holds a secret test. */
#pragma once

#include "engine/problems/stored/folder.h"

struct problem_viewer {
	int dir;
	const struct key *keys;
	const struct key *user; /* NULL for the operator, who sees what each owner does */
};

/* Each result is the caller's. */

/* With its groups and samples. `file` is the problem's. */
[[nodiscard]] int problem_view_file(const struct problem_viewer *viewer,
				    const struct problem_id *id, const struct problem_file *file,
				    json_object **view, struct error *err);
[[nodiscard]] int problem_view(const struct problem_viewer *viewer, const struct problem_id *id,
			       json_object **view, struct error *err);
/* In short, all that the viewer may use. One that cannot be read has a name and an `error`. */
[[nodiscard]] int problem_view_all(const struct problem_viewer *viewer, json_object **list,
				   struct error *err);
