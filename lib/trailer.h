/* What follows the SquashFS image in a bundle file. docs/reference/languages/recipes.md gives the
 * layout. */
#pragma once

#include <stdint.h>

#include "lib/buffer.h"
#include "lib/error.h"

#define TRAILER_DIGEST_SIZE 32

struct trailer {
	int64_t manifest_offset, manifest_size; /* the image ends where the manifest starts */
	int64_t preload_offset, preload_size;
	bool wants_gpu;
	unsigned char digest[TRAILER_DIGEST_SIZE];
};

/* Fails unless the file is a whole bundle of a format that we know. */
[[nodiscard]] int trailer_read(int bundle, struct trailer *trailer, struct error *err);
/* Replaces all that follows the first `image_size` bytes. The digest is left zero unless `digest`
 * is set, as it takes a pass over the whole file. */
[[nodiscard]] int trailer_write(int bundle, int64_t image_size, struct bytes manifest,
				struct bytes preload, bool wants_gpu, bool digest,
				struct error *err);
/* Fails unless the file's content has the digest that its footer records. */
[[nodiscard]] int trailer_verify(int bundle, struct error *err);
/* The SHA-256 of a file's first `size` bytes. */
[[nodiscard]] int trailer_digest(int file, int64_t size, unsigned char digest[TRAILER_DIGEST_SIZE],
				 struct error *err);
