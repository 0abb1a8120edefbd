/* The problems that a worker has judged lately, ready to use. Every thread may use it.
 * Each request looks at the folder, and gets a cached problem only if that is still the file of its
 * name. One that is in use keeps its file, so a judgement ends on the revision that it began on. */
#pragma once

#include "engine/problems/description/description.h"
#include "engine/problems/stored/folder.h"

struct problem_cache;

/* What one request has of a problem. */
struct problem_use {
	struct problem_cache *cache;
	struct cached_problem *cached;
	struct problem_id id;
	const struct description *description; /* NULL in a zeroed one, which may be released */
	int64_t revision;
	bool is_owner;
};

/* It borrows all three. `dir` is -1 if the pool has no folder. Returns NULL on failure. */
struct problem_cache *problem_cache_open(struct engine *engine, struct reloading *keys, int dir,
					 struct error *err);
void problem_cache_close(struct problem_cache *cache);
/* Lets go of problems that were replaced, removed or not used for a while. Call it every second. */
void problem_cache_tend(struct problem_cache *cache);
/* Returns the folder, which stays the cache's, or fails with ERROR_UNAVAILABLE. */
[[nodiscard]] int problem_cache_folder(const struct problem_cache *cache, struct error *err);

/* Opens what the key `identity`, which is NAME:ID, means by `name`; see problem_resolve. Call
 * problem_release even if this fails. */
[[nodiscard]] int problem_take(struct problem_cache *cache, const char *identity, const char *name,
			       struct problem_use *use, struct error *err);
/* Call it before judging. The first time, it checks every byte of the file, and compiles the
 * programs whose bundle has changed. */
[[nodiscard]] int problem_prepare(const struct problem_use *use, struct caller *caller,
				  struct error *err);
void problem_release(struct problem_use *use);
