#include "lib/unpack/libarchive.h"

#include <dlfcn.h>
#include <iconv.h>
#include <pthread.h>

#include "lib/utf8.h"

#define LIBRARY "libarchive.so.13"

struct libarchive libarchive;

static int bind_library(struct error *err)
{
	void *handle = dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL);
	bool whole = handle != NULL;
#define BIND(name) whole = whole && (libarchive.name = dlsym(handle, "archive_" #name));
	LIBARCHIVE_CALLS(BIND)
	if (!whole)
		return fail(err, "reading a zip or a tar needs libarchive: %s", dlerror());
	libarchive.utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
	return libarchive.utf8 ? 0
			       : fail_errno(err, "reading a zip or a tar needs the locale C.UTF-8");
}

int libarchive_load(struct error *err)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	pthread_mutex_lock(&lock);
	int status = libarchive.utf8 ? 0 : bind_library(err);
	pthread_mutex_unlock(&lock);
	return status;
}

char *name_as_utf8(struct arena *arena, const char *name)
{
	size_t left = strlen(name), room = 3 * left;
	if (utf8_is_valid(text_bytes(name)))
		return arena_printf(arena, "%s", name);
	iconv_t converter = iconv_open("UTF-8", "CP437");
	if ((intptr_t)converter == -1)
		return arena_printf(arena, "%s", name);
	char *copy = arena_array(arena, room + 1, 1), *end = copy;
	if (copy && iconv(converter, (char **)&name, &left, &end, &room) == (size_t)-1)
		copy = NULL;
	iconv_close(converter);
	return copy;
}
