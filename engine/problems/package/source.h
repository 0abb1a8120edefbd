/* A range of a file, opened as a zip or a tar for libarchive to read. Only archive.c uses it. */
#pragma once

#include <zlib.h>

#include "lib/units.h"
#include "lib/unpack/libarchive.h"

#define SOURCE_CHUNK_BYTES (64 * KIB)

struct source {
	int file;
	int64_t offset, size;
	/* What libarchive may still be given. It holds a header, or a zip's list, whole in memory.
	 */
	int64_t allowance;

	struct archive *reader;
	int64_t position;
	bool is_zip, is_gzip, is_xz, gzip_ended;
	z_stream gzip;
	const char *fault; /* ours, which says more than what libarchive makes of it */
	unsigned char packed[SOURCE_CHUNK_BYTES], chunk[SOURCE_CHUNK_BYTES];
};

/* Set the first four fields, and zero the rest. Call source_close afterwards, even on failure. */
[[nodiscard]] int source_open(struct source *source, struct error *err);
/* After a tar's last entry: reads on to the checksum of its gzip. */
[[nodiscard]] int source_finish(struct source *source, struct error *err);
[[nodiscard]] int source_fail(const struct source *source, struct error *err);
void source_close(struct source *source);
