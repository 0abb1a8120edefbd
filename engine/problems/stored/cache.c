#include "engine/problems/stored/cache.h"

#include "engine/problems/stored/checked.h"
#include "engine/problems/stored/new_file.h"
#include "engine/problems/stored/rebuilds.h"
#include "engine/problems/stored/sharing.h"
#include "lib/scope.h"

#define MAX_CACHED 64
/* Of their descriptions as text. The latest is kept even if it alone has more. */
#define MAX_CACHED_BYTES (2 * MIB)
#define IDLE_US (60 * US_PER_S)
#define SWEEP_US (600 * US_PER_S)
#define LOOK_AGAIN_MS 5

struct cached_problem {
	struct problem_id id;
	struct problem_file file;
	struct stat status;
	struct reloading_value *keys, *catalog; /* the description points into both */
	struct description description;

	pthread_mutex_t preparing; /* guards the next two */
	bool is_prepared;
	struct rebuilds rebuilds;

	/* The cache's lock guards the rest. Being listed is one reference. */
	int references;
	int64_t used_us;
	struct cached_problem *next;
};

struct problem_cache {
	struct engine *engine;
	struct reloading *keys;
	int dir;
	int64_t swept_us;
	pthread_mutex_t lock;
	struct cached_problem *first; /* the most recently used */
};

struct problem_cache *problem_cache_open(struct engine *engine, struct reloading *keys, int dir,
					 struct error *err)
{
	struct problem_cache *cache = malloc(sizeof *cache);
	if (!cache) {
		error_set_errno(err, "open the problems");
		return NULL;
	}
	*cache = (struct problem_cache){ engine, keys, dir, now_us(),
					 .lock = PTHREAD_MUTEX_INITIALIZER };
	new_files_sweep(dir);
	return cache;
}

int problem_cache_folder(const struct problem_cache *cache, struct error *err)
{
	if (!cache || cache->dir < 0)
		return fail_as(err, ERROR_UNAVAILABLE,
			       "this server has no folder for problems; its log says why");
	/* Otherwise every problem would seem to be missing. */
	if (faccessat(cache->dir, ".", R_OK | X_OK, 0) < 0 && errno == EACCES)
		return fail_as(err, ERROR_UNAVAILABLE,
			       "the folder of problems has been given to another uid; nodes that "
			       "share it need the same uid_base and home");
	return cache->dir;
}

static void release(struct problem_cache *cache, struct cached_problem *problem)
{
	pthread_mutex_lock(&cache->lock);
	bool is_last = --problem->references == 0;
	pthread_mutex_unlock(&cache->lock);
	if (!is_last)
		return;
	description_free(&problem->description);
	rebuilds_free(&problem->rebuilds);
	problem_file_close(&problem->file);
	reloading_release(cache->keys, problem->keys);
	reloading_release(&cache->engine->catalog, problem->catalog);
	free(problem);
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino && a->st_size == b->st_size &&
	       a->st_ctim.tv_sec == b->st_ctim.tv_sec && a->st_ctim.tv_nsec == b->st_ctim.tv_nsec;
}

/* Forgets those that are idle, gone or beyond the bounds. Closing a large file that was removed
 * takes a while, so that happens outside the lock. */
static void trim(struct problem_cache *cache, int64_t idle_us)
{
	struct cached_problem *forgotten = NULL;
	int64_t count = 0, bytes = 0;
	pthread_mutex_lock(&cache->lock);
	for (struct cached_problem **link = &cache->first, *problem; (problem = *link);) {
		struct stat status;
		bytes += problem->file.header.sections[SECTION_DESCRIPTION].bytes;
		count++;
		bool fits = count == 1 || (count <= MAX_CACHED && bytes <= MAX_CACHED_BYTES);
		if (fits && now_us() - problem->used_us < idle_us &&
		    fstat(problem->file.fd, &status) == 0 && status.st_nlink) {
			link = &problem->next;
			continue;
		}
		*link = problem->next;
		problem->next = forgotten;
		forgotten = problem;
	}
	pthread_mutex_unlock(&cache->lock);
	for (struct cached_problem *next; forgotten; forgotten = next) {
		next = forgotten->next;
		release(cache, forgotten);
	}
}

void problem_cache_tend(struct problem_cache *cache)
{
	trim(cache, IDLE_US);
	/* Another node may have died with an import in hand. */
	if (now_us() - cache->swept_us > SWEEP_US) {
		cache->swept_us = now_us();
		new_files_sweep(cache->dir);
	}
}

void problem_cache_close(struct problem_cache *cache)
{
	if (cache)
		trim(cache, 0);
	free(cache);
}

/* Returns the cached equal of `wanted`, with a reference, or NULL. If there is none and `wanted` is
 * complete, that is listed. */
