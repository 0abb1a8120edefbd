/* CMS's tests, and gen/GEN, which lists them and says how they were made. */
#include <inttypes.h>

#include "engine/problems/import/cms/cms.h"

static char *trim(char *text)
{
	struct bytes kept = bytes_trim(text_bytes(text));
	text += kept.data - text;
	text[kept.size] = '\0';
	return text;
}

static int open_subtask(struct cms *cms, const char *text, struct error *err)
{
	char *end;
	long long points = strtoll(text, &end, 10);
	if (end == text || *end || points < 0 || points > 1000000000)
		return fail_invalid(err, "a subtask's points must be an integer");
	if (!json_count(cms->subtasks) && json_count(cms->recipes))
		return fail_invalid(err, "there are tests before the first subtask");
	json_object *subtask = json_add(cms->subtasks, NULL, json_object_new_array());
	json_add_int(subtask, NULL, points);
	json_add_int(subtask, NULL, 0);
	return json_count(subtask) == 2 ? 0 : fail_memory(err);
}

static int add_recipe(struct cms *cms, char *words, const char *copied, struct error *err)
{
	if (json_count(cms->recipes) == CMS_MAX_TESTS)
		return fail_as(err, ERROR_TOO_MANY, "there are more than %d tests", CMS_MAX_TESTS);
	json_object *recipe = json_add(cms->recipes, NULL, json_object_new_object());
	json_add_text(recipe, copied ? "path" : "generator", copied ? copied : words);
	size_t count = json_count(cms->subtasks);
	if (count)
		json_object_int_inc(json_object_array_get_idx(
					    json_object_array_get_idx(cms->subtasks, count - 1), 1),
				    1);
	return recipe ? 0 : fail_memory(err);
}

static int read_line(struct cms *cms, char *line, struct error *err)
{
	char *words = trim(strsep(&line, "#"));
	char *comment = line ? trim(line) : words + strlen(words);
	bool copies = strncmp(comment, "COPY:", 5) == 0, opens = strncmp(comment, "ST:", 3) == 0;
	if (*words && (copies || opens))
		return fail_invalid(err, "a test and a command must not share a line");
	if (opens)
		return open_subtask(cms, comment + 3, err);
	return *words || copies ? add_recipe(cms, words, copies ? trim(comment + 5) : NULL, err)
				: 0;
}

int cms_read_gen(struct cms *cms, struct error *err)
{
	struct package *package = cms->draft->package;
	struct package_file *file = package_find(package, "gen/GEN");
	char *text;
	if (!file && package_find(package, "gen/cases.gen"))
		draft_warn(cms->draft, "gen/cases.gen is not read, as CMS reads only gen/GEN");
	if (!file)
		return 0;
	if (package_read_text(package, file, &text, err) < 0)
		return -1;
	if (!(cms->recipes = json_object_new_array()) || !(cms->subtasks = json_object_new_array()))
		return fail_memory(err);
	for (int number = 1; text; number++)
		if (read_line(cms, strsep(&text, "\n"), err) < 0)
			return fail_context(err, "gen/GEN: line %d", number);
	return 0;
}

static int add_generated(struct cms *cms, json_object *input, const char *line, struct error *err)
{
	json_add_text(input, "generator", "generator");
	return draft_add_args(cms->draft, input, line, err) < 0 ? -1 : cms_need_generator(cms, err);
}

/* Returns 1 if the input is the package's own. */
static int add_input(struct cms *cms, json_object *test, int64_t index, struct error *err)
{
	struct package_file *file =
		package_find(cms->draft->package, "input/input%" PRId64 ".txt", index);
	json_object *recipe = json_count(cms->recipes) == (size_t)cms->test_count
				      ? json_object_array_get_idx(cms->recipes, (size_t)index)
				      : NULL;
	if (!file && !recipe)
		return fail_invalid(err, "the package has no file input/input%" PRId64 ".txt",
				    index);
	if (!file && json_at(recipe, "path") &&
	    !(file = draft_need_file(cms->draft, err, "%s", json_text_at(recipe, "path", ""))))
		return fail_context(err, "gen/GEN");
	if (file)
		return draft_add_content(test, "input", file, false) ? 1 : fail_memory(err);
	if (add_generated(cms, draft_object(test, "input"), json_text_at(recipe, "generator", ""),
			  err) < 0)
		return fail_context(err, "input/input%" PRId64 ".txt is missing", index);
	return 0;
}

static int add_answer(struct cms *cms, json_object *test, int64_t index, bool has_input,
		      struct error *err)
{
	struct package_file *file =
		package_find(cms->draft->package, "output/output%" PRId64 ".txt", index);
	if (file && has_input) {
		draft_add_content(test, "answer", file, false);
	} else if (cms->output_only) {
		return fail_invalid(err,
				    "an output-only task needs input/input%" PRId64
				    ".txt and output/output%" PRId64 ".txt",
				    index, index);
	} else if (!cms->has_manager) {
		json_add_bool(draft_object(test, "answer"), "solution", true);
		cms->lacks_answers = true;
	}
	return 0;
}

json_object *cms_add_test(struct cms *cms, int64_t index, struct error *err)
{
	struct draft *draft = cms->draft;
	json_object *tests = draft_list(draft->description, "tests");
	if (json_count(tests) == LISTED_TESTS_MAX) {
		error_set(err, ERROR_TOO_MANY, "the subtasks have more than %d tests",
			  LISTED_TESTS_MAX);
		return NULL;
	}
	json_object *test = json_add(tests, NULL, json_object_new_object());
	json_add_text(test, "name", arena_printf(draft->arena, "%03" PRId64, index));
	if (cms->output_only)
		json_add_text(test, "output_name",
			      arena_printf(draft->arena, "output_%03" PRId64 ".txt", index));
	int has_input = add_input(cms, test, index, err);
	return has_input < 0 || add_answer(cms, test, index, has_input, err) < 0 ? NULL : test;
}
