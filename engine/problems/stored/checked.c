#include "engine/problems/stored/checked.h"

#include "engine/problems/work.h"
#include "lib/scope.h"

/* A file's stamp lies in the slot that it picks. One that is overwritten is only checked again. */
#define TABLE_FILE "checked-problems"
#define SLOTS 4096
/* Reading this much takes less time than a turn in the queue does. */
#define LITTLE_BYTES MIB

struct stamp {
	unsigned char digest[PROBLEM_DIGEST_SIZE];
	off_t place;
};

static struct stamp stamp_of(const struct problem_file *file)
{
	struct stat status = { 0 };
	fstat(file->fd, &status);
	const int64_t numbers[] = { (int64_t)status.st_dev, (int64_t)status.st_ino,
				    status.st_size,	    status.st_ctim.tv_sec,
				    status.st_ctim.tv_nsec, file->header.stored_ms };
	struct stamp stamp;
	problem_digest((struct bytes){ (const char *)numbers, sizeof numbers }, stamp.digest);
	stamp.place =
		(off_t)((stamp.digest[0] << 8 | stamp.digest[1]) % SLOTS) * PROBLEM_DIGEST_SIZE;
	return stamp;
}

static int open_table(const struct engine *engine)
{
	return openat(engine->shared_dir, TABLE_FILE, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
}

static bool note(const struct engine *engine, const struct stamp *stamp)
{
	auto_close int table = open_table(engine);
	return pwrite(table, stamp->digest, sizeof stamp->digest, stamp->place) > 0;
}

static bool is_noted(const struct engine *engine, const struct stamp *stamp)
{
	auto_close int table = open_table(engine);
	unsigned char found[PROBLEM_DIGEST_SIZE];
	return read_all_at(table, found, sizeof found, stamp->place) == 0 &&
	       memcmp(found, stamp->digest, sizeof found) == 0;
}

void problem_mark_checked(const struct engine *engine, const struct problem_file *file)
{
	struct stamp stamp = stamp_of(file);
	note(engine, &stamp);
}

int problem_check_once(struct caller *caller, const struct problem_file *file, struct error *err)
{
	if (file->size <= LITTLE_BYTES)
		return problem_file_check(file, err);
	struct stamp stamp = stamp_of(file);
	if (is_noted(caller->engine, &stamp))
		return 0;
	auto_work struct work work = { 0 };
	if (work_begin(&work, caller, err) < 0 || problem_file_check(file, err) < 0)
		return -1;
	note(caller->engine, &stamp);
	return 0;
}
