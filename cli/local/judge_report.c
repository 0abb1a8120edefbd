#include "cli/local/judge_report.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "cli/terminal/table.h"
#include "lib/files.h"
#include "lib/units.h"
#include "lib/utf8.h"

#define NOTE_BYTES 60
#define EXCERPT_BYTES 400
#define COMPILER_BYTES (16 * KIB)

static enum style style_of(enum verdict verdict)
{
	return verdict == VERDICT_OK	    ? STYLE_GOOD
	       : verdict == VERDICT_SKIPPED ? STYLE_FAINT
					    : STYLE_BAD;
}

static void add_note(struct table *table, const struct test_result *test)
{
	char signal[16];
	const char *message = buffer_text(test->checker_message.size ? &test->checker_message.kept
								     : &test->team_message.kept);
	struct bytes line = { message,
			      (size_t)least((int64_t)strcspn(message, "\r\n"), NOTE_BYTES) };
	if (test_fault(test))
		table_add(table, STYLE_PLAIN, "%s", test_fault(test));
	else if (test->run.verdict == VERDICT_RUNTIME_ERROR)
		table_add(table, STYLE_PLAIN, "exit code %d", test->run.code);
	else if (test->run.verdict == VERDICT_SIGNAL)
		table_add(table, STYLE_PLAIN, "%s", signal_name(test->run.signal, signal));
	else
		table_add(table, STYLE_PLAIN, "%.*s", (int)utf8_whole_size(line), line.data);
}

static int print_table(const struct judging *judging, const struct job_result *result,
		       struct error *err)
{
	auto_table struct table table = { .headings = { "TEST", "VERDICT", ">TIME", ">MEMORY",
							"NOTE" } };
	for (size_t i = 0; i < result->test_count; i++) {
		const struct stage_result *run = &result->tests[i].run;
		table_add(&table, STYLE_PLAIN, "%s", judging->tests[i].name);
		table_add(&table, style_of(run->verdict), "%s", verdict_names[run->verdict]);
		if (run->wall_us) {
			table_add(&table, STYLE_PLAIN, "%.3f s", (double)run->cpu_us / US_PER_S);
			table_add(&table, STYLE_PLAIN, "%.1f MiB", (double)run->memory_kb / KIB);
		} else {
			table_add(&table, STYLE_FAINT, "-");
			table_add(&table, STYLE_FAINT, "-");
		}
		add_note(&table, &result->tests[i]);
	}
	return table_print(&table, err);
}

static void format_score(char text[static 64], double score, double max_score)
{
	if (isfinite(max_score))
		snprintf(text, 64, "%.10g of %.10g", score, max_score);
	else
		snprintf(text, 64, "%.10g", score);
}

/* A problem that is only passed or failed has 100 points, which tell nothing. */
static bool has_scores(const struct judging *judging)
{
	const struct group *root = &judging->groups[ROOT_GROUP];
	return root->aggregation != AGGREGATE_PASS_FAIL || root->max_score != 100;
}

static int print_groups(const struct judging *judging, const struct job_result *result,
			struct error *err)
{
	auto_table struct table table = { .headings = { "GROUP", "VERDICT",
							has_scores(judging) ? ">SCORE" : NULL } };
	char score[64];
	for (size_t i = ROOT_GROUP + 1; i < judging->group_count; i++) {
		const struct group_result *group = &result->groups[i];
		table_add(&table, STYLE_PLAIN, "%s", judging->groups[i].name);
		table_add(&table, style_of(group->verdict), "%s", verdict_names[group->verdict]);
		format_score(score, group->score, judging->groups[i].max_score);
		if (has_scores(judging))
			table_add(&table, STYLE_PLAIN, "%s", score);
	}
	putchar('\n');
	return table_print(&table, err);
}

static void print_excerpt(const char *label, struct bytes text, size_t max_bytes)
{
	if (!text.size)
		return;
	printf("  %s\n", label);
	terminal_print_block(stdout, text, max_bytes);
}

/* It reads one byte more than is shown, so that the cut is seen. */
static void print_range(const char *label, struct file_range range)
{
	char start[EXCERPT_BYTES + 1];
	size_t size = range.is_set ? (size_t)least(range.size, sizeof start) : 0;
	if (read_all_at(range.file, start, size, range.offset) == 0)
		print_excerpt(label, (struct bytes){ start, size }, EXCERPT_BYTES);
}

static void print_outputs(const struct stage_result *stage, size_t max_bytes)
{
	print_excerpt("output", buffer_bytes(&stage->outputs[STREAM_STDOUT].kept), max_bytes);
	print_excerpt("stderr", buffer_bytes(&stage->outputs[STREAM_STDERR].kept), max_bytes);
}

static void print_failure(const struct test *test, const struct test_result *result)
{
	fputs("\nFirst failure: ", stdout);
	terminal_print(stdout, STYLE_BOLD, test->name);
	putchar('\n');
	print_range("input", test->input_range);
	print_range("expected", test->expected_range);
	print_outputs(&result->run, EXCERPT_BYTES);
	print_excerpt("checker", buffer_bytes(&result->checker_message.kept), COMPILER_BYTES);
	print_excerpt("for the submitter", buffer_bytes(&result->team_message.kept),
		      COMPILER_BYTES);
}

static void print_summary(const struct judging *judging, const struct job_result *result)
{
	char score[64];
	putchar('\n');
	if (*result->group_fault) {
		terminal_print(stdout, STYLE_BAD, result->group_fault);
		putchar('\n');
	}
	terminal_print(stdout, style_of(result->verdict), verdict_names[result->verdict]);
	printf(": %zu of %zu passed", result->passed, result->test_count);
	format_score(score, result->score, result->max_score);
	if (has_scores(judging))
		printf(", score %s", score);
	putchar('\n');
}

int judge_report(const struct judging *judging, const struct job_result *result, struct error *err)
{
	const struct stage_result *compile = &result->build.compile;
	if (compile->fault)
		return fail(err, "compile: %s", compile->fault);
	if (!build_succeeded(&result->build)) {
		printf("Compiling failed: %s\n", verdict_names[compile->verdict]);
		print_outputs(compile, COMPILER_BYTES);
	} else if (print_table(judging, result, err) < 0 ||
		   (judging->group_count > 1 && print_groups(judging, result, err) < 0)) {
		return -1;
	}
	if (result->deciding->run.verdict > VERDICT_OK)
		print_failure(&judging->tests[result->deciding - result->tests], result->deciding);
	print_summary(judging, result);
	return 0;
}
