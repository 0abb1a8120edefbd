/* squashbox install */
#include <getopt.h>
#include <stdio.h>

#include "cli/builder.h"
#include "cli/delegate.h"

/* All names are checked before the first build, and two names of one bundle build it once. */
static int install_all(struct cli *cli, const struct recipe *recipes, struct strings names,
		       struct strings extras, bool if_changed, struct error *err)
{
	struct build_order *choices = arena_array(&cli->arena, names.count, sizeof *choices);
	if (!choices)
		return fail_memory(err);
	size_t count = 0;
	for (size_t i = 0; i < names.count; i++) {
		struct build_order *choice = &choices[count], *same = choices;
		choice->recipe = recipes_find(recipes, names.items[i], &choice->version, err);
		if (!choice->recipe)
			return -1;
		while (same->recipe != choice->recipe || same->version != choice->version)
			same++;
		choice->extras = extras;
		if (same == choice && if_changed && builder_is_current(cli, choice))
			fprintf(stderr, "%s: Up to date\n", choice->recipe->manifest.bundle);
		else
			count += same == choice;
	}
	if (count && delegate_cgroup(cli, err) < 0)
		return -1;
	for (size_t i = 0; i < count; i++)
		if (builder_install(cli, &choices[i], err) < 0)
			return fail_context(err, "install %s", choices[i].recipe->manifest.bundle);
	return 0;
}

static int run_install(struct cli *cli, int argc, char **argv, struct error *err)
{
	static const struct option options[] = { { "with", required_argument, NULL, 'w' },
						 { "recipe", required_argument, NULL, 'r' },
						 { "if-changed", no_argument, NULL, 'c' },
						 { "help", no_argument, NULL, 'h' },
						 { 0 } };
	struct strings extras = { arena_array(&cli->arena, (size_t)argc, sizeof(char *)), 0 };
	const char *own_recipe = NULL;
	bool if_changed = false;
	if (!extras.items)
		return fail_memory(err);
	for (int option; (option = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
		if (option == 'w')
			extras.items[extras.count++] = optarg;
		else if (option == 'r')
			own_recipe = optarg;
		else if (option == 'c')
			if_changed = true;
		else
			return option == 'h' ? cli_help(argv[0])
					     : cli_bad_option(option, argv, err);
	}
	auto_recipes struct recipe *recipes = NULL;
	if ((own_recipe ? recipes_add(cli, own_recipe, &recipes, err)
			: recipes_add_shipped(cli, &recipes, err)) < 0)
		return -1;
	struct strings names = { (const char **)argv + optind, (size_t)(argc - optind) };
	if (!names.count && own_recipe)
		names = (struct strings){ &recipes->manifest.bundle, 1 };
	if (!names.count)
		return fail_invalid(err, "name a language to install, such as python");
	return install_all(cli, recipes, names, extras, if_changed, err);
}

const struct command command_install = {
	"install",
	"LANG[@VERSION]... [--with PKG]... [--recipe DIR] [--if-changed]",
	"build a language's bundle, check it and put it in place",
	run_install,
};
