/* What the making of tests and of answers shares. Only this folder uses it. */
#pragma once

#include "engine/compile/build.h"
#include "engine/problems/builder.h"

#define KEPT_COMPLAINT_BYTES (4 * KIB)

struct making {
	struct builder *builder;
	struct description_source source; /* the package's own files, without what is made */
	pthread_mutex_t lock; /* of the writer and the description */
	int64_t made_bytes;
};

/* What a run may use. The queue sets all of it aside, so it starts at what is usual, and grows
 * only for a run that has needed more. */
struct allowance {
	int64_t output_bytes, memory_kb;
};

struct allowance allowance_start(const struct making *making, int64_t memory_kb);
/* Returns whether `result` fell short of something of which there is now more. */
bool allowance_grow(const struct making *making, const struct stage_result *result,
		    struct allowance *allowance);

/* Adds `bytes` to the problem's file, as `content` of the test `test`. Any thread may call it. */
[[nodiscard]] int making_keep(struct making *making, const char *test, json_object *content,
			      struct file_range bytes, struct error *err);
/* Says how a run failed, and quotes `complaint`. Returns -1. */
int making_fail(const char *role, const char *test, const struct stage_result *result,
		const struct output *complaint, const struct allowance *allowance,
		struct error *err);

[[nodiscard]] int run_generators(struct making *making, struct error *err);
[[nodiscard]] int run_main_solution(struct making *making, struct error *err);
