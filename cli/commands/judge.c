/* squashbox judge */
#include <getopt.h>
#include <math.h>
#include <string.h>

#include "cli/build/choose.h"
#include "cli/build/installed.h"
#include "cli/local/delegate.h"
#include "cli/local/engine.h"
#include "cli/local/judge_folder.h"
#include "cli/local/judge_report.h"
#include "cli/local/sources.h"
#include "cli/terminal/progress.h"
#include "lib/scope.h"
#include "lib/units.h"

#define YEAR_MS (INT64_C(365) * 24 * 3600 * 1000)
#define TESTLIB "testlib.h"

struct options {
	const char *language, *checker, *interactor, *mode;
	int64_t timeout_ms, memory_mb; /* 0 for the language's default */
	struct compare_rules compare;
	bool stop_on_failure, raw;
};

static int read_tolerance(const char *text, struct compare_rules *rules, struct error *err)
{
	char *end;
	rules->has_tolerance = true;
	rules->tolerance = strtod(text, &end);
	if (end == text || *end || !isfinite(rules->tolerance) || rules->tolerance < 0)
		return fail_invalid(err, "--tolerance takes a number such as 1e-6, not '%s'", text);
	return 0;
}

static int choose_mode(const char *name, struct compare_rules *rules, struct error *err)
{
	rules->mode = rules->has_tolerance ? COMPARE_TOKENS : COMPARE_LINES;
	if (!name)
		return 0;
	for (rules->mode = 0; strcmp(compare_mode_names[rules->mode], name) != 0;)
		if (++rules->mode == COMPARE_MODE_COUNT)
			return fail_invalid(err, "--compare takes lines, tokens or exact, not '%s'",
					    name);
	if (rules->has_tolerance && rules->mode != COMPARE_TOKENS)
		return fail_invalid(err, "--tolerance needs --compare tokens");
	return 0;
}

