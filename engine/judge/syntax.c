#include "engine/judge/syntax.h"

#include "engine/kept.h"

/* Then the tests do not all run one program, and a fault in one of them is that test's alone. */
static bool tests_bring_code(const struct judging *judging, const struct program *program)
{
	for (const struct test *test = judging->tests; test < judging->tests + judging->count;
	     test++)
		for (size_t i = 0; i < test->files.count; i++) {
			const char *name = test->files.items[i].name;
			if (language_is_source(program->language, name) ||
			    strcmp(name, program->files.items[0].name) == 0)
				return true;
		}
	return false;
}

/* A syntax error fails the first test that runs, so a program that passes that costs no check. Nor
 * has any result been delivered before that one. */
static bool is_suspect(const struct test_run *current)
{
	const struct judging *judging = current->plan->judging;
	const struct program *program = current->plan->stage->program;
	return judging->checks_syntax && current->index == current->scoreboard->order[0] &&
	       current->result.run.code > 0 && program->language->syntax_check.count &&
	       !language_is_compiled(program->language) && !tests_bring_code(judging, program);
}

void syntax_check(const struct test_run *current)
{
	if (!is_suspect(current))
		return;
	struct stage stage = *current->plan->stage;
	stage.kind = STAGE_COMPILE;
	stage.command = stage.program->language->syntax_check;
	stage.fetch = (struct strings){ 0 };
	/* With more, it would wait for the room that the other tests' output takes up. */
	stage.output.keep_bytes = least(stage.output.keep_bytes, LITTLE_OUTPUT_BYTES);
	struct stage_result result = STAGE_SKIPPED;
	struct error ignored;
	/* With another exit code, the check failed for a reason of its own, or the test did. */
	if (stage_run(current->caller, &stage, &result, &ignored) == 0 &&
	    result.verdict == VERDICT_COMPILE_ERROR && !result.limit_met &&
	    result.code == current->result.run.code)
		scoreboard_reject(current->scoreboard, &result);
	stage_result_free(&result);
}
