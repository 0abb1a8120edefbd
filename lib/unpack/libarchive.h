/* libarchive, loaded on first use. Linking it would put it, with libxml2, ICU and libstdc++, into
 * the root launcher and into each box's init. So no launcher may load it. */
#pragma once

#include <archive.h>
#include <archive_entry.h>
#include <locale.h>

#include "lib/arena.h"
#include "lib/error.h"

#define LIBARCHIVE_CALLS(CALL)          \
	CALL(entry_hardlink)            \
	CALL(entry_is_encrypted)        \
	CALL(entry_mode)                \
	CALL(entry_pathname)            \
	CALL(entry_size)                \
	CALL(entry_symlink)             \
	CALL(error_string)              \
	CALL(filter_bytes)              \
	CALL(format_name)               \
	CALL(read_append_filter)        \
	CALL(read_data)                 \
	CALL(read_free)                 \
	CALL(read_new)                  \
	CALL(read_next_header)          \
	CALL(read_open)                 \
	CALL(read_open_memory)          \
	CALL(read_set_seek_callback)    \
	CALL(read_support_filter_bzip2) \
	CALL(read_support_filter_xz)    \
	CALL(read_support_filter_zstd)  \
	CALL(read_support_format_tar)   \
	CALL(read_support_format_zip_seekable)

extern struct libarchive {
#define DECLARE(name) typeof(archive_##name) *(name);
	LIBARCHIVE_CALLS(DECLARE)
#undef DECLARE
	locale_t utf8; /* libarchive drops a name that the thread's locale cannot spell */
} libarchive;

/* Fills in `libarchive`. A failure may pass, so the next call tries again. */
[[nodiscard]] int libarchive_load(struct error *err);

/* A copy of a file's name. One that is not UTF-8 is taken to be in the code page of DOS, by the
 * rule of zips. Returns NULL when memory runs out. */
char *name_as_utf8(struct arena *arena, const char *name);
