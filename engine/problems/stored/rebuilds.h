/* A build that a problem keeps is right only for the bundle that made it. After that has changed,
 * the program is compiled again from its sources, once, and the new build lies beside the problem.
 */
#pragma once

#include "engine/problems/description/description.h"
#include "engine/problems/stored/folder.h"

/* What the new builds point into. Start with a zeroed one. */
struct rebuilds {
	struct buffer files; /* of descriptors */
	struct arena arena;
};

/* Takes each `built` whose bundle is no longer installed out of a stored description. */
void rebuilds_drop_stale(json_object *description, const struct catalog *catalog);
/* Gives a build to each of the description's own programs that needs one. No job may be using the
 * description. */
[[nodiscard]] int rebuilds_supply(struct rebuilds *rebuilds, struct caller *caller, int dir,
				  const struct problem_id *id, struct description *description,
				  struct error *err);
void rebuilds_free(struct rebuilds *rebuilds);
