/* A folder in which the workers store things: jobs, or problems. The launcher makes it and hands it
 * over, and reads nothing in it. A pool needs neither, so a failure here is only logged. */
#pragma once

#include <sys/types.h>

/* Returns -1 if there is none, and none can be made. */
int store_folder_open(const char *path);
/* Gives the folder and its files, which may be a backup's, to the workers. If that fails, or it
 * holds a name that does not start with `prefix`, it closes the folder. */
void store_folder_give(int *folder, const char *path, const char *prefix, uid_t worker_uid);
