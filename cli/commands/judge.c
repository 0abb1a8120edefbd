/* squashbox judge */
#include <string.h>

#include "cli/build/choose.h"
#include "cli/build/installed.h"
#include "cli/local/delegate.h"
#include "cli/local/engine.h"
#include "cli/local/judge_problem.h"
#include "cli/local/judge_report.h"
#include "cli/local/sources.h"
#include "cli/terminal/progress.h"
#include "engine/runner.h"
#include "lib/scope.h"

#define TESTLIB "testlib.h"

struct options {
	struct judge_options problem;
	const char *language, *checker, *interactor;
	struct strings sources, compile_args;
	bool as_json;
};

static int check_comparison(const struct problem_options *options, struct error *err)
{
	const char *name = options->compare;
	if (name && strcmp(name, "lines") != 0 && strcmp(name, "tokens") != 0 &&
	    strcmp(name, "exact") != 0)
		return fail_invalid(err, "--compare takes lines, tokens or exact, not '%s'", name);
	if (name && options->has_tolerance && strcmp(name, "tokens") != 0)
		return fail_invalid(err, "--tolerance needs --compare tokens");
	return 0;
}

static int read_option(int option, struct options *out, struct error *err)
{
	struct import_options *import = &out->problem.package.import;
	int64_t memory_mb;
	if (option == 't')
		return cli_read_timeout(optarg, &import->time_limit_ms, err);
	if (option == 'm' && cli_read_count("--memory", optarg, MIB, &memory_mb, err) < 0)
		return -1;
	if (option == 'm')
		import->memory_kb = memory_mb * KIB;
	else if (option == 'l')
		out->language = optarg;
	else if (option == 'a')
		out->compile_args.items[out->compile_args.count++] = optarg;
	else if (option == 'C')
		out->checker = optarg;
	else if (option == 'I')
		out->interactor = optarg;
	else
		out->as_json = true;
	return 0;
}

/* Returns 1 to go on. */
static int read_options(struct cli *cli, int argc, char **argv, struct options *out,
			struct error *err)
{
	static const struct option options[] = {
		{ "language", required_argument, NULL, 'l' },
		{ "timeout", required_argument, NULL, 't' },
		{ "memory", required_argument, NULL, 'm' },
		{ "compile-arg", required_argument, NULL, 'a' },
		{ "checker", required_argument, NULL, 'C' },
		{ "interactor", required_argument, NULL, 'I' },
		{ "json", no_argument, NULL, 'j' },
		{ "help", no_argument, NULL, 'h' },
		PACKAGE_OPTIONS,
		{ 0 },
	};
	if (!(out->compile_args.items = arena_array(&cli->arena, (size_t)argc, sizeof(char *))))
		return fail_memory(err);
	for (int option, row;
	     (option = getopt_long(argc, argv, ":hl:t:m:", options, &row)) != -1;) {
		if (option == 'h' || option == '?' || option == ':')
			return cli_other_option(option, argv, err) < 0 ? -1 : 0;
		if ((option == PACKAGE_OPTION ? package_option_read(&options[row], optarg,
								    &out->problem.package, err)
					      : read_option(option, out, err)) < 0)
			return -1;
	}
	if (argc - optind < 2)
		return fail_invalid(err,
				    "name a solution, and a folder of tests or a package, as in "
				    "`squashbox judge main.cpp tests`");
	out->sources =
		(struct strings){ (const char **)argv + optind, (size_t)(argc - optind - 1) };
	out->problem.path = argv[argc - 1];
	return check_comparison(&out->problem.package, err) < 0 ? -1 : 1;
}

/* `path` may be NULL. A problem's package has testlib.h beside the checker that includes it. */
static int read_checker(struct cli *cli, const struct catalog *catalog, const char *path,
			struct program *program, struct error *err)
{
	if (!path)
		return 0;
	const char *paths[] = { path, arena_printf(&cli->arena, "%.*s" TESTLIB,
						   (int)(basename(path) - path), path) };
	if (!paths[1])
		return fail_memory(err);
	if (!(program->language = choose_for_source(cli, catalog, NULL, path, err)))
		return -1;
	size_t count = access(paths[1], F_OK) == 0 ? 2 : 1;
	return sources_read(cli, (struct strings){ paths, count }, &program->files, err);
}

