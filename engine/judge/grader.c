#include "engine/judge/grader.h"

#include "engine/judge/checker.h"

static int run_grader(struct caller *caller, const struct group *group, struct bytes input,
		      struct stage_result *result, struct error *err)
{
	struct build build;
	struct stage stage = {
		.program = group->grader,
		.kind = STAGE_RUN,
		.args = group->grader_args,
		.file_sets = { &build.files },
		.input = input,
		.is_checker = true,
		.output = { .keep_bytes = CHECKER_MESSAGE_BYTES,
			    .stop_bytes = caller->settings->max_stream_bytes },
	};
	int status = build_program(caller, group->grader, &stage.output, NULL, &build, err);
	if (status == 0 && build_succeeded(&build))
		status = stage_run(caller, &stage, result, err);
	build_free(&build);
	return status;
}

void graders_run(struct scoreboard *scoreboard, struct caller *caller)
{
	struct bytes input;
	for (const struct group *group; (group = scoreboard_take_grading(scoreboard, &input));) {
		struct stage_result result = STAGE_SKIPPED;
		struct error err;
		if (run_grader(caller, group, input, &result, &err) < 0) {
			error_prepend(&err, "run a group's grader");
			scoreboard_abandon(scoreboard, &err);
		}
		scoreboard_enter_grade(scoreboard,
				       result.verdict == VERDICT_OK
					       ? buffer_bytes(&result.outputs[STREAM_STDOUT].kept)
					       : (struct bytes){ 0 });
		stage_result_free(&result);
	}
}
