/* Stored problems, for a person. A worker may have written their texts. */
#include "cli/problems/problems.h"
#include "cli/terminal/fields.h"
#include "cli/terminal/table.h"

#define SAMPLE_BYTES 400

static double number_at(json_object *view, const char *path)
{
	return json_object_get_double(json_at(view, path));
}

static void add_score(struct table *table, json_object *view)
{
	if (json_at(view, "max_score"))
		table_add(table, STYLE_PLAIN, "%g", number_at(view, "max_score"));
	else
		table_add(table, STYLE_PLAIN, "-");
}

static void add_joined(struct table *table, json_object *list)
{
	auto_buffer struct buffer text = { 0 };
	field_join(&text, list, ", ");
	table_add(table, STYLE_PLAIN, "%s", text.size ? buffer_text(&text) : "-");
}

static void add_owner(struct table *table, json_object *view)
{
	bool is_revoked = json_at(view, "owner_revoked");
	table_add(table, is_revoked ? STYLE_WARNING : STYLE_PLAIN, "%s%s",
		  field_text(view, "owner"), is_revoked ? " (revoked)" : "");
}

static void add_row(struct table *table, json_object *view)
{
	char size[32];
	table_add(table, STYLE_PLAIN, "%s", field_text(view, "name"));
	add_owner(table, view);
	table_add(table, STYLE_PLAIN, "%.0f", number_at(view, "revision"));
	table_add(table, STYLE_PLAIN, "%.0f", number_at(view, "tests"));
	add_score(table, view);
	table_add(table, STYLE_PLAIN, "%g s", number_at(view, "limits.time_ms") / 1000);
	table_add(table, STYLE_PLAIN, "%g MiB", number_at(view, "limits.memory_kb") / KIB);
	json_object *bytes = json_at(view, "bytes");
	table_add(table, STYLE_PLAIN, "%s",
		  bytes ? format_size(json_object_get_int64(bytes), size) : "-");
	add_joined(table, json_at(view, "shared_with"));
}

int problem_print_list(json_object *list, struct error *err)
{
	auto_table struct table table = { .headings = { "NAME", "KEY", ">REVISION", ">TESTS",
							">SCORE", ">TIME", ">MEMORY", ">SIZE",
							"SHARED WITH" } };
	for (size_t i = 0; i < json_count(list); i++) {
		json_object *view = json_object_array_get_idx(list, i);
		if (json_at(view, "error"))
			cli_warn("%s:%s: %s", field_text(view, "owner"), field_text(view, "name"),
				 field_text(view, "error"));
		else
			add_row(&table, view);
	}
	if (json_count(list))
		return table_print(&table, err);
	puts("No problem is stored. `squashbox problem import PACKAGE` stores one.");
	return 0;
}

static int print_groups(json_object *groups, struct error *err)
{
	auto_table struct table table = { .headings = { "GROUP", ">TESTS", ">SCORE", "SCORING",
							"DEPENDS ON" } };
	for (size_t i = 0; i < json_count(groups); i++) {
		json_object *group = json_object_array_get_idx(groups, i);
		table_add(&table, STYLE_PLAIN, "%s", field_text(group, "name"));
		table_add(&table, STYLE_PLAIN, "%.0f", number_at(group, "tests"));
		add_score(&table, group);
		table_add(&table, STYLE_PLAIN, "%s", field_text(group, "scoring"));
		add_joined(&table, json_at(group, "depends_on"));
	}
	putchar('\n');
	return table_print(&table, err);
}

static void print_part(const char *heading, json_object *sample, const char *field)
{
	if (!json_at(sample, field))
		return;
	printf("  %s\n", heading);
	terminal_print_block(stdout, json_bytes(json_at(sample, field)), SAMPLE_BYTES);
}

static void print_samples(json_object *samples)
{
	for (size_t i = 0; i < json_count(samples); i++) {
		json_object *sample = json_object_array_get_idx(samples, i);
		fputs("\nSample ", stdout);
		terminal_print(stdout, STYLE_BOLD, field_text(sample, "name"));
		putchar('\n');
		print_part("input", sample, "stdin");
		print_part("answer", sample, "expected_stdout");
	}
}

void problem_print_warnings(json_object *view)
{
	json_object *warnings = json_at(view, "warnings");
	for (size_t i = 0; i < json_count(warnings); i++)
		cli_warn("%s", json_object_get_string(json_object_array_get_idx(warnings, i)));
}

int problem_print(json_object *view, struct error *err)
{
	if (*field_text(view, "title")) {
		terminal_print(stdout, STYLE_BOLD, field_text(view, "title"));
		fputs("\n\n", stdout);
	}
	auto_json json_object *list = json_object_new_array();
	json_add(list, NULL, json_object_get(view));
	json_object *groups = json_at(view, "groups");
	if (problem_print_list(list, err) < 0 ||
	    (json_count(groups) && print_groups(groups, err) < 0))
		return -1;
	print_samples(json_at(view, "samples"));
	problem_print_warnings(view);
	return 0;
}
