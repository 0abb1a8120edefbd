/* One command of a generator's, which may make several contents. */
#pragma once

#include "engine/problems/generate/making.h"

struct generator {
	const char *role;
	struct program program;
	struct strings args;
	struct build build;
};

/* A content that is still to be made. */
struct wanted {
	const char *test, *file; /* `file` is NULL for a stream */
	enum stream stream;
	json_object *content;
	struct wanted *next;
};

struct generator_run {
	struct generator *generator;
	struct strings args;
	struct file_range input;
	struct wanted *first, *last;
	size_t file_count;
};

/* The generator must have been compiled. Any thread may call it. */
[[nodiscard]] int generator_run(struct making *making, struct caller *caller,
				const struct generator_run *run, struct error *err);
