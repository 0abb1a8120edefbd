/* The recipes that a bundle can be built from. */
#pragma once

#include "cli/cli.h"
#include "languages/manifest.h"

struct recipe {
	const char *dir;
	struct manifest manifest;
	struct recipe *next;
};

/* Adds the recipe in `dir` to the end of `list`. Call recipes_free even if either of these fails.
 */
[[nodiscard]] int recipes_add(struct cli *cli, const char *dir, struct recipe **list,
			      struct error *err);
/* Adds those that come with Squashbox, by name. */
[[nodiscard]] int recipes_add_shipped(struct cli *cli, struct recipe **list, struct error *err);
void recipes_free(struct recipe **list);
#define auto_recipes __attribute__((cleanup(recipes_free)))
[[nodiscard]] int recipe_read_samples(const struct recipe *recipe, json_object **samples,
				      struct error *err);

/* Copies the name out of NAME or NAME@VERSION. Returns the version, or NULL. */
const char *split_version(const char *wanted, char name[static 128]);
/* How well a name fits a bundle; 0 if not at all. The bundle's own name comes before a language's,
 * and that before one in another dialect. */
int name_rank(const struct manifest *manifest, const char *name);
/* Either may be the more exact: 3.10.13 picks 3.10, and so does 3. */
bool versions_agree(const char *a, const char *b);
/* Finds the recipe, and which of its versions, for NAME or NAME@VERSION. The name is a bundle's or
 * a language's. Returns NULL on failure. */
const struct recipe *recipes_find(const struct recipe *list, const char *wanted,
				  const char **version, struct error *err);

/* Of `best`, which may be NULL, and the languages of `manifest`, the one that a source file of this
 * name is most likely in: the first with the highest priority. NULL if none takes the file. */
const struct language *better_for_source(const struct language *best,
					 const struct manifest *manifest, const char *file_name);
/* The same among all recipes. Returns NULL on failure. */
const struct language *recipes_find_by_extension(const struct recipe *list, const char *file_name,
						 struct error *err);
