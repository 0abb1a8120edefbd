/* What judges an output: one of our comparisons, a program of the package's, or dmoj_bridge.py,
 * which has DMOJ's other checkers and runs Python that was written for DMOJ. */
#include <math.h>

#include "engine/problems/import/dmoj/dmoj.h"

#define PYTHON "python3"
#define ARGS_BYTES_MAX 2048

extern const struct bytes embedded_dmoj_bridge;

#define COMPARED NAMES("standard", "identical", "floats", "floatsabs", "floatsrel")
#define BRIDGED NAMES("easy", "linecount", "linematches", "rstripped", "sorted", "unordered")

struct tests {
	const struct checked_test *items;
	size_t count;
};

/* A checker is a name, or `name` and `args`. */
static const char *checker_name(json_object *checker)
{
	if (json_object_is_type(checker, json_type_string))
		return *json_object_get_string(checker) ? json_object_get_string(checker)
							: "standard";
	return checker ? json_text_at(checker, "name", "") : "standard";
}

/* Only the bridge ends a generated answer with a line feed, as DMOJ does. */
static bool can_be_compared(const struct checked_test *test)
{
	const char *name = checker_name(test->checker);
	return name_is_among(name, COMPARED) &&
	       (strcmp(name, "identical") != 0 || test->is_binary ||
		!json_at(test->test, "answer.generator"));
}

static int add_tolerance(const char *name, json_object *args, json_object *compare,
			 struct error *err)
{
	enum {
		EITHER,
		ABSOLUTE,
		RELATIVE
	};
	int mode = !strcmp(name, "floatsabs")	? ABSOLUTE
		   : !strcmp(name, "floatsrel") ? RELATIVE
						: EITHER;
	int64_t digits = 6;
	if (yaml_get_integer(args, "precision", -300, 300, &digits, err) < 0 ||
	    json_get_choice(args, "error_mode", NAMES("default", "absolute", "relative"), 3, &mode,
			    err) < 0)
		return -1;
	if (mode != RELATIVE)
		json_add(compare, "absolute_tolerance",
			 json_object_new_double(pow(10, (double)-digits)));
	if (mode != ABSOLUTE)
		json_add(compare, "relative_tolerance",
			 json_object_new_double(pow(10, (double)-digits)));
	return 0;
}

static int add_comparison(struct draft *draft, json_object *checker, json_object *to,
			  struct error *err)
{
	const char *name = checker_name(checker);
	json_object *compare = draft_object(to, "compare"), *args = json_at(checker, "args");
	bool has_floats = strncmp(name, "floats", 6) == 0;
	draft_warn_of_keys(draft, args, "init.yml: checker",
			   has_floats ? NAMES("precision", "error_mode") : NAMES("pe_allowed"));
	json_add_text(compare, "mode", strcmp(name, "identical") ? "filled_line_tokens" : "exact");
	return has_floats ? add_tolerance(name, args, compare, err) : 0;
}

static int add_comparisons(struct draft *draft, struct tests tests, struct error *err)
{
	if (add_comparison(draft, tests.items->checker, draft->description, err) < 0)
		return -1;
	for (const struct checked_test *each = tests.items; each < tests.items + tests.count;
	     each++)
		if (each->checker != tests.items->checker &&
		    add_comparison(draft, each->checker, each->test, err) < 0)
			return -1;
	return 0;
}

static int add_program(struct dmoj *dmoj, struct tests tests, struct error *err)
{
	for (size_t i = 1; i < tests.count; i++)
		if (!json_object_equal(tests.items[i].checker, tests.items->checker))
			return fail_as(err, ERROR_UNSUPPORTED,
				       "a bridged checker must be the checker of every test");
	json_object *program =
		dmoj_bridged(dmoj, json_at(tests.items->checker, "args"), false, err);
	if (!program)
		return -1;
	json_add(draft_list(dmoj->draft->description, "checkers"), NULL, program);
	return 0;
}

static size_t count_word(const char *text, const char *word)
{
	size_t count = 0;
	for (; (text = strstr(text, word)); text++)
		count++;
	return count;
}

static int add_module(struct draft *draft, const char *name, bool is_grader, json_object *bridge,
		      struct error *err)
{
	struct package_file *file = package_find(draft->package, "%s", name);
	auto_buffer struct buffer source = { 0 };
	if (!file)
		return fail_invalid(err, "the package has no file %.300s", name);
	if (json_count(json_at(bridge, "files")) > 64)
		return fail_as(err, ERROR_TOO_MANY, "there are more than 64 checkers");
	size_t before = json_count(json_at(bridge, "files"));
	const char *kept_as = arena_printf(draft->arena, "package/%s", file->path);
	draft_add_to_program(bridge, file, kept_as ? kept_as : "");
	if (json_count(json_at(bridge, "files")) == before)
		return 0;
	if (package_read_start(draft->package, file, PACKAGE_TEXT_MAX, &source, err) < 0)
		return -1;
	const char *text = buffer_text(&source);
	if (is_grader && (!strstr(text, "InteractiveGrader") || !strstr(text, "def interact")))
		return fail_as(err, ERROR_UNSUPPORTED,
			       "%s replaces parts of DMOJ's judge; only an InteractiveGrader is "
			       "supported",
			       name);
	/* Most checkers name these among their parameters, and never look at them. */
	bool is_nosy = !is_grader &&
		       (strstr(text, "result.max_memory") || strstr(text, "result.result_flag") ||
			strstr(text, "result.execution_time"));
	for (const char *const *word =
		     NAMES("submission_source", "submission_language", "execution_time");
	     *word; word++)
		is_nosy = is_nosy || count_word(text, *word) > 1;
	if (is_nosy)
		draft_warn(draft,
			   "%s seems to look at the submission's source, language, time or "
			   "memory; if it does, the test ends in checker_error",
			   name);
	return 0;
}

