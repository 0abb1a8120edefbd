#include "engine/store/reserve.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include "lib/scope.h"
#include "lib/units.h"

#define RESERVE_FILE "store.reserve"
#define MOST_BYTES (32 * MIB)
#define NEXT_TO_NOTHING_BYTES (64 * KIB)

static int fail_full(struct error *err)
{
	return fail_as(err, ERROR_NO_SPACE, "the disk is full");
}

int reserve_ensure(int dir, struct error *err)
{
	auto_close int file = openat(dir, RESERVE_FILE, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
	struct statvfs disk;
	struct stat held;
	if (file >= 0 && fstat(file, &held) == 0 && fstatvfs(dir, &disk) == 0) {
		int64_t bytes = least((int64_t)(disk.f_blocks * disk.f_frsize) / 8, MOST_BYTES);
		int64_t lacking = greatest(bytes - held.st_size, 0);
		if ((int64_t)(disk.f_bavail * disk.f_frsize) < bytes + lacking)
			return fail_full(err);
		if (!lacking || !(errno = posix_fallocate(file, 0, bytes)))
			return 0;
	}
	return errno == ENOSPC || errno == EDQUOT ? fail_full(err)
						  : fail_errno(err, "reserve disk space");
}

void reserve_release(int dir)
{
	auto_close int file = openat(dir, RESERVE_FILE, O_WRONLY | O_TRUNC | O_CLOEXEC);
}

void reserve_explain(int dir, struct error *err)
{
	struct statvfs disk;
	if (err->kind == ERROR_SYSTEM && fstatvfs(dir, &disk) == 0 && disk.f_blocks &&
	    !(disk.f_flag & ST_RDONLY) &&
	    (int64_t)(disk.f_bavail * disk.f_frsize) < NEXT_TO_NOTHING_BYTES)
		fail_full(err);
}
