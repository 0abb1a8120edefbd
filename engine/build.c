#include "engine/build.h"

#include <signal.h>

int build_program(struct caller *caller, const struct program *program,
		  const struct output_rules *output, const struct observer *observer,
		  struct build *build, struct error *err)
{
	*build = BUILD_EMPTY;
	if (parcel_pack(program->files, &build->files, err) < 0)
		return -1;
	if (!language_is_compiled(program->language))
		return 0;

	const char *everything = "**";
	struct stage stage = {
		.program = program,
		.kind = STAGE_COMPILE,
		.fetch = { &everything, 1 },
		.parcels = { &build->files },
		.output = *output,
		.observer = observer ? *observer : (struct observer){ 0 },
	};
	if (stage_run(caller, &stage, &build->compile, err) < 0)
		return -1;
	parcel_close(&build->files);
	build->files = build->compile.files;
	build->compile.files = PARCEL_EMPTY;
	/* A sparse file can be larger than the disk that held it, and running without it would
	 * mislead. */
	if (build->compile.verdict == VERDICT_OK && build->compile.files_dropped) {
		build->compile.verdict = VERDICT_OUTPUT_LIMIT;
		build->compile.code = -1;
		build->compile.signal = SIGKILL;
	}
	return 0;
}

bool build_succeeded(const struct build *build)
{
	return build->compile.verdict == VERDICT_OK || build->compile.verdict == VERDICT_SKIPPED;
}

void build_free(struct build *build)
{
	stage_result_free(&build->compile);
	parcel_close(&build->files);
}
