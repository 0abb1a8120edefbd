/* Reading a zip, with stored or deflated entries, into memory.
 * Trust: the zip is a stranger's. Nothing is written to a disk, and the names are not checked, so
 * pass each to file_name_check. Never call this with privilege: its first use loads libarchive. */
#pragma once

#include <stdint.h>

#include "lib/arena.h"
#include "lib/buffer.h"
#include "lib/error.h"

/* The sizes count what is really inflated, whatever the zip claims. */
struct zip_limits {
	int64_t file_bytes, total_bytes;
	int64_t count; /* of files and folders */
};

struct zip_file {
	const char *name; /* with `/` between folders, also where the zip has `\` */
	struct bytes content;
	bool executable;
};

struct zip_files {
	struct zip_file *items;
	size_t count;
};

/* Gives the files, sorted by name, in `arena`. A set of files has no folders, so an empty folder
 * comes as a file of no bytes, `FOLDER/.empty`. macOS's `__MACOSX/` is left out.
 *
 * A refusal reads like "the zip is damaged: ...". Its kind is ERROR_TOO_LARGE, ERROR_TOO_MANY,
 * ERROR_UNSUPPORTED (encrypted, another compression, a link or a device) or ERROR_INVALID (not a
 * zip, or damaged). ERROR_SYSTEM is our own failure. */
[[nodiscard]] int zip_unpack(struct bytes zip, const struct zip_limits *limits, struct arena *arena,
			     struct zip_files *files, struct error *err);
