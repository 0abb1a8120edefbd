/* The table of commands, and what --help prints from it. */
#include <ctype.h>
#include <string.h>

#include "cli/cli.h"
#include "lib/scope.h"

static const struct command *const commands[] = {
	&command_install,   &command_uninstall, &command_list,	    &command_info,
	&command_run,	    &command_judge,	&command_problem,   &command_key,
	&command_serve,	    &command_proxy,	&command_callbacks, &command_health,
	&command_benchmark, &command_prune,	&command_dataset,   &command_eval,
	&command_ready,
};

const struct command *cli_find_command(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(commands); i++)
		if (strcmp(commands[i]->name, name) == 0)
			return commands[i];
	return NULL;
}

static int print_overview(void)
{
	puts("Squashbox runs untrusted code. Without arguments, it sets itself up with you.\n\n"
	     "Usage: squashbox COMMAND [ARGUMENT]...\n");
	for (size_t i = 0; i < COUNT_OF(commands); i++)
		printf("  %-10s  %.*s\n", commands[i]->name,
		       (int)strcspn(commands[i]->summary, "\n"), commands[i]->summary);
	puts("\n`squashbox COMMAND --help` describes one, and `man squashbox` all of them.\n"
	     "`squashbox --version` prints the version.");
	return 0;
}

/* Each alternative outside brackets gets a line. */
static void print_usage(const struct command *command)
{
	int depth = 0;
	printf("Usage: squashbox %s ", command->name);
	for (const char *at = command->arguments; *at; at++) {
		depth += (*at == '[' || *at == '(') - (*at == ']' || *at == ')');
		if (!depth && strncmp(at, " | ", 3) == 0) {
			printf("\n   or: squashbox %s ", command->name);
			at += 2;
		} else {
			putchar(*at);
		}
	}
	putchar('\n');
}

int cli_help(const char *name)
{
	const struct command *command = name ? cli_find_command(name) : NULL;
	if (!command)
		return print_overview();
	const char *summary = command->summary;
	int size = (int)strcspn(summary, "\n");
	print_usage(command);
	printf("\n%c%.*s.%s\n", toupper((unsigned char)*summary), size - 1, summary + 1,
	       summary + size);
	return 0;
}
