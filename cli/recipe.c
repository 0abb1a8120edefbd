#include "cli/recipe.h"

#include <limits.h>
#include <string.h>

#include "lib/scope.h"

int recipes_add(struct cli *cli, const char *dir, struct recipe **list, struct error *err)
{
	struct recipe *recipe = arena_array(&cli->arena, 1, sizeof *recipe);
	const char *path = arena_printf(&cli->arena, "%s/manifest.json", dir);
	const char *copy = arena_printf(&cli->arena, "%s", dir);
	json_object *json;
	if (!recipe || !path || !copy)
		return fail_memory(err);
	if (json_parse_file(path, &json, err) < 0)
		return -1;
	while (*list)
		list = &(*list)->next;
	*list = recipe;
	recipe->dir = copy;
	return manifest_parse(&recipe->manifest, json, err) < 0 ? fail_context(err, "%s", path) : 0;
}

int recipes_add_shipped(struct cli *cli, struct recipe **list, struct error *err)
{
	const char *parent = arena_printf(&cli->arena, "%s/languages", cli->share_dir);
	struct dirent **entries;
	int count = parent ? scandir(parent, &entries, NULL, alphasort) : -1;
	if (count < 0)
		return fail_errno(err, "list the recipes in %s", cli->share_dir);
	int status = 0;
	for (int i = 0; i < count; i++) {
		const char *dir = arena_printf(&cli->arena, "%s/%s", parent, entries[i]->d_name);
		const char *script = dir ? arena_printf(&cli->arena, "%s/recipe.sh", dir) : NULL;
		if (status == 0 && script && access(script, F_OK) == 0)
			status = recipes_add(cli, dir, list, err);
		free(entries[i]);
	}
	free(entries);
	return status;
}

void recipes_free(struct recipe **list)
{
	for (; *list; *list = (*list)->next)
		manifest_free(&(*list)->manifest);
}

int recipe_read_samples(const struct recipe *recipe, json_object **samples, struct error *err)
{
	char path[PATH_MAX];
	snprintf(path, sizeof path, "%s/samples.json", recipe->dir);
	return json_parse_file(path, samples, err);
}

const char *split_version(const char *wanted, char name[static 128])
{
	const char *at = strchr(wanted, '@');
	snprintf(name, 128, "%.*s", (int)strcspn(wanted, "@"), wanted);
	return at ? at + 1 : NULL;
}

int name_rank(const struct manifest *manifest, const char *name)
{
	int rank = strcasecmp(manifest->bundle, name) == 0 ? 3 : 0;
	for (const struct language *language = manifest->languages; language;
	     language = language->next)
		if (rank < 2 && language_is_named(language, name))
			rank = *language->dialect ? 1 : 2;
	return rank;
}

bool versions_agree(const char *a, const char *b)
{
	while (*a && *a == *b)
		a++, b++;
	return (!*a || *a == '.') && (!*b || *b == '.');
}

static const char *choose_version(const struct manifest *manifest, const char *wanted,
				  struct error *err)
{
	auto_buffer struct buffer offered = { 0 };
	for (size_t i = 0; i < manifest->versions.count; i++) {
		const char *version = manifest->versions.items[i];
		if (!wanted || strcmp(wanted, "latest") == 0 || versions_agree(version, wanted))
			return version;
		buffer_printf(&offered, "%s%s", i ? ", " : "", version);
	}
	error_set(err, ERROR_INVALID, 0, "%s has no version %s; it has %s", manifest->bundle,
		  wanted, buffer_text(&offered));
	return NULL;
}

const struct recipe *recipes_find(const struct recipe *list, const char *wanted,
				  const char **version, struct error *err)
{
	char name[128];
	const char *range = split_version(wanted, name);
	const struct recipe *best = NULL;
	int best_rank = 0;
	auto_buffer struct buffer known = { 0 };
	for (const struct recipe *recipe = list; recipe; recipe = recipe->next) {
		int rank = name_rank(&recipe->manifest, name);
		if (rank > best_rank) {
			best = recipe;
			best_rank = rank;
		}
		buffer_printf(&known, "%s%s", known.size ? ", " : "", recipe->manifest.bundle);
	}
	if (!best) {
		error_set(err, ERROR_INVALID, 0, "there is no recipe for '%s'; there are %s", name,
			  buffer_text(&known));
		return NULL;
	}
	*version = choose_version(&best->manifest, range, err);
	return *version ? best : NULL;
}

const struct language *better_for_source(const struct language *best,
					 const struct manifest *manifest, const char *file_name)
{
	for (const struct language *each = manifest->languages; each; each = each->next)
		if (!*each->dialect && language_is_source(each, file_name) &&
		    (!best || each->priority > best->priority))
			best = each;
	return best;
}

const struct language *recipes_find_by_extension(const struct recipe *list, const char *file_name,
						 struct error *err)
{
	const struct language *best = NULL;
	for (; list; list = list->next)
		best = better_for_source(best, &list->manifest, file_name);
	if (!best)
		error_set(err, ERROR_INVALID, 0,
			  "no language has the extension of %s; name one with --language",
			  file_name);
	return best;
}
