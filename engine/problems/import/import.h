/* From a package to a draft description, as docs/reference/contests/problem-file.md specifies it,
 * in which each file is a path of the package. Importing starts no box, and reads nothing but the
 * package. */
#pragma once

#include "engine/problems/package/package.h"
#include "languages/catalog/catalog.h"

struct import_options {
	const struct catalog *catalog; /* for the languages of the package's programs */
	const char *format; /* an importer's name, or NULL to go by the package's files */
	int64_t time_limit_ms, memory_kb; /* they replace the package's own, unless they are 0 */
	/* For plain folders. */
	bool has_checker; /* the caller will add one, so a test needs no answer */
	bool raw; /* tests keep their byte-order marks and line ends */
	const char *shown_folder; /* NULL, or what stands before a test's path in messages */
};

/* The caller releases `description`. Its `warnings` list what was not honoured. A wrapping folder
 * becomes the root of `package`. */
[[nodiscard]] int package_import(struct package *package, const struct import_options *options,
				 json_object **description, struct error *err);