/* Returns 1 to go on. */
static int read_options(int argc, char **argv, struct options *out, struct error *err)
{
	static const struct option options[] = {
		{ "language", required_argument, NULL, 'l' },
		{ "timeout", required_argument, NULL, 't' },
		{ "memory", required_argument, NULL, 'm' },
		{ "compare", required_argument, NULL, 'c' },
		{ "tolerance", required_argument, NULL, 'T' },
		{ "ignore-case", no_argument, NULL, 'i' },
		{ "checker", required_argument, NULL, 'C' },
		{ "interactor", required_argument, NULL, 'I' },
		{ "stop-on-failure", no_argument, NULL, 's' },
		{ "raw", no_argument, NULL, 'r' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	int status = 0;
	for (int option;
	     !status && (option = getopt_long(argc, argv, ":hl:t:m:", options, NULL)) != -1;) {
		if (option == 'l')
			out->language = optarg;
		else if (option == 't')
			status = cli_read_timeout(optarg, &out->timeout_ms, err);
		else if (option == 'm')
			status = cli_read_count("--memory", optarg, MIB, &out->memory_mb, err);
		else if (option == 'c')
			out->mode = optarg;
		else if (option == 'T')
			status = read_tolerance(optarg, &out->compare, err);
		else if (option == 'i')
			out->compare.ignore_case = true;
		else if (option == 'C')
			out->checker = optarg;
		else if (option == 'I')
			out->interactor = optarg;
		else if (option == 's')
			out->stop_on_failure = true;
		else if (option == 'r')
			out->raw = true;
		else
			return cli_other_option(option, argv, err);
	}
	return status < 0 || choose_mode(out->mode, &out->compare, err) < 0 ? -1 : 1;
}

/* A problem's package has testlib.h beside the checker that includes it. */
static int read_sources(struct cli *cli, const char *path, bool with_testlib,
			struct program *program, struct error *err)
{
	const char *testlib =
		arena_printf(&cli->arena, "%.*s" TESTLIB, (int)(basename(path) - path), path);
	if (!testlib)
		return fail_memory(err);
	const char *paths[] = { path, testlib };
	size_t count = with_testlib && access(testlib, F_OK) == 0 ? 2 : 1;
	if (sources_read(cli, (struct strings){ paths, count }, &program->files, err) < 0)
		return -1;
	size_t culprit;
	return program_name_files(program, &cli->arena, &culprit, err);
}

/* `path` may be NULL. */
static int read_checker(struct cli *cli, const struct catalog *catalog, const char *path,
			const struct checker **out, struct error *err)
{
	if (!path)
		return 0;
	const struct language *language = choose_for_source(cli, catalog, NULL, path, err);
	if (!language)
		return -1;
	struct checker *checker = arena_array(&cli->arena, 1, sizeof *checker);
	if (!checker)
		return fail_memory(err);
	checker->program = job_default_checker(&cli->settings, language);
	*out = checker;
	return read_sources(cli, path, true, &checker->program, err);
}

static int read_solution(struct cli *cli, const struct catalog *catalog, const char *path,
			 const struct options *options, struct job *job, struct error *err)
{
	const struct language *language =
		choose_for_source(cli, catalog, options->language, path, err);
	if (!language)
		return -1;
	*job = job_default(&cli->settings, language);
	struct stage_limits *limits = &job->program.limits[STAGE_RUN];
	if (options->timeout_ms)
		limits_set_timeout(limits, options->timeout_ms);
	if (options->memory_mb)
		limits->memory_kb = options->memory_mb * KIB;
	return read_sources(cli, path, false, &job->program, err);
}

static void show_progress(void *progress, size_t index, const struct test_result *result)
{
	progress_update(progress, (int64_t)index + 1, verdict_names[result->run.verdict]);
}

static int judge_locally(struct cli *cli, const struct job *job, struct error *err)
{
	struct progress progress = progress_start((int64_t)job->judging.count, "Judging");
	struct job_observer observer = { .stages.context = &progress,
					 .test_finished = show_progress };
	struct local_engine local;
	auto_job_result struct job_result result = JOB_RESULT_EMPTY;
	int status = local_open(&local, cli, err);
	if (status == 0) {
		local_keep_builds(&local);
		status = job_run(&local.caller, job, &observer, &result, err);
	}
	local_close(&local);
	progress_clear(&progress);
	if (status < 0 || judge_report(&job->judging, &result, err) < 0)
		return -1;
	return result.verdict == VERDICT_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run_judge(struct cli *cli, int argc, char **argv, struct error *err)
{
	struct options options = { 0 };
	int status = read_options(argc, argv, &options, err);
	if (status <= 0)
		return status;
	if (argc - optind != 2)
		return fail_invalid(err, "name a solution and a folder of tests, as in "
					 "`squashbox judge main.cpp tests`");
	/* Whoever is at the terminal can stop it, so the folder's size sets the only bound. */
	struct judging judging = { .compare = options.compare,
				   .stop_on_failure = options.stop_on_failure,
				   .checks_syntax = true,
				   .total_ms = YEAR_MS };
	judging.checker_count = options.checker != NULL;
	struct folder_rules rules = { !options.checker && !options.interactor, options.raw };
	struct job job;
	auto_catalog struct catalog *catalog = installed_catalog(cli, err);
	if (!catalog || delegate_cgroup(cli, err) < 0 ||
	    read_solution(cli, catalog, argv[optind], &options, &job, err) < 0 ||
	    read_checker(cli, catalog, options.checker, &judging.checkers, err) < 0 ||
	    read_checker(cli, catalog, options.interactor, &judging.interactor, err) < 0 ||
	    folder_read_tests(argv[optind + 1], rules, &cli->arena, &judging, err) < 0)
		return -1;
	job.judging = judging;
	return judge_locally(cli, &job, err);
}

const struct command command_judge = {
	"judge",
	"SOLUTION DIR [OPTION]...",
	"run a solution on a folder of tests, such as 1.in with 1.out\n"
	"\n"
	"  -l, --language LANG     the solution's language, or LANG@VERSION\n"
	"  -t, --timeout SECONDS   the CPU time for each test\n"
	"  -m, --memory MIB        the memory for each test\n"
	"  --compare MODE          lines (the default), tokens or exact\n"
	"  --tolerance X           compare tokens, allowing this error in numbers\n"
	"  --ignore-case           take capital and small letters for the same\n"
	"  --checker FILE          a testlib-style checker, in place of comparing\n"
	"  --interactor FILE       a testlib-style interactor\n"
	"  --stop-on-failure       skip the tests after the first that fails\n"
	"  --raw                   leave CRLF and byte-order marks in the tests",
	run_judge,
};
