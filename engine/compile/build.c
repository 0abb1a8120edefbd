#include "engine/compile/build.h"

#include <signal.h>

#include "engine/compile/cache.h"
#include "engine/compile/sources.h"
#include "engine/compile/testlib.h"
#include "engine/kept.h"
#include "engine/stage/loop.h"

static int compile(struct caller *caller, const struct stage *stage, struct stage_result *result,
		   struct error *err)
{
	if (stage_run(caller, stage, result, err) < 0)
		return -1;
	/* A sparse file can be larger than the disk that held it, and running without it would
	 * mislead. */
	if (result->verdict == VERDICT_OK && result->files_dropped) {
		result->verdict = VERDICT_OUTPUT_LIMIT;
		result->code = -1;
		result->signal = SIGKILL;
	}
	return 0;
}

/* An observer sees of a reused build what it would have seen of a new one. */
static void replay(const struct observer *observer, const struct stage_result *result)
{
	if (observer->started)
		observer->started(observer->context, STAGE_COMPILE);
	for (enum stream stream = STREAM_STDOUT; stream <= STREAM_STDERR; stream++)
		if (observer->output && result->outputs[stream].kept.size)
			observer->output(observer->context, STAGE_COMPILE, stream,
					 buffer_bytes(&result->outputs[stream].kept));
}

/* A reused build takes no turn in the queue, so its messages wait for their room here. */
static int find_with_room(struct caller *caller, const struct stage *stage,
			  struct cache_claim *claim, struct stage_result *result, struct error *err)
{
	int found;
	while ((found = cache_find(caller, stage, claim, result, err)) > 0) {
		int64_t bytes = stage_kept_bytes(result) - result->files.bytes;
		if (bytes <= 2 * LITTLE_OUTPUT_BYTES || caller_has_room(caller)) {
			caller_keep(caller, bytes);
			break;
		}
		stage_result_free(result);
		if (caller_await_room(caller, 0, err) < 0)
			return -1;
	}
	return found;
}

/* An error is kept only if nothing but the source can have caused it. */
static bool is_worth_keeping(const struct program *program, const struct stage_result *result)
{
	return result->verdict == VERDICT_OK ||
	       (program->shares_compile_errors && result->verdict == VERDICT_COMPILE_ERROR &&
		result->disturbance == UNDISTURBED && result->limit_met == SOFT_LIMIT_NONE);
}

int build_program(struct caller *caller, const struct program *program,
		  const struct output_rules *output, const struct observer *observer,
		  struct build *build, struct error *err)
{
	*build = BUILD_EMPTY;
	if (program->built.count)
		return file_set_pack(program->built, &build->files, err);
	if (sources_pack(program, &build->files, err) < 0)
		return -1;
	if (!program_is_compiled(program))
		return 0;

	auto_arena struct arena arena = { 0 };
	struct program mended = *program;
	if (testlib_add_header(&mended, &arena, err) < 0)
		return -1;
	const char *everything = "**";
	struct stage stage = {
		.program = &mended,
		.kind = STAGE_COMPILE,
		.fetch = { &everything, 1 },
		.file_sets = { &build->files },
		.output = *output,
		.observer = observer ? *observer : (struct observer){ 0 },
	};
	struct cache_claim claim;
	int status = find_with_room(caller, &stage, &claim, &build->compile, err);
	build->cached = status > 0;
	if (status == 0)
		status = compile(caller, &stage, &build->compile, err);
	cache_release(caller->engine, &claim,
		      status == 0 && is_worth_keeping(program, &build->compile) ? &build->compile
										: NULL);
	if (build->cached)
		replay(&stage.observer, &build->compile);
	file_set_close(&build->files);
	build->files = build->compile.files;
	build->compile.files = FILE_SET_EMPTY;
	return status < 0 ? -1 : 0;
}

bool build_succeeded(const struct build *build)
{
	return !stage_failed(&build->compile);
}

void build_free(struct build *build)
{
	stage_result_free(&build->compile);
	file_set_close(&build->files);
}
