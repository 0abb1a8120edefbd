/* What an importer is, and the helpers that importers share. To add one, declare it here and list
 * it in choose.c. */
#pragma once

#include "engine/problems/import/import.h"
#include "engine/problems/package/xml.h"
#include "engine/problems/package/yaml.h"

struct draft {
	struct package *package;
	const struct import_options *options;
	json_object *description; /* has `format`, `origin` and `warnings` so far */
	struct arena *arena; /* freed after the import */
	int64_t copied_bytes; /* see draft_count_copy */
};

struct importer {
	const char *name;
	/* Whether `folder`, which is "" or ends in a slash, is the root of a package in this
	 * format. Returns the name that shows it, such as "problem.xml", or NULL. See
	 * package_first_of. */
	const char *(*recognise)(const struct package *package, const char *folder);
	/* Afterwards the options' limits are applied, and unused files that look like tests or
	 * settings are warned of. */
	int (*import)(struct draft *draft, struct error *err);
};

extern const struct importer dmoj_importer, hydro_importer, qduoj_importer;
extern const struct importer kattis_importer;
extern const struct importer cms_importer, polygon_importer;
extern const struct importer plain_importer; /* it has no `recognise`, and takes what is left */

#define PROGRAM_FILES_MAX 1024
/* For formats that list their tests, where the number of files does not bound them. */
#define LISTED_TESTS_MAX 20000

/* A list of texts for the functions below. */
#define NAMES(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* The first of `names` that is in `folder`, or NULL. A name that ends in a slash is a folder's. */
const char *package_first_of(const struct package *package, const char *folder,
			     const char *const *names);
bool name_is_among(const char *name, const char *const *names);
bool name_ends_with(const char *name, const char *ending);

/* Adds a sentence to the description's warnings, once. Their number is bounded. */
[[gnu::format(printf, 2, 3)]] void draft_warn(struct draft *draft, const char *format, ...);
/* Warns of each key of `object` that is not `known`. `where` is such as "problem.yaml: limits". */
void draft_warn_of_keys(struct draft *draft, json_object *object, const char *where,
			const char *const *known);

/* A package can say a thing once, and have it copied for each of its tests or programs. Call this
 * before making such a copy, with about the memory that it takes. It fails once they take too much.
 */
[[nodiscard]] int draft_count_copy(struct draft *draft, size_t bytes, struct error *err);
#define DRAFT_TEXT_BYTES 80 /* besides its letters */
#define DRAFT_OBJECT_BYTES 2048
/* Adds the words of `text` to the `args` of `object`, and counts them as copies. */
[[nodiscard]] int draft_add_args(struct draft *draft, json_object *object, const char *text,
				 struct error *err);

/* Adds {"path": ...} to `object` as json_add does, marks the file as used, and returns what it
 * added. */
json_object *draft_add_content(json_object *object, const char *field, struct package_file *file,
			       bool as_text);
/* The object or the list of that name in `object`, which is made if it is not there. */
json_object *draft_object(json_object *object, const char *field);
json_object *draft_list(json_object *object, const char *field);
/* Adds a new object to the list of that name, and returns it. */
json_object *draft_append(json_object *object, const char *list);
/* Adds {"text": ...} as draft_add_content does. */
json_object *draft_add_inline(json_object *object, const char *field, const char *text);
/* Adds `names` to the list of that name. */
void draft_append_names(json_object *object, const char *list, const char *const *names);
/* choose.c calls it. */
void draft_warn_of_leftovers(struct draft *draft);

/* Finds a file that the package must have, and marks it as used. Returns NULL on failure. */
[[gnu::format(printf, 3, 4)]] struct package_file *
draft_need_file(struct draft *draft, struct error *err, const char *format, ...);

/* Each reads a positive amount, such as 2, "1.5s", "500ms" or "256m", as json_get_ functions do.
 * A bare number counts in `unit_ms` or `unit_bytes`. The result is rounded up. */
[[nodiscard]] int draft_get_ms(json_object *object, const char *field, int64_t unit_ms, int64_t *ms,
			       struct error *err);
[[nodiscard]] int draft_get_kb(json_object *object, const char *field, int64_t unit_bytes,
			       int64_t *kb, struct error *err);

/* Fails unless `value` is NULL or has that type, an object or an array. */
[[nodiscard]] int draft_check_type(json_object *value, json_type type, const char *name,
				   struct error *err);

/* The installed language that a file's extension suggests, or the one of that id or alias. NULL if
 * there is none. */
const struct language *draft_language_of(const struct draft *draft, const char *file_name);
const struct language *draft_language_named(const struct draft *draft, const char *name);

/* A program of the description, from a source file or from all the files under a folder, which it
 * marks as used. `language` is an id or an alias, or NULL to go by the extensions. The entry comes
 * first: the only source, or else the one named `main` or as its folder is. The caller releases the
 * result. Returns NULL on failure, with ERROR_UNSUPPORTED if no installed language fits. */
json_object *draft_program(struct draft *draft, const char *path, const char *language,
			   struct error *err);
/* Adds a file, such as a header, to a program under `name`, unless it has one of that name. */
void draft_add_to_program(json_object *program, struct package_file *file, const char *name);
