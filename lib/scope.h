/* Attributes that release a resource at the end of its scope, so that a failure is a plain return.
 * Initialise at the declaration. `_exit` and `execve` skip the clean-up. */
#pragma once

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Also for a descriptor in a struct: it leaves -1 behind. */
static inline void close_fd(int *fd)
{
	int saved = errno;
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
	errno = saved;
}

static inline void free_pointer(void *pointer)
{
	free(*(void **)pointer);
}

static inline void close_dir(DIR **dir)
{
	if (*dir)
		closedir(*dir);
}

static inline void close_file(FILE **file)
{
	if (*file)
		fclose(*file);
}

/* Moves a descriptor out of the scope that would close it. */
static inline int take_fd(int *fd)
{
	int taken = *fd;
	*fd = -1;
	return taken;
}

#define auto_close __attribute__((cleanup(close_fd)))
#define auto_free __attribute__((cleanup(free_pointer)))
#define auto_dir __attribute__((cleanup(close_dir)))
#define auto_file __attribute__((cleanup(close_file)))
