/* squashbox problem */
#include "cli/keys/store.h"
#include "cli/local/package.h"
#include "cli/problems/problems.h"
#include "cli/verify/verify.h"
#include "lib/scope.h"

static const struct verb {
	const char *name;
	int (*run)(struct problem_call *call, struct error *err);
	size_t least_words, most_words;
	const char *options; /* the letters of those that it takes; p stands for a package's */
	/* In place of all that, for a verb that reads its own options. `argv[0]` is "problem". */
	int (*run_alone)(struct cli *cli, int argc, char **argv, struct error *err);
} verbs[] = {
	{ "import", problem_import, 1, 2, "kjwp", NULL },
	{ "list", problem_list, 0, 0, "kj", NULL },
	{ "show", problem_show, 1, 1, "kj", NULL },
	{ "share", problem_share, 1, SIZE_MAX, "kw", NULL },
	{ "remove", problem_remove, 1, SIZE_MAX, "k", NULL },
	{ "move", problem_move, 0, SIZE_MAX, "kf", NULL },
	{ .name = "verify", .run_alone = problem_verify },
};

/* Returns 1 to go on. */
static int read_options(const struct verb *verb, int argc, char **argv, struct problem_call *call,
			struct error *err)
{
	static const struct option options[] = { { "key", required_argument, NULL, 'k' },
						 { "json", no_argument, NULL, 'j' },
						 { "with", required_argument, NULL, 'w' },
						 { "from", required_argument, NULL, 'f' },
						 PACKAGE_OPTIONS,
						 { "help", no_argument, NULL, 'h' },
						 { 0 } };
	for (int option, row = 0; (option = getopt_long(argc, argv, ":h", options, &row)) != -1;) {
		if (option == 'h' || option == '?' || option == ':')
			return cli_other_option(option, argv, err);
		if (!strchr(verb->options, option == PACKAGE_OPTION ? 'p' : option))
			return fail_invalid(err, "--%s is not an option of `problem %s`",
					    options[row].name, verb->name);
		if (option == PACKAGE_OPTION &&
		    package_option_read(&options[row], optarg, &call->options, err) < 0)
			return -1;
		call->key = option == 'k' ? optarg : call->key;
		call->shared_with = option == 'w' ? optarg : call->shared_with;
		call->from = option == 'f' ? optarg : call->from;
		call->as_json |= option == 'j';
	}
	call->words = (struct strings){ (const char **)argv + optind, (size_t)(argc - optind) };
	if (call->words.count < verb->least_words || call->words.count > verb->most_words)
		return fail_invalid(err, "too %s arguments for %s; see `squashbox problem --help`",
				    call->words.count < verb->least_words ? "few" : "many",
				    verb->name);
	return 1;
}

static int run_verb(const struct verb *verb, struct cli *cli, int argc, char **argv,
		    struct error *err)
{
	struct problem_call call = { .cli = cli };
	int status = read_options(verb, argc, argv, &call, err);
	if (status <= 0)
		return status;
	struct key *keys = NULL;
	if (key_store_peek(&cli->settings, &cli->arena, &keys, err) < 0)
		return -1;
	const char *path = cli->settings.problems_dir;
	call.viewer = (struct problem_viewer){ open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC), keys,
					       NULL };
	if (call.viewer.dir < 0 && errno != ENOENT)
		return fail_errno(err, "open %s%s", path, errno == EACCES ? " (try sudo)" : "");
	status = verb->run(&call, err);
	close_fd(&call.viewer.dir);
	return status;
}

static int run_problem(struct cli *cli, int argc, char **argv, struct error *err)
{
	for (const struct verb *verb = verbs; argc > 1 && verb < verbs + COUNT_OF(verbs); verb++) {
		if (strcmp(argv[1], verb->name) != 0)
			continue;
		/* A copy, as the command may have to start again with the line that it was given.
		 */
		char **rest = arena_array(&cli->arena, (size_t)argc, sizeof *rest);
		if (!rest)
			return fail_memory(err);
		memcpy(rest, argv + 1, (size_t)(argc - 1) * sizeof *rest);
		rest[0] = argv[0];
		return verb->run ? run_verb(verb, cli, argc - 1, rest, err)
				 : verb->run_alone(cli, argc - 1, rest, err);
	}
	if (argc > 1 && *argv[1] == '-' && cli_read_json_flag(2, argv, NULL, err) <= 0)
		return fail_context(err, "the verb comes first");
	return fail_invalid(err, "problem takes a verb, such as import or list; see `squashbox "
				 "problem --help`");
}

const struct command command_problem = {
	.name = "problem",
	.arguments =
		"import [NAME] PACKAGE | list | show NAME | share NAME... --with KEYS | "
		"remove NAME... | move [NAME]... [--from KEY] | verify PACKAGE [SUBMISSION]...",
	.summary =
		"store a contest's problems, to judge by name\n"
		"\n"
		"A PACKAGE is a folder, a zip or a tar. move gives a key the problems of an\n"
		"earlier key of its name, or those of another. verify runs a package's own\n"
		"submissions, and fails if one does not get the verdict that the package states.\n"
		"\n"
		"  --key NAME              the key that owns the problem, if there are several\n"
		"  --with KEYS             import, share: the other keys that may use it, between\n"
		"                          commas; '*' is all of them, and '' none\n"
		"  --from KEY              move: the key that has them now\n"
		"  --json                  import, list, show, verify: print "
		"JSON\n" VERIFY_OPTIONS_HELP PACKAGE_OPTIONS_HELP,
	.run = run_problem,
};
