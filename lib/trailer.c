#include "lib/trailer.h"

#include <endian.h>
#include <sodium.h>
#include <string.h>
#include <unistd.h>

#include "lib/files.h"
#include "lib/units.h"

#define FORMAT 1
#define FLAG_GPU 1
#define MAGIC "SQUASHBX"
#define SQUASHFS_MAGIC "hsqs"
#define MAX_PART_SIZE (16 * MIB)

struct footer {
	unsigned char digest[TRAILER_DIGEST_SIZE];
	uint64_t manifest_size, preload_size;
	uint32_t format, flags;
	char magic[8];
};

int trailer_read(int bundle, struct trailer *trailer, struct error *err)
{
	struct stat status;
	struct footer footer;
	char start[4];
	if (fstat(bundle, &status) < 0)
		return fail_errno(err, "examine the bundle");
	int64_t end = status.st_size - (int64_t)sizeof footer;
	if (!S_ISREG(status.st_mode) || end < 0 ||
	    read_all_at(bundle, &footer, sizeof footer, end) < 0 ||
	    memcmp(footer.magic, MAGIC, sizeof footer.magic) != 0)
		return fail(err, "the file is not a bundle, or is cut short");
	if (le32toh(footer.format) != FORMAT)
		return fail(err, "the bundle has format %u, which needs a newer Squashbox",
			    le32toh(footer.format));

	uint64_t manifest_size = le64toh(footer.manifest_size);
	uint64_t preload_size = le64toh(footer.preload_size);
	if (manifest_size > MAX_PART_SIZE || preload_size > MAX_PART_SIZE ||
	    (int64_t)(manifest_size + preload_size) >= end ||
	    read_all_at(bundle, start, sizeof start, 0) < 0 ||
	    memcmp(start, SQUASHFS_MAGIC, sizeof start) != 0)
		return fail(err, "the bundle is damaged");
	*trailer = (struct trailer){
		.manifest_offset = end - (int64_t)(preload_size + manifest_size),
		.manifest_size = (int64_t)manifest_size,
		.preload_offset = end - (int64_t)preload_size,
		.preload_size = (int64_t)preload_size,
		.wants_gpu = le32toh(footer.flags) & FLAG_GPU,
	};
	memcpy(trailer->digest, footer.digest, sizeof footer.digest);
	return 0;
}

int trailer_digest(int file, int64_t size, unsigned char digest[TRAILER_DIGEST_SIZE],
		   struct error *err)
{
	crypto_hash_sha256_state state;
	crypto_hash_sha256_init(&state);
	unsigned char block[65536];
	for (int64_t at = 0; at < size; at += (int64_t)sizeof block) {
		size_t count = (size_t)least(size - at, sizeof block);
		if (read_all_at(file, block, count, at) < 0)
			return fail_errno(err, "read the bundle");
		crypto_hash_sha256_update(&state, block, count);
	}
	crypto_hash_sha256_final(&state, digest);
	return 0;
}

int trailer_write(int bundle, int64_t image_size, struct bytes manifest, struct bytes preload,
		  bool wants_gpu, bool digest, struct error *err)
{
	struct footer footer = { .manifest_size = htole64(manifest.size),
				 .preload_size = htole64(preload.size),
				 .format = htole32(FORMAT),
				 .flags = htole32(wants_gpu ? FLAG_GPU : 0) };
	memcpy(footer.magic, MAGIC, sizeof footer.magic);
	if (ftruncate(bundle, image_size) < 0 || lseek(bundle, 0, SEEK_END) < 0 ||
	    write_all(bundle, manifest.data, manifest.size) < 0 ||
	    write_all(bundle, preload.data, preload.size) < 0)
		return fail_errno(err, "write the bundle");
	int64_t size = image_size + (int64_t)(manifest.size + preload.size);
	if (digest && trailer_digest(bundle, size, footer.digest, err) < 0)
		return -1;
	if (write_all(bundle, &footer, sizeof footer) < 0)
		return fail_errno(err, "write the bundle");
	return 0;
}

int trailer_verify(int bundle, struct error *err)
{
	struct trailer trailer;
	unsigned char digest[TRAILER_DIGEST_SIZE];
	if (trailer_read(bundle, &trailer, err) < 0 ||
	    trailer_digest(bundle, trailer.preload_offset + trailer.preload_size, digest, err) < 0)
		return -1;
	if (memcmp(digest, trailer.digest, sizeof digest) != 0)
		return fail(err, "the bundle does not match its digest, so it is damaged");
	return 0;
}
