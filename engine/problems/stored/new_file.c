#include "engine/problems/stored/new_file.h"

#include <sodium.h>
#include <sys/file.h>

#include "engine/problems/writer.h"
#include "lib/scope.h"

static int fail_write(struct error *err)
{
	error_set_errno(err, "write in the folder of problems");
	return fail_if_full(err);
}

int new_file_open(struct new_file *file, int dir, const struct problem_id *id, struct error *err)
{
	char part[32];
	snprintf(part, sizeof part, PART_NEW "%08x%08x", randombytes_random(),
		 randombytes_random());
	*file = (struct new_file){ .dir = dir, .id = *id };
	file->fd = problems_create_file(dir, problems_file_name(id, part, file->name));
	return file->fd < 0 || flock(file->fd, LOCK_EX | LOCK_NB) < 0 ? fail_write(err) : 0;
}

int new_file_flush(const struct new_file *file, struct error *err)
{
	return fsync(file->fd) < 0 ? fail_write(err) : 0;
}

int new_file_put(struct new_file *file, const char *part, struct error *err)
{
	char name[ENTRY_NAME_SIZE];
	if (new_file_flush(file, err) < 0)
		return -1;
	if (renameat(file->dir, file->name, file->dir, problems_file_name(&file->id, part, name)) <
	    0)
		return fail_write(err);
	*file->name = '\0';
	return problems_sync(file->dir, err);
}

void new_file_close(struct new_file *file)
{
	if (file->fd >= 0 && *file->name)
		unlinkat(file->dir, file->name, 0);
	close_fd(&file->fd);
}

/* A writer locks its file under the folder's lock, so none is caught between making and locking. */
void new_files_sweep(int dir)
{
	auto_dir DIR *listing = open_listing(dir, ".");
	auto_close int lock = -1;
	struct error ignored;
	for (struct folder_entry entry; problems_next(listing, &entry);) {
		if (!entry_is_part(&entry, PART_NEW))
			continue;
		if (lock < 0 && (lock = problems_lock(dir, &ignored)) < 0)
			return;
		auto_close int file = problems_open_file(dir, entry.file_name, O_RDWR);
		if (file >= 0 && flock(file, LOCK_EX | LOCK_NB) == 0)
			unlinkat(dir, entry.file_name, 0);
	}
}
