/* The folder of the workers' store. The launcher makes it and hands it over, and reads nothing in
 * it. A pool needs no store, so a failure here is only logged. */
#pragma once

#include <sys/types.h>

/* Returns -1 if there is none, and none can be made. */
int store_folder_open(const char *path);
/* Gives the folder and its files, which may be a backup's, to the workers. If that fails, or it
 * holds what is not the store's, it closes the folder. */
void store_folder_give(int *folder, const char *path, uid_t worker_uid);
