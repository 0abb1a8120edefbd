/* A file on its way into the folder of problems. It appears whole or not at all. */
#pragma once

#include "engine/problems/stored/folder.h"

struct new_file {
	int dir, fd;
	struct problem_id id;
	char name[ENTRY_NAME_SIZE]; /* "" once it is in place */
};
#define NEW_FILE_EMPTY ((struct new_file){ .dir = -1, .fd = -1 })

/* Hold the folder's lock for these two. Call new_file_close even if they fail. */
[[nodiscard]] int new_file_open(struct new_file *file, int dir, const struct problem_id *id,
				struct error *err);
/* Makes it that part of the problem, durably. */
[[nodiscard]] int new_file_put(struct new_file *file, const char *part, struct error *err);
[[nodiscard]] int new_file_flush(const struct new_file *file, struct error *err);
void new_file_close(struct new_file *file);
#define auto_new_file __attribute__((cleanup(new_file_close)))

/* Removes what writers that died have left. It takes the lock if there is need. */
void new_files_sweep(int dir);
