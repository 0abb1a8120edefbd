#include "engine/problems/compile.h"

#include "engine/stage/loop.h"
#include "lib/units.h"

#define KEPT_OUTPUT_BYTES (16 * KIB)
#define COMPLAINT_BYTES 380

/* An error has room for a few lines, which are best spent on the first that names a fault. */
static struct bytes complaint_of(const struct stage_result *compile)
{
	const struct output *outputs = compile->outputs;
	struct bytes text =
		output_bytes(&outputs[outputs[STREAM_STDERR].size ? STREAM_STDERR : STREAM_STDOUT],
			     ENCODING_UTF8);
	const char *fault = memmem(text.data, text.size, "error", strlen("error"));
	const char *before = fault && text.size > COMPLAINT_BYTES
				     ? memrchr(text.data, '\n', (size_t)(fault - text.data))
				     : NULL;
	if (before)
		text = (struct bytes){ before, text.size - (size_t)(before - text.data) };
	text.size = (size_t)least((int64_t)text.size, COMPLAINT_BYTES);
	return bytes_trim(text);
}

static int fail_build(const struct stage_result *compile, const char *role, struct error *err)
{
	if (compile->fault)
		return fail(err, "compile %s: %s", role, compile->fault);
	if (compile->verdict != VERDICT_COMPILE_ERROR)
		return fail_invalid(err, "%s did not compile: %s", role,
				    verdict_names[compile->verdict]);
	struct bytes complaint = complaint_of(compile);
	return fail_invalid(err, "%s did not compile: %.*s", role, (int)complaint.size,
			    complaint.data);
}

int compile_or_fail(struct caller *caller, const struct program *program, const char *role,
		    struct build *build, struct error *err)
{
	struct output_rules output = { .keep_bytes = KEPT_OUTPUT_BYTES,
				       .stop_bytes = caller->settings->max_stream_bytes };
	if (build_program(caller, program, &output, NULL, build, err) < 0)
		return fail_context(err, "%s", role);
	return build_succeeded(build) ? 0 : fail_build(&build->compile, role, err);
}

int syntax_or_fail(struct caller *caller, const struct program *program, const char *role,
		   const struct file_set *files, struct error *err)
{
	if (!program->language->syntax_check.count || program->commands[STAGE_RUN].count)
		return 0;
	struct program entry = *program;
	entry.files.count = 1; /* the others may never be loaded */
	struct stage stage = { .program = &entry,
			       .kind = STAGE_COMPILE,
			       .command = program->language->syntax_check,
			       .file_sets = { files },
			       .output = { .keep_bytes = KEPT_OUTPUT_BYTES,
					   .stop_bytes = caller->settings->max_stream_bytes } };
	struct stage_result result = STAGE_SKIPPED;
	int status = stage_run(caller, &stage, &result, err);
	if (status == 0 && result.verdict == VERDICT_COMPILE_ERROR && !result.limit_met)
		status = fail_build(&result, role, err);
	stage_result_free(&result);
	return status;
}