/* A copy without YAML's spellings, such as `yes`. */
/* NOLINTNEXTLINE(misc-no-recursion): the depth of YAML is bounded */
static json_object *as_strict_json(json_object *value)
{
	json_type type = json_object_get_type(value);
	if (type == json_type_boolean)
		return json_object_new_boolean(json_object_get_boolean(value));
	if (type == json_type_int)
		return json_object_new_int64(json_object_get_int64(value));
	if (type == json_type_double)
		return json_object_new_double(json_object_get_double(value));
	if (type != json_type_array && type != json_type_object)
		return json_object_get(value);
	json_object *copy =
		type == json_type_array ? json_object_new_array() : json_object_new_object();
	for (size_t i = 0; i < json_count(value); i++)
		json_add(copy, NULL, as_strict_json(json_object_array_get_idx(value, i)));
	if (type == json_type_object) {
		json_object_object_foreach (value, key, inner)
			json_add(copy, key, as_strict_json(inner));
	}
	return copy;
}

/* The bridge gets one argument for each test, in JSON. */
static int add_bridge_args(const struct checked_test *test, size_t position, const char *name,
			   json_object *args, struct error *err)
{
	auto_json json_object *fields = json_object_new_object();
	json_add_text(fields, "name", name);
	json_add(fields, "args", as_strict_json(args));
	json_add(fields, "points", json_object_new_double(test->points));
	json_add_int(fields, "position", (int64_t)position);
	json_add_int(fields, "batch", (int64_t)test->batch);
	json_add_bool(fields, "binary", test->is_binary);
	struct bytes text = json_serialise(fields);
	if (text.size > ARGS_BYTES_MAX)
		return fail_as(err, ERROR_TOO_LARGE, "its args are longer than %d bytes",
			       ARGS_BYTES_MAX);
	draft_append_names(test->test, "checker_args", NAMES(text.data));
	return 0;
}

/* `grader` is the file of a custom judge, or NULL. */
static int add_bridge(struct draft *draft, struct tests tests, const char *grader,
		      struct error *err)
{
	if (!draft_language_named(draft, PYTHON))
		return fail_as(err, ERROR_UNSUPPORTED,
			       "it needs " PYTHON ", which is not installed");
	json_object *bridge = grader ? draft_object(draft->description, "interactor")
				     : draft_append(draft->description, "checkers");
	json_add_text(bridge, "language", PYTHON);
	json_add_text(bridge, "convention", "kattis");
	json_add_text(
		draft_add_inline(draft_list(bridge, "files"), NULL, embedded_dmoj_bridge.data),
		"name", "dmoj_bridge.py");
	draft_append_names(bridge, "args", NAMES(grader ? "interact" : "check"));
	for (size_t i = 0; i < tests.count; i++) {
		const char *name = grader ? grader : checker_name(tests.items[i].checker);
		json_object *args = grader ? NULL : json_at(tests.items[i].checker, "args");
		bool is_module = grader || strchr(name, '.');
		if (!*name)
			return fail_invalid(err, "its name is missing");
		if (!is_module && !name_is_among(name, COMPARED) && !name_is_among(name, BRIDGED))
			return fail_as(err, ERROR_UNSUPPORTED, "'%.50s' is not one of DMOJ's",
				       name);
		if (draft_check_type(args, json_type_object, "args", err) < 0 ||
		    (is_module && add_module(draft, name, grader, bridge, err) < 0) ||
		    add_bridge_args(&tests.items[i], i, name, args, err) < 0)
			return -1;
	}
	return 0;
}

static int add_checker(struct dmoj *dmoj, struct tests tests, struct error *err)
{
	bool has_program = false, needs_bridge = false;
	for (size_t i = 0; i < tests.count; i++) {
		has_program =
			has_program || !strcmp(checker_name(tests.items[i].checker), "bridged");
		needs_bridge = needs_bridge || !can_be_compared(&tests.items[i]);
	}
	if (has_program)
		return add_program(dmoj, tests, err);
	return needs_bridge ? add_bridge(dmoj->draft, tests, NULL, err)
			    : add_comparisons(dmoj->draft, tests, err);
}

int dmoj_add_checking(struct dmoj *dmoj, struct error *err)
{
	struct draft *draft = dmoj->draft;
	struct tests tests = { (const struct checked_test *)dmoj->checked.data,
			       dmoj->checked.size / sizeof *tests.items };
	json_object *interactive = json_at(dmoj->root.fields, "interactive");
	const char *grader = NULL;
	if (yaml_get_text(dmoj->root.fields, "custom_judge", &grader, err) < 0)
		return -1;
	if ((grader || interactive) && strcmp(checker_name(tests.items->checker), "standard") != 0)
		draft_warn(draft,
			   "init.yml: checker has no effect in an interactive problem, as in DMOJ");
	if (grader)
		return add_bridge(draft, tests, grader, err) < 0 ? fail_context(err, "custom_judge")
								 : 0;
	json_add_bool(draft->description, "capped", true);
	if (!interactive)
		return add_checker(dmoj, tests, err) < 0 ? fail_context(err, "checker") : 0;
	json_object *program = dmoj_bridged(dmoj, interactive, true, err);
	if (!program)
		return fail_context(err, "interactive");
	json_add(draft->description, "interactor", program);
	return 0;
}