static struct cached_problem *find_or_list(struct problem_cache *cache,
					   struct cached_problem *wanted, bool is_complete)
{
	pthread_mutex_lock(&cache->lock);
	struct cached_problem **link = &cache->first, *problem;
	while ((problem = *link) &&
	       !(is_same_file(&problem->status, &wanted->status) && problem->keys == wanted->keys &&
		 problem->catalog == wanted->catalog &&
		 problem_ids_equal(&problem->id, &wanted->id)))
		link = &problem->next;
	if (problem)
		*link = problem->next;
	else if (is_complete)
		(problem = wanted)->references++;
	if (problem) {
		problem->references++;
		problem->used_us = now_us();
		problem->next = cache->first;
		cache->first = problem;
	}
	pthread_mutex_unlock(&cache->lock);
	return problem;
}

/* The problem's own programs run under its owner's settings, whoever submits. */
static int read_description(struct cached_problem *problem, struct error *err)
{
	const struct key_list *keys = problem->keys->data;
	struct description_source source = {
		problem->file.fd, problem->file.size, problem->catalog->data,
		&problem_find_owner(keys->first, &problem->id.owner)->settings
	};
	auto_json json_object *json = NULL;
	if (problem_file_read(&problem->file, SECTION_DESCRIPTION, &json, err) < 0)
		return -1;
	rebuilds_drop_stale(json, source.catalog);
	if (description_read(&problem->description, json, &source, err) == 0)
		return 0;
	err->kind = error_blames_input(err) ? ERROR_UNSUPPORTED : err->kind;
	return -1;
}

static int open_named(struct problem_cache *cache, const char *identity, const char *name,
		      struct cached_problem *problem, bool *is_owner, struct error *err)
{
	if (!(problem->keys = reloading_take(cache->keys, err)) ||
	    !(problem->catalog = reloading_take(&cache->engine->catalog, err)))
		return -1;
	const struct key *keys = ((const struct key_list *)problem->keys->data)->first;
	const struct key *user = keys_find(keys, identity);
	if (!user)
		return fail_no_problem(err, name);
	if (problem_resolve(cache->dir, keys, user, name, &problem->id, err) < 0 ||
	    problems_open(cache->dir, &problem->id, &problem->file, err) < 0)
		return -1;
	*is_owner = problem_find_owner(keys, &problem->id.owner) == user;
	return fstat(problem->file.fd, &problem->status) < 0 ? fail_errno(err, "examine %s", name)
							     : 0;
}

static struct cached_problem *find_or_read(struct problem_cache *cache,
					   struct cached_problem *opened, struct error *err)
{
	struct cached_problem *problem = find_or_list(cache, opened, false);
	if (problem)
		return problem;
	if (read_description(opened, err) < 0) {
		error_prepend(err, "problem '%s'", opened->id.name);
		return NULL;
	}
	problem = find_or_list(cache, opened, true);
	trim(cache, IDLE_US);
	return problem;
}

int problem_take(struct problem_cache *cache, const char *identity, const char *name,
		 struct problem_use *use, struct error *err)
{
	*use = (struct problem_use){ .cache = cache };
	if (problem_cache_folder(cache, err) < 0)
		return -1;
	struct cached_problem *opened = malloc(sizeof *opened);
	if (!opened)
		return fail_memory(err);
	*opened = (struct cached_problem){ .file = PROBLEM_FILE_EMPTY,
					   .preparing = PTHREAD_MUTEX_INITIALIZER,
					   .references = 1 };
	if (open_named(cache, identity, name, opened, &use->is_owner, err) == 0)
		use->cached = find_or_read(cache, opened, err);
	release(cache, opened);
	if (!use->cached)
		return -1;
	use->id = use->cached->id;
	use->description = &use->cached->description;
	use->revision = use->cached->file.header.revision;
	return 0;
}

static int prepare(const struct problem_use *use, struct caller *caller, struct error *err)
{
	struct cached_problem *problem = use->cached;
	if (problem_check_once(caller, &problem->file, err) < 0)
		return -1;
	if (rebuilds_supply(&problem->rebuilds, caller, use->cache->dir, &problem->id,
			    &problem->description, err) == 0)
		return 0;
	/* The compiler quotes the source. */
	if (!use->is_owner && error_blames_input(err))
		error_set(err, ERROR_UNSUPPORTED,
			  "its programs no longer compile; its owner must store it again");
	return -1;
}

int problem_prepare(const struct problem_use *use, struct caller *caller, struct error *err)
{
	struct cached_problem *problem = use->cached;
	while (pthread_mutex_trylock(&problem->preparing) != 0)
		if (check_not_cancelled(caller->cancel_fd, LOOK_AGAIN_MS, err) < 0)
			return -1;
	bool is_prepared = problem->is_prepared || prepare(use, caller, err) == 0;
	problem->is_prepared = is_prepared;
	pthread_mutex_unlock(&problem->preparing);
	return is_prepared ? 0 : fail_context(err, "problem '%s'", use->id.name);
}

void problem_release(struct problem_use *use)
{
	if (use->cached)
		release(use->cache, use->cached);
	*use = (struct problem_use){ 0 };
}
