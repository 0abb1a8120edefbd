/* What `squashbox judge --json` prints. Its fields have the names of the API's. */
#include <math.h>
#include <stdio.h>

#include "cli/cli.h"
#include "cli/local/judge_report.h"

static void add_score(json_object *object, const char *field, double score)
{
	char text[32];
	snprintf(text, sizeof text, "%.15g", score);
	json_add(object, field, isfinite(score) ? json_object_new_double_s(score, text) : NULL);
}

static void add_output(json_object *object, const char *field, const struct output *output)
{
	json_add_bytes(object, field, output_bytes(output, ENCODING_UTF8), ENCODING_UTF8);
}

static void add_stage(json_object *object, const struct stage_result *stage)
{
	char signal[16];
	json_add_text(object, "verdict", verdict_names[stage->verdict]);
	json_add_seconds(object, "time", stage->cpu_us);
	json_add_seconds(object, "wall_time", stage->wall_us);
	json_add_int(object, "memory", stage->memory_kb);
	json_add(object, "code", stage->code < 0 ? NULL : json_object_new_int(stage->code));
	json_add_text(object, "signal", signal_name(stage->signal, signal));
	add_output(object, "stdout", &stage->outputs[STREAM_STDOUT]);
	add_output(object, "stderr", &stage->outputs[STREAM_STDERR]);
}

static void add_tests(json_object *list, const struct judging *judging,
		      const struct job_result *result)
{
	for (size_t i = 0; i < result->test_count; i++) {
		const struct test *test = &judging->tests[i];
		const struct test_result *outcome = &result->tests[i];
		json_object *item = json_add(list, NULL, json_object_new_object());
		json_add_text(item, "name", test->name);
		json_add_text(item, "group",
			      test->group ? judging->groups[test->group].name : NULL);
		add_stage(item, &outcome->run);
		add_score(item, "score", outcome->score);
		add_output(item, "checker_message", &outcome->checker_message);
		add_output(item, "team_message", &outcome->team_message);
		json_add_text(item, "message", test_fault(outcome));
	}
}

static void add_groups(json_object *list, const struct judging *judging,
		       const struct job_result *result)
{
	for (size_t i = ROOT_GROUP + 1; i < judging->group_count; i++) {
		json_object *item = json_add(list, NULL, json_object_new_object());
		json_add_text(item, "name", judging->groups[i].name);
		json_add_text(item, "verdict", verdict_names[result->groups[i].verdict]);
		add_score(item, "score", result->groups[i].score);
		add_score(item, "max_score", judging->groups[i].max_score);
	}
}

int judge_report_json(const struct description *description, const struct job *job,
		      const struct job_result *result, struct error *err)
{
	const struct stage_result *compile = &result->build.compile;
	auto_json json_object *report = json_object_new_object();
	if (compile->fault)
		return fail(err, "compile: %s", compile->fault);
	json_add_text(report, "verdict", verdict_names[result->verdict]);
	json_add_int(report, "passed", (int64_t)result->passed);
	add_score(report, "score", result->score);
	add_score(report, "max_score", result->max_score);
	json_add_text(report, "message",
		      *result->group_fault ? result->group_fault : test_fault(result->deciding));
	json_add_text(report, "format", description->origin);
	json_add_int(report, "run_timeout", job->program.limits[STAGE_RUN].cpu_ms);
	json_add_int(report, "run_memory_limit", job->program.limits[STAGE_RUN].memory_kb);
	json_add_texts(report, "warnings", description->warnings);
	add_stage(json_add(report, "compile", json_object_new_object()), compile);
	add_groups(json_add(report, "groups", json_object_new_array()), &job->judging, result);
	add_tests(json_add(report, "tests", json_object_new_array()), &job->judging, result);
	return cli_print_json(report, err);
}
