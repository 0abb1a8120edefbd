/* The input is a zip. */
#include "lib/unpack/zip.h"
#include "lib/units.h"
#include "tests/fuzz/fuzz.h"

static void check_files(struct zip_files files, const struct zip_limits *limits)
{
	int64_t total_bytes = 0;
	for (const struct zip_file *file = files.items; file < files.items + files.count; file++) {
		size_t size = strlen(file->name);
		require(!strchr(file->name, '\\') && (!size || file->name[size - 1] != '/'));
		require((int64_t)file->content.size <= limits->file_bytes);
		total_bytes += (int64_t)file->content.size;
	}
	require(total_bytes <= limits->total_bytes && (int64_t)files.count <= limits->count);
}

void fuzz_zip(struct bytes input)
{
	static const struct zip_limits limits = { 4 * KIB, 6 * KIB, 8 };
	auto_arena struct arena arena = { 0 };
	struct zip_files files;
	struct error err;
	if (zip_unpack(input, &limits, &arena, &files, &err) < 0) {
		if (err.kind != ERROR_TOO_LARGE)
			require_refusal(&err);
	} else if (files.count) {
		check_files(files, &limits);
		fuzz_accepted++;
	}
}
