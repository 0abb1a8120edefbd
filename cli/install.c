/* squashbox install */
#include <getopt.h>

#include "cli/builder.h"
#include "cli/delegate.h"

struct choice {
	const struct recipe *recipe;
	const char *version;
};

/* All names are checked before the first build, and two names of one bundle build it once. */
static int install_all(struct cli *cli, const struct recipe *recipes, struct strings names,
		       struct strings extras, struct error *err)
{
	struct choice *choices = arena_array(&cli->arena, names.count, sizeof *choices);
	if (!choices)
		return fail_memory(err);
	size_t count = 0;
	for (size_t i = 0; i < names.count; i++) {
		struct choice *choice = &choices[count], *same = choices;
		choice->recipe = recipes_find(recipes, names.items[i], &choice->version, err);
		if (!choice->recipe)
			return -1;
		while (same->recipe != choice->recipe || same->version != choice->version)
			same++;
		count += same == choice;
	}
	if (delegate_cgroup(cli, err) < 0)
		return -1;
	for (size_t i = 0; i < count; i++)
		if (builder_install(cli, choices[i].recipe, choices[i].version, extras, err) < 0)
			return fail_context(err, "install %s", choices[i].recipe->manifest.bundle);
	return 0;
}

static int run_install(struct cli *cli, int argc, char **argv, struct error *err)
{
	static const struct option options[] = { { "with", required_argument, NULL, 'w' },
						 { "recipe", required_argument, NULL, 'r' },
						 { "help", no_argument, NULL, 'h' },
						 { 0 } };
	struct strings extras = { arena_array(&cli->arena, (size_t)argc, sizeof(char *)), 0 };
	const char *own_recipe = NULL;
	if (!extras.items)
		return fail_memory(err);
	for (int option; (option = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
		if (option == 'w')
			extras.items[extras.count++] = optarg;
		else if (option == 'r')
			own_recipe = optarg;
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
	return install_all(cli, recipes, names, extras, err);
}

const struct command command_install = {
	"install",
	"LANG[@VERSION]... [--with PKG]... [--recipe DIR]",
	"build a language's bundle, check it and put it in place",
	run_install,
};
