/* From a draft description and its package to a problem file, for the worker and the command alike.
 * In order, it stores the files, compiles the checkers, the interactor and the groups' graders,
 * generates what is missing, and derives a missing time limit.
 * Trust: the package's programs run only in boxes, in the caller's turn and on its quota. */
#pragma once

#include "engine/problems/contents.h"
#include "engine/problems/description/description.h"
#include "engine/problems/import/import.h"
#include "engine/problems/writer.h"

/* Set the first three, and zero the rest. The writer is new. */
struct builder {
	struct caller *caller;
	const struct catalog *catalog;
	struct problem_writer *writer;

	/* What the steps work on. By then every content is a range of the writer's file, but for
	 * those that are still to be generated. */
	json_object *description;
	struct problem_limits limits; /* the draft's, so `time_ms` may be 0 */
	struct time_rule time_rule;
};

/* Turns `draft` into the stored form, in place, and finishes the writer's file. `package` may be
 * NULL if no content is a path. A fault of the package's is ERROR_INVALID or ERROR_UNSUPPORTED. */
[[nodiscard]] int builder_run(struct builder *builder, json_object *draft, struct package *package,
			      struct error *err);

/* For the steps, and for whoever reads the finished file. */

/* For description_read and description_program. It covers what has been written so far. */
struct description_source builder_source(const struct builder *builder);
[[gnu::format(printf, 2, 3)]] void builder_warn(struct builder *builder, const char *format, ...);
/* Compiles one program of the description, and gives it its `built`, unless it has that or needs
 * none. The error names it by `role`, such as "the checker", and quotes the compiler. */
[[nodiscard]] int builder_compile(struct builder *builder, json_object *program, const char *role,
				  struct error *err);

/* The steps. */

/* Replaces each {"generator"} and {"solution"} by a range that it adds to the writer. It is called
 * only if there is one. Afterwards the builder drops those of `programs` that are no graders. */
[[nodiscard]] int generate_missing(struct builder *builder, struct error *err);
/* Finds the time limit from the package's submissions. It is called only if `limits.time_ms` is
 * missing and some submission's `time_limit_use` is `lower`. Meanwhile the description has the
 * greatest limit that the key may store, so description_read accepts it. */
[[nodiscard]] int derive_time_limit(struct builder *builder, int64_t *time_ms, struct error *err);
