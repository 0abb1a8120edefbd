/* The report, for a person. */
#include "cli/terminal/table.h"
#include "cli/verify/verify.h"

#define DETAILS_BYTES 600

static bool has_outcome(json_object *row, const char *outcome)
{
	return strcmp(json_text_at(row, "outcome", ""), outcome) == 0;
}

size_t verify_count(json_object *report, const char *outcome)
{
	json_object *rows = json_at(report, "submissions");
	size_t count = 0;
	for (size_t i = 0; i < json_count(rows); i++)
		count += has_outcome(json_object_array_get_idx(rows, i), outcome);
	return count;
}

static void print_heading(json_object *report)
{
	const char *title = json_text_at(report, "title", "");
	terminal_print(stdout, STYLE_BOLD, title);
	int64_t tests = json_object_get_int64(json_at(report, "tests"));
	printf("%s%lld test%s, %g s%s\n\n", *title ? ": " : "", (long long)tests,
	       tests == 1 ? "" : "s", json_number(json_at(report, "time_limit")),
	       json_object_get_boolean(json_at(report, "time_limit_derived"))
		       ? " (derived from the submissions)"
		       : "");
}

/* The label, and any score that a rule gives for the whole. */
static void add_expected(struct table *table, json_object *row)
{
	auto_buffer struct buffer text = { 0 };
	json_object *rules = json_at(row, "expect");
	buffer_append_text(&text, json_text_at(row, "label", ""));
	for (size_t i = 0; i < json_count(rules); i++) {
		json_object *rule = json_object_array_get_idx(rules, i);
		json_object *bounds = json_at(rule, "tests") ? NULL : json_at(rule, "score");
		json_object *low = bounds ? json_object_array_get_idx(bounds, 0) : NULL,
			    *high = bounds ? json_object_array_get_idx(bounds, 1) : NULL;
		if (low && high)
			buffer_printf(&text, ", %g", json_number(low));
		if (low && high && json_number(high) != json_number(low))
			buffer_printf(&text, " to %g", json_number(high));
	}
	table_add(table, STYLE_PLAIN, "%s", buffer_text(&text));
}

static void add_time(struct table *table, json_object *row)
{
	json_object *share = json_at(row, "share_of_limit");
	const char *over = json_object_get_boolean(json_at(row, "cut_off")) ? ">" : "";
	if (!share) {
		table_add(table, STYLE_FAINT, "-");
		table_add(table, STYLE_FAINT, "-");
		return;
	}
	table_add(table, STYLE_PLAIN, "%s%.2f s", over, json_number(json_at(row, "cpu_time")));
	table_add(table, json_at(row, "warning") ? STYLE_WARNING : STYLE_PLAIN, "%s%.0f%%", over,
		  100 * json_number(share));
}

static void add_row(struct table *table, json_object *row)
{
	bool differs = has_outcome(row, "differs"), ran = !has_outcome(row, "skipped");
	table_add(table, STYLE_PLAIN, "%s", json_text_at(row, "name", ""));
	add_expected(table, row);
	table_add(table, STYLE_PLAIN, "%s", json_text_at(row, "verdict", "-"));
	table_add(table, STYLE_PLAIN, "%s",
		  ran ? json_object_get_string(json_at(row, "score")) : "-");
	add_time(table, row);
	table_add(table,
		  differs ? STYLE_BAD
		  : ran	  ? STYLE_GOOD
			  : STYLE_FAINT,
		  "%s", json_at(row, "expect") || !ran ? json_text_at(row, "outcome", "") : "-");
}

static void print_note(json_object *row, bool *is_first)
{
	const char *note = json_text_at(row, "reason", json_text_at(row, "warning", NULL));
	if (!note)
		return;
	fputs(*is_first ? "\n" : "", stdout);
	*is_first = false;
	terminal_print(stdout, STYLE_BOLD, json_text_at(row, "name", ""));
	fputs(": ", stdout);
	terminal_print(stdout, STYLE_PLAIN, note);
	putchar('\n');
	if (json_at(row, "details"))
		terminal_print_block(stdout, json_bytes(json_at(row, "details")), DETAILS_BYTES);
}

int verify_print(json_object *report, struct error *err)
{
	auto_table struct table table = { .headings = { "SUBMISSION", "EXPECTED", "VERDICT",
							">SCORE", ">TIME", ">OF LIMIT",
							"OUTCOME" } };
	json_object *rows = json_at(report, "submissions");
	print_heading(report);
	for (size_t i = 0; i < json_count(rows); i++)
		add_row(&table, json_object_array_get_idx(rows, i));
	if (table_print(&table, err) < 0)
		return -1;
	bool is_first = true;
	for (size_t i = 0; i < json_count(rows); i++)
		print_note(json_object_array_get_idx(rows, i), &is_first);
	size_t good = verify_count(report, "as_stated"), bad = verify_count(report, "differs");
	printf("\n%s%zu of %zu as stated%s, %zu skipped\n",
	       terminal_style(stdout, bad || !good ? STYLE_BAD : STYLE_GOOD), good, good + bad,
	       terminal_style(stdout, STYLE_PLAIN), verify_count(report, "skipped"));
	return 0;
}
