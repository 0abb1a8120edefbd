/* A problem's package, from a folder, a zip or a tar, as a read-only tree of files.
 * Trust: the package is a stranger's. No name in it is ever made on a disk, and a name or a link
 * that leaves it is refused. Opening an archive loads libarchive, so no launcher may do it.
 * Ownership: files and lists last until package_close. One thread at a time may use a package.
 *
 * A path is UTF-8, with `/` between folders and none at either end. The root is "". Links have been
 * resolved, so there are only files, and a folder exists if a file is under it. Hidden folders,
 * `__MACOSX` and other litter are left out, but hidden files such as `.timelimit` are kept. */
#pragma once

#include <stdint.h>

#include "lib/arena.h"
#include "lib/buffer.h"
#include "lib/config/settings.h"
#include "lib/error.h"

struct package;

struct package_file {
	const char *path;
	const char *name; /* the last part of the path */
	int64_t size;
	size_t content; /* below package_content_count. Links to one file have the same number */
	bool executable;
	bool used; /* see package_use */
};

struct package_files {
	struct package_file **items;
	size_t count;
};

/* The sizes count what is really unpacked, whatever an archive claims. */
struct package_limits {
	int64_t file_bytes, total_bytes;
	int64_t count; /* of files, folders and links, and again once the links are resolved */
	int64_t ratio; /* of the unpacked size to the archive's */
	bool links_may_leave; /* in a folder, for a user's own tests at a terminal */
	/* Asked, unless it is NULL, before the spool grows to `bytes`. It may refuse. */
	int (*before_spooling)(void *context, int64_t bytes, struct error *err);
	void *context;
};

struct package_limits package_limits_from(const struct settings *settings);

/* `source` is an open folder, or an archive that is a regular file. `spool` is an empty file on a
 * disk, open to read and write, into which archives are unpacked. Both stay the caller's, who may
 * close them at once. A refusal is ERROR_INVALID, ERROR_UNSUPPORTED, ERROR_TOO_LARGE or
 * ERROR_TOO_MANY, and a full disk is ERROR_NO_SPACE. */
[[nodiscard]] int package_open(int source, int spool, const struct package_limits *limits,
			       struct package **out, struct error *err);

/* For tests. With `link`, the entry is a symbolic link to that path. */
struct package_entry {
	const char *path;
	struct bytes content;
	const char *link;
	bool executable;
};
[[nodiscard]] int package_from_memory(const struct package_entry *entries, size_t count,
				      const struct package_limits *limits, struct package **out,
				      struct error *err);

void package_close(struct package **package);
#define auto_package __attribute__((cleanup(package_close)))

/* Adds the files of an archive in the package, under the archive's path: `data.zip/1.in`. They
 * count against the package's limits. */
[[nodiscard]] int package_unpack(struct package *package, struct package_file *archive,
				 struct error *err);
/* Makes `folder` the root, and forgets all that is outside it. */
void package_enter(struct package *package, const char *folder);

/* Finding and listing. None of these marks a file as used. */

/* NULL if there is no such file. The path may have `./` and `..` in it, as descriptions do. */
[[gnu::format(printf, 2, 3)]] struct package_file *package_find(const struct package *package,
								const char *format, ...);
[[gnu::format(printf, 2, 3)]] bool package_has_folder(const struct package *package,
						      const char *format, ...);
/* All files under a folder, at any depth, in the order of strcmp. It allocates nothing. */
struct package_files package_under(const struct package *package, const char *folder);

enum package_order {
	PACKAGE_LEXICOGRAPHIC, /* 10 before 2 */
	PACKAGE_NATURAL,
};

struct package_child {
	const char *path, *name;
	struct package_file *file; /* NULL for a folder */
};

struct package_children {
	struct package_child *items;
	size_t count;
};

/* The files and folders directly in a folder, but for hidden ones. None if it does not exist. */
[[nodiscard]] int package_list(struct package *package, const char *folder,
			       enum package_order order, struct package_children *out,
			       struct error *err);

/* Says that the importer has dealt with a file, or with all under a folder, so that nobody need be
 * warned of it. Reading a file as text, YAML or XML does so too. Returns the file's path. */
const char *package_use(struct package_file *file);
void package_use_folder(struct package *package, const char *folder);

/* Reading. Each error names the file. */

#define PACKAGE_TEXT_MAX (4 << 20)

/* A file of at most PACKAGE_TEXT_MAX, without its byte-order mark and with lines that end in LF.
 * UTF-16 and NUL bytes are refused. The text is the package's, and the caller may change it. */
[[nodiscard]] int package_read_text(struct package *package, struct package_file *file, char **text,
				    struct error *err);
/* Appends the first `size` bytes of a file, or all if it has fewer, as they are. */
[[nodiscard]] int package_read_start(const struct package *package, const struct package_file *file,
				     size_t size, struct buffer *out, struct error *err);

/* Returns a descriptor, which the caller closes, in which the file starts at `offset`. Its position
 * may be shared, so read it with pread or copy_range. */
[[nodiscard]] int package_open_file(const struct package *package, const struct package_file *file,
				    int64_t *offset, struct error *err);

enum package_form {
	PACKAGE_BYTES,
	/* A byte-order mark is dropped, CRLF or CR line ends become LF, and UTF-16 is refused. But
	 * a file with a NUL byte is never changed. */
	PACKAGE_TEXT,
	/* The same for any file and for every CR, and the last line ends in LF too. */
	PACKAGE_LINES,
	PACKAGE_FORM_COUNT,
};

/* Writes a file at the position of `to`, in little memory, and returns the size written. */
[[nodiscard]] int64_t package_copy_file(const struct package *package,
					const struct package_file *file, enum package_form form,
					int to, struct error *err);
size_t package_content_count(const struct package *package);
bool package_is_archive(const struct package *package);