/* A problem that takes outputs runs nothing of them, so any language serves. */
static int read_solution(struct cli *cli, const struct options *options, bool is_output,
			 struct job *job, struct error *err)
{
	const struct catalog *catalog = options->problem.package.import.catalog;
	const struct language *language = is_output ? catalog_next(catalog, "", NULL) : NULL;
	if (!language && !(language = choose_for_source(cli, catalog, options->language,
							options->sources.items[0], err)))
		return -1;
	if (options->compile_args.count && (is_output || !language_is_compiled(language)))
		return fail_invalid(err, "--compile-arg is given, but %s is not compiled",
				    options->sources.items[0]);
	if (options->compile_args.count && !language_takes_arguments(language, STAGE_COMPILE))
		return fail_invalid(err,
				    "--compile-arg is given, but the compiler of %s takes none",
				    language->id);
	*job = job_default(&cli->settings, language);
	job->program.compile_args = options->compile_args;
	job->judging.stop_on_failure = options->problem.package.stop_on_failure;
	size_t culprit;
	if (sources_read(cli, options->sources, &job->program.files, err) < 0)
		return -1;
	return is_output ? 0 : program_name_files(&job->program, &cli->arena, &culprit, err);
}

static void show_progress(void *progress, size_t index, const struct test_result *result)
{
	progress_update(progress, (int64_t)index + 1, verdict_names[result->run.verdict]);
}

static int run_and_report(struct caller *caller, const struct job *job,
			  const struct local_problem *problem, bool as_json, struct error *err)
{
	struct progress progress = progress_start((int64_t)job->judging.count, "Judging");
	struct job_observer observer = { .stages.context = &progress,
					 .test_finished = show_progress };
	auto_job_result struct job_result result = JOB_RESULT_EMPTY;
	int status = job_run(caller, job, &observer, &result, err);
	progress_clear(&progress);
	if (status < 0 || (as_json ? judge_report_json(&problem->description, job, &result, err)
				   : judge_report(&job->judging, &result, err)) < 0)
		return -1;
	return result.verdict == VERDICT_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* The solution is read before the problem is built, which may take minutes. */
static int judge_with(struct cli *cli, struct caller *caller, const struct options *options,
		      struct error *err)
{
	auto_local_problem struct local_problem problem = LOCAL_PROBLEM_EMPTY;
	auto_job struct job job = { 0 };
	if (judge_problem_draft(cli, caller, &options->problem, &problem, err) < 0 ||
	    read_solution(cli, options,
			  json_object_get_boolean(json_at(problem.json, "output_only")), &job,
			  err) < 0 ||
	    local_problem_build(&problem, err) < 0)
		return -1;
	struct strings warnings = problem.description.warnings;
	for (size_t i = 0; !options->as_json && i < warnings.count; i++)
		cli_warn("%s", warnings.items[i]);
	if (judge_problem_apply(&problem, &options->problem, &job, err) < 0)
		return -1;
	return run_and_report(caller, &job, &problem, options->as_json, err);
}

static int run_judge(struct cli *cli, int argc, char **argv, struct error *err)
{
	struct options options = { 0 };
	int status = read_options(cli, argc, argv, &options, err);
	if (status <= 0)
		return status;
	auto_catalog struct catalog *catalog = installed_catalog(cli, err);
	if (!catalog || delegate_cgroup(cli, err) < 0 ||
	    read_checker(cli, catalog, options.checker, &options.problem.checker, err) < 0 ||
	    read_checker(cli, catalog, options.interactor, &options.problem.interactor, err) < 0)
		return -1;
	options.problem.package.import.catalog = catalog;
	struct local_engine local;
	if ((status = local_open(&local, cli, err)) == 0) {
		local_keep_builds(&local);
		status = judge_with(cli, &local.caller, &options, err);
	}
	local_close(&local);
	return status;
}

const struct command command_judge = {
	"judge",
	"SOURCE... PACKAGE [OPTION]...",
	"judge a solution on a folder of tests, or on a problem's package\n"
	"\n"
	"The first SOURCE is the entry. PACKAGE is a folder, a zip or a tar.\n"
	"\n"
	"  -l, --language LANG     the solution's language, or LANG@VERSION\n"
	"  --compile-arg ARG       one more argument for the compiler; may be repeated\n"
	"  -t, --timeout SECONDS   the same as --time-limit\n"
	"  -m, --memory MIB        the same as --memory-limit\n" PACKAGE_OPTIONS_HELP "\n"
	"  --checker FILE          a testlib-style checker, in place of the package's way\n"
	"  --interactor FILE       a testlib-style interactor\n"
	"  --json                  print the results as JSON",
	run_judge,
};
