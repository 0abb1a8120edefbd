#include <getopt.h>
#include <sodium.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/cli.h"
#include "config.h"
#include "lib/scope.h"

static const struct command *const commands[] = {
	&command_install, &command_info,  &command_key,	    &command_serve,
	&command_proxy,	  &command_judge, &command_dataset, &command_eval,
};

static const struct command *find_command(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(commands); i++)
		if (commands[i] && strcmp(commands[i]->name, name) == 0)
			return commands[i];
	return NULL;
}

int cli_help(const char *name)
{
	if (!name)
		puts("Squashbox runs untrusted code.\n");
	for (size_t i = 0; i < COUNT_OF(commands); i++)
		if (commands[i] && (!name || commands[i] == find_command(name)))
			printf("squashbox %s %s\n    %s\n", commands[i]->name,
			       commands[i]->arguments, commands[i]->summary);
	return 0;
}

int cli_bad_option(int option, char **argv, struct error *err)
{
	return fail_invalid(err, "%s %s; see `squashbox %s --help`", argv[optind - 1],
			    option == ':' ? "needs a value" : "is not an option", argv[0]);
}

/* They are found from the program's own place, so an installed tree can be moved. */
static int find_folders(struct cli *cli, struct error *err)
{
	auto_free char *program = realpath("/proc/self/exe", NULL);
	if (!program)
		return fail_errno(err, "find the program's own folder");
	*strrchr(program, '/') = '\0';
	cli->program_dir = arena_printf(&cli->arena, "%s", program);
	const char *in_build_tree = arena_printf(&cli->arena, "%s/source", program);
	const char *installed = arena_printf(&cli->arena, "%s/../share/squashbox", program);
	if (!cli->program_dir || !in_build_tree || !installed)
		return fail_memory(err);
	struct stat status;
	bool is_built_here = stat(in_build_tree, &status) == 0 && S_ISDIR(status.st_mode);
	auto_free char *share = realpath(is_built_here ? in_build_tree : installed, NULL);
	cli->share_dir = arena_printf(&cli->arena, "%s", share ? share : installed);
	return cli->share_dir ? 0 : fail_memory(err);
}

static int run(struct cli *cli, int argc, char **argv, struct error *err)
{
	if (argc < 2 || !strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") ||
	    !strcmp(argv[1], "help"))
		return cli_help(NULL);
	if (strcmp(argv[1], "--version") == 0)
		return puts("squashbox " PACKAGE_VERSION) < 0;
	const struct command *command = find_command(argv[1]);
	if (!command)
		return fail_invalid(err, "there is no command '%s'; see `squashbox --help`",
				    argv[1]);
	if (sodium_init() < 0)
		return fail(err, "libsodium does not start");
	if (settings_load(&cli->settings, &cli->arena, err) < 0 || find_folders(cli, err) < 0)
		return -1;
	return command->run(cli, argc - 1, argv + 1, err);
}

int main(int argc, char **argv)
{
	struct cli cli = { .argv = argv };
	struct error err;
	int status = run(&cli, argc, argv, &err);
	if (status >= 0 && fflush(stdout) != 0)
		status = fail_errno(&err, "write the output");
	if (status < 0)
		fprintf(stderr, "squashbox: %s\n", err.text);
	arena_free(&cli.arena);
	return status < 0 ? EXIT_FAILURE : status;
}
