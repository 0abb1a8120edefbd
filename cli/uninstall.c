/* squashbox uninstall */
#include <getopt.h>
#include <string.h>

#include "cli/local.h"
#include "cli/recipe.h"
#include "cli/store.h"
#include "lib/files.h"
#include "lib/scope.h"

static bool has_version(const struct manifest *manifest, const char *name, const char *version)
{
	for (const struct language *each = manifest->languages; each; each = each->next)
		if (language_is_named(each, name) && strcmp(each->version, version) == 0)
			return true;
	return versions_agree(manifest->version, version);
}

/* It never guesses: a name must fit one bundle alone. */
static const char *find_bundle(struct cli *cli, const struct catalog *catalog, const char *wanted,
			       struct error *err)
{
	char name[128];
	const char *version = split_version(wanted, name);
	const struct bundle *best = NULL;
	int best_rank = 0, count = 0;
	auto_buffer struct buffer candidates = { 0 };
	for (const struct bundle *bundle = catalog->bundles; bundle; bundle = bundle->next) {
		const struct manifest *manifest = &bundle->manifest;
		int rank = name_rank(manifest, name);
		if (!rank || rank < best_rank || (version && !has_version(manifest, name, version)))
			continue;
		count = rank > best_rank ? 1 : count + 1;
		buffer_truncate(&candidates, count == 1 ? 0 : candidates.size);
		buffer_printf(&candidates, "%s%s@%s", count > 1 ? ", " : "", manifest->bundle,
			      manifest->version);
		best = bundle;
		best_rank = rank;
	}
	if (count == 1)
		return store_path_of(cli, best);
	if (count)
		error_set(err, ERROR_INVALID, 0, "'%s' could be %s; name which", wanted,
			  buffer_text(&candidates));
	else
		error_set(err, ERROR_INVALID, 0,
			  "'%s' is not installed; `squashbox list --installed` shows what is%s%s",
			  wanted,
			  catalog->faults.size ? ". Name a damaged bundle by its file: " : "",
			  buffer_text(&catalog->faults));
	return NULL;
}

/* A damaged bundle has no readable name but its file's. */
static const char *find_file(struct cli *cli, const char *wanted)
{
	const char *suffix = strrchr(wanted, '.');
	if (strchr(wanted, '/') || !suffix || strcmp(suffix, BUNDLE_SUFFIX) != 0)
		return NULL;
	const char *path = arena_printf(&cli->arena, "%s/%s", cli->settings.bundles_dir, wanted);
	struct stat status;
	return path && lstat(path, &status) == 0 ? path : NULL;
}

static int run_uninstall(struct cli *cli, int argc, char **argv, struct error *err)
{
	int status = cli_read_json_flag(argc, argv, NULL, err);
	if (status <= 0)
		return status;
	if (optind == argc)
		return fail_invalid(err, "name a language to uninstall");
	auto_catalog struct catalog *catalog = local_catalog(cli, err);
	const char **paths = arena_array(&cli->arena, (size_t)argc, sizeof *paths);
	if (!catalog || !paths)
		return catalog ? fail_memory(err) : -1;
	for (int i = optind; i < argc; i++)
		if (!(paths[i] = find_file(cli, argv[i])) &&
		    !(paths[i] = find_bundle(cli, catalog, argv[i], err)))
			return -1;
	for (int i = optind; i < argc; i++) {
		if (unlink(paths[i]) == 0)
			fprintf(stderr, "Removed %s\n", paths[i]);
		else if (errno != ENOENT) /* two names may lead to one bundle */
			return fail_errno(err, "remove %s", paths[i]);
	}
	return 0;
}

const struct command command_uninstall = {
	"uninstall",
	"LANG[@VERSION]...",
	"remove a bundle, with all the languages in it\n\n"
	"Running jobs finish first. A damaged bundle goes by its file's name.",
	run_uninstall,
};
