#include "cli/local.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#include "cli/recipe.h"
#include "lib/scope.h"
#include "sandbox/member.h"

int local_open(struct local_engine *local, const struct cli *cli, struct error *err)
{
	const struct settings *settings = &cli->settings;
	*local = (struct local_engine){ .control = -1, .bundles_dir = -1, .engine.shared_dir = -1 };
	signal(SIGPIPE, SIG_IGN); /* a program need not read its input */
	local->launcher = member_start_private(settings, &local->control, err);
	if (local->launcher < 0)
		return -1;
	local->bundles_dir = open(settings->bundles_dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (engine_open(&local->engine, settings, local->control, local->bundles_dir, err) < 0)
		return -1;
	local->caller = (struct caller){
		.engine = &local->engine, .key = "local", .settings = settings, .gone_fd = -1
	};
	local->caller.ticket = ticket_open(local->engine.admission, local->caller.key,
					   settings->concurrency, TICKET_NOT_QUEUED, err);
	return local->caller.ticket ? 0 : -1;
}

void local_close(struct local_engine *local)
{
	ticket_close(local->engine.admission, local->caller.ticket);
	engine_close(&local->engine);
	close_fd(&local->bundles_dir);
	close_fd(&local->control);
	if (local->launcher > 0)
		waitpid(local->launcher, NULL, 0);
}

struct catalog *local_catalog(const struct cli *cli, struct error *err)
{
	auto_close int dir = open(cli->settings.bundles_dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (dir >= 0)
		return catalog_read(dir, err);
	struct catalog *empty = errno == ENOENT ? calloc(1, sizeof *empty) : NULL;
	if (!empty)
		error_set_errno(err, "open %s", cli->settings.bundles_dir);
	return empty;
}

const struct language *local_find(struct cli *cli, const struct catalog *catalog,
				  const char *wanted, struct error *err)
{
	char name[128];
	const char *version = split_version(wanted, name);
	/* A bundle's name stands for its first language. */
	const struct language *language = NULL;
	const char *id = NULL;
	while ((language = catalog_next(catalog, "", language)) &&
	       !language_is_named(language, name))
		if (!id && strcasecmp(language->manifest->bundle, name) == 0)
			id = language->id;
	enum lookup outcome = catalog_find(catalog, &cli->settings, "", language || !id ? name : id,
					   version ? version : "latest", &language, err);
	return outcome == LOOKUP_FOUND ? language : NULL;
}

const struct language *local_find_by_extension(struct cli *cli, const struct catalog *catalog,
					       const char *file_name, struct error *err)
{
	const struct language *best = NULL;
	for (const struct bundle *bundle = catalog->bundles; bundle; bundle = bundle->next)
		best = better_for_source(best, &bundle->manifest, file_name);
	if (best)
		return local_find(cli, catalog, best->id, err);
	auto_recipes struct recipe *recipes = NULL;
	if (recipes_add_shipped(cli, &recipes, err) == 0 &&
	    (best = recipes_find_by_extension(recipes, file_name, err)))
		error_set(err, ERROR_INVALID, 0,
			  "no installed language takes %s; add one with `squashbox install %s`",
			  file_name, best->manifest->bundle);
	return NULL;
}
