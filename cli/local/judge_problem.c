#include "cli/local/judge_problem.h"

#include <sys/stat.h>

#include "engine/problems/import/importer.h"
#include "lib/scope.h"

#define LOCAL_COUNT_MAX 1000000

static bool is_plain(json_object *description)
{
	return strcmp(json_text_at(description, "origin", ""), plain_importer.name) == 0;
}

static void describe(const struct program *program, json_object *json)
{
	json_add_text(json, "language", program->language->id);
	json_add_text(json, "convention", "plain");
	for (size_t i = 0; i < program->files.count; i++) {
		json_object *file = draft_append(json, "files");
		json_add_text(file, "name", program->files.items[i].name);
		json_add_bytes(file, "base64", program->files.items[i].content, ENCODING_BASE64);
	}
}

static void add_programs(const struct judge_options *options, json_object *draft)
{
	if (options->checker.files.count) {
		json_object_object_del(draft, "checkers");
		describe(&options->checker, draft_append(draft, "checkers"));
	}
	if (options->interactor.files.count)
		describe(&options->interactor,
			 json_add(draft, "interactor", json_object_new_object()));
}

/* A user's own tests may be links to anywhere. A package, whose programs would get to read what its
 * links lead to, may not. */
static int draft_folder(struct caller *caller, const char *path,
			const struct problem_options *options, struct local_problem *problem,
			struct error *err)
{
	struct package_limits limits = { .file_bytes = INT64_MAX,
					 .total_bytes = INT64_MAX,
					 .count = LOCAL_COUNT_MAX,
					 .ratio = caller->settings->max_package_ratio };
	int status = local_problem_draft(problem, caller, path, &limits, options, err);
	if (status == 0 || problem->package)
		return status;
	struct error second;
	limits.links_may_leave = true;
	local_problem_free(problem);
	status = local_problem_draft(problem, caller, path, &limits, options, &second);
	return status == 0 && is_plain(problem->json) ? 0 : -1;
}

int judge_problem_draft(struct cli *cli, struct caller *caller, const struct judge_options *options,
			struct local_problem *problem, struct error *err)
{
	struct package_limits limits = package_limits_from(&cli->settings);
	struct problem_options chosen = options->package;
	const char *path = options->path;
	struct stat status;
	bool is_folder = stat(path, &status) == 0 && S_ISDIR(status.st_mode);
	/* Whoever is at the terminal can stop it. */
	cli->settings.max_problem_tests = LOCAL_COUNT_MAX;
	cli->settings.max_problem_timeout_ms =
		greatest(cli->settings.max_problem_timeout_ms, chosen.import.time_limit_ms);
	chosen.import.has_checker = options->checker.files.count || options->interactor.files.count;
	if (is_folder)
		chosen.import.shown_folder = arena_printf(&cli->arena, "%s%s", path,
							  name_ends_with(path, "/") ? "" : "/");
	if ((is_folder ? draft_folder(caller, path, &chosen, problem, err)
		       : local_problem_draft(problem, caller, path, &limits, &chosen, err)) < 0)
		return -1;
	/* judge_problem_apply gives plain tests their real limits. */
	if (is_plain(problem->json))
		json_add_int(json_add(problem->json, "limits", json_object_new_object()), "time_ms",
			     1);
	add_programs(options, problem->json);
	return 0;
}

int judge_problem_apply(const struct local_problem *problem, const struct judge_options *options,
			struct job *job, struct error *err)
{
	const struct import_options *asked = &options->package.import;
	struct stage_limits *limits = &job->program.limits[STAGE_RUN], usual = *limits;
	if (description_apply(&problem->description, job, err) < 0)
		return -1;
	job->judging.hides_secrets = false;
	if (!is_plain(problem->json))
		return 0;
	/* With no description, the limits are those of `squashbox run`. */
	*limits = usual;
	if (asked->time_limit_ms)
		limits_set_timeout(limits, asked->time_limit_ms);
	if (asked->memory_kb)
		limits->memory_kb = asked->memory_kb;
	return 0;
}
