#include "cli/verify/verify.h"

#include "cli/build/installed.h"
#include "cli/local/delegate.h"
#include "cli/local/engine.h"
#include "cli/local/package.h"
#include "cli/terminal/progress.h"
#include "lib/glob.h"
#include "lib/scope.h"

struct verify_call {
	const char *path;
	struct strings wanted, skipped; /* patterns */
	struct problem_options options;
	bool all_tests, as_json;
};

/* Returns 1 to go on. */
static int read_request(struct cli *cli, int argc, char **argv, struct verify_call *out,
			struct error *err)
{
	static const struct option options[] = {
		{ "skip", required_argument, NULL, 's' }, { "all-tests", no_argument, NULL, 'a' },
		{ "json", no_argument, NULL, 'j' },	  PACKAGE_OPTIONS,
		{ "help", no_argument, NULL, 'h' },	  { 0 }
	};
	if (!(out->skipped.items = arena_array(&cli->arena, (size_t)argc, sizeof(char *))))
		return fail_memory(err);
	for (int option, row = 0; (option = getopt_long(argc, argv, ":h", options, &row)) != -1;) {
		if (option == 'h' || option == '?' || option == ':')
			return cli_other_option(option, argv, err);
		if (option == PACKAGE_OPTION &&
		    package_option_read(&options[row], optarg, &out->options, err) < 0)
			return -1;
		if (option == 's')
			out->skipped.items[out->skipped.count++] = optarg;
		out->all_tests |= option == 'a';
		out->as_json |= option == 'j';
	}
	if (optind == argc)
		return fail_invalid(err,
				    "name a package, as in `squashbox problem verify sum.zip`");
	out->path = argv[optind++];
	out->wanted = (struct strings){ (const char **)argv + optind, (size_t)(argc - optind) };
	return 1;
}

static bool is_matched(json_object *submission, struct strings patterns)
{
	const char *name = json_text_at(submission, "name", "");
	for (size_t i = 0; i < patterns.count; i++)
		if (strcmp(patterns.items[i], name) == 0 || glob_matches(patterns.items[i], name))
			return true;
	return false;
}

static int check_patterns(json_object *submissions, struct strings patterns, struct error *err)
{
	for (size_t i = 0; i < patterns.count; i++) {
		size_t at = 0;
		while (at < json_count(submissions) &&
		       !is_matched(json_object_array_get_idx(submissions, at),
				   (struct strings){ &patterns.items[i], 1 }))
			at++;
		if (at == json_count(submissions))
			return fail_invalid(err,
					    "no submission is named like '%.200s'; one is %.200s",
					    patterns.items[i],
					    json_text_at(json_object_array_get_idx(submissions, 0),
							 "name", ""));
	}
	return 0;
}

/* Returns whether some submission can set the limit. One that is skipped must not run at all. */
static bool choose_timed(const struct verify_call *request, json_object *submissions)
{
	bool found = false;
	for (size_t i = 0; i < json_count(submissions); i++) {
		json_object *submission = json_object_array_get_idx(submissions, i);
		if (is_matched(submission, request->skipped))
			json_object_object_del(submission, "time_limit_use");
		found |= strcmp(json_text_at(submission, "time_limit_use", ""), "lower") == 0;
	}
	return found;
}

static int build(struct local_problem *problem, struct caller *caller,
		 const struct verify_call *request, json_object *report, struct error *err)
{
	struct package_limits limits = package_limits_from(caller->settings);
	if (local_problem_draft(problem, caller, request->path, &limits, &request->options, err) <
	    0)
		return -1;
	json_object *submissions = json_at(problem->json, "submissions");
	if (!json_count(submissions))
		return fail_invalid(err, "%s has no submissions of its own to verify",
				    request->path);
	if (check_patterns(submissions, request->wanted, err) < 0 ||
	    check_patterns(submissions, request->skipped, err) < 0)
		return -1;
	bool derives =
		choose_timed(request, submissions) && !json_at(problem->json, "limits.time_ms");
	if (local_problem_build(problem, err) < 0)
		return -1;
	const struct description *description = &problem->description;
	json_add_text(report, "title", description->title);
	json_add_text(report, "format", description->origin);
	json_add_int(report, "tests", (int64_t)description->judging.count);
	verify_add_number(report, "max_score", description->judging.groups[ROOT_GROUP].max_score);
	json_add_seconds(report, "time_limit", description->limits.time_ms * 1000);
	json_add_bool(report, "time_limit_derived", derives);
	json_add_texts(report, "warnings", description->warnings);
	for (size_t i = 0; !request->as_json && i < description->warnings.count; i++)
		cli_warn("%s", description->warnings.items[i]);
	return 0;
}

static void show_progress(void *progress, size_t index, const struct test_result *result)
{
	progress_update(progress, (int64_t)index + 1, verdict_names[result->run.verdict]);
}

static int add_row(const struct description *description, json_object *submission,
		   struct caller *caller, const struct verify_call *request, json_object *rows,
		   struct error *err)
{
	auto_trial struct trial trial = trial_of(description, submission);
	auto_progress struct progress progress =
		progress_start((int64_t)description->judging.count, "%s", trial_name(&trial));
	struct job_observer observer = { .stages.context = &progress,
					 .test_finished = show_progress };
	json_object *row = json_add(rows, NULL, json_object_new_object());
	json_object *rules = json_at(submission, "expect");
	json_add_text(row, "name", trial_name(&trial));
	json_add_text(row, "label", json_text_at(submission, "label", ""));
	json_add(row, "expect", json_count(rules) ? json_object_get(rules) : NULL);
	trial.observer = &observer;
	if (is_matched(submission, request->skipped))
		verify_skip(row, "--skip matches it");
	else if (!json_count(rules) && !request->wanted.count)
		verify_skip(row, "the package states no verdict for it; name it to run it");
	else
		return verify_submission(&trial, caller, request->all_tests, row, err);
	return 0;
}

static int make_report(struct caller *caller, const struct verify_call *request,
		       json_object *report, struct error *err)
{
	auto_local_problem struct local_problem problem = LOCAL_PROBLEM_EMPTY;
	if (build(&problem, caller, request, report, err) < 0)
		return -1;
	json_object *submissions = json_at(problem.json, "submissions");
	json_object *rows = json_add(report, "submissions", json_object_new_array());
	for (size_t i = 0; i < json_count(submissions); i++) {
		json_object *submission = json_object_array_get_idx(submissions, i);
		if ((!request->wanted.count || is_matched(submission, request->wanted)) &&
		    add_row(&problem.description, submission, caller, request, rows, err) < 0)
			return -1;
	}
	return 0;
}

int problem_verify(struct cli *cli, int argc, char **argv, struct error *err)
{
	struct verify_call request = { 0 };
	int status = read_request(cli, argc, argv, &request, err);
	if (status <= 0)
		return status;
	auto_catalog struct catalog *catalog = installed_catalog(cli, err);
	if (!catalog || delegate_cgroup(cli, err) < 0)
		return -1;
	request.options.import.catalog = catalog;
	auto_json json_object *report = json_object_new_object();
	auto_local struct local_engine local;
	if (local_open(&local, cli, err) < 0 ||
	    make_report(&local.caller, &request, report, err) < 0 ||
	    (request.as_json ? cli_print_json(report, err) : verify_print(report, err)) < 0)
		return -1;
	return verify_count(report, "as_stated") && !verify_count(report, "differs") ? EXIT_SUCCESS
										     : EXIT_FAILURE;
}
