/* The tests that Polygon judges, and their limits. */
#include <inttypes.h>

#include "engine/problems/import/polygon/polygon.h"
#include "lib/scope.h"
#include "lib/units.h"

#define MAX_PATTERN_BYTES 200
#define BLANKS " \t\r\n"

/* A printf pattern with one %d or %0Nd. */
struct pattern {
	const char *before, *after;
	int before_size, width;
};

static int read_pattern(json_object *testset, const char *name, struct pattern *pattern,
			struct error *err)
{
	const char *text = xml_text(xml_child(testset, name)), *mark = strchr(text, '%');
	bool is_padded = mark && mark[1] == '0' && mark[2] >= '1' && mark[2] <= '9';
	const char *letter = mark ? mark + (is_padded ? 3 : 1) : "";
	if (*letter != 'd' || strchr(letter, '%') || strlen(text) > MAX_PATTERN_BYTES)
		return fail_invalid(err, "%s must be a pattern such as tests/%%02d", name);
	*pattern = (struct pattern){ text, letter + 1, (int)(mark - text),
				     is_padded ? mark[2] - '0' : 1 };
	return 0;
}

static const char *path_of(struct draft *draft, const struct pattern *pattern, int64_t number)
{
	return arena_printf(draft->arena, "%.*s%0*" PRId64 "%s", pattern->before_size,
			    pattern->before, pattern->width, number, pattern->after);
}

static int read_number(json_object *testset, const char *name, int64_t least_value,
		       int64_t most_value, int64_t *out, struct error *err)
{
	auto_json json_object *holder = json_object_new_object();
	json_add_text(holder, name, xml_text(xml_child(testset, name)));
	return yaml_get_integer(holder, name, least_value, most_value, out, err);
}

static int read_limits(struct draft *draft, json_object *testset, struct error *err)
{
	int64_t time_ms = 0, memory_bytes = 0;
	if (read_number(testset, "time-limit", 1, 3600000, &time_ms, err) < 0 ||
	    read_number(testset, "memory-limit", MIB, 1024 * GIB, &memory_bytes, err) < 0)
		return -1;
	json_object *limits = draft_object(draft->description, "limits");
	json_add_int(limits, "time_ms", time_ms);
	json_add_int(limits, "memory_kb", (memory_bytes + KIB - 1) / KIB);
	return 0;
}

static int add_generated(struct polygon *polygon, json_object *element, json_object *input,
			 struct error *err)
{
	const char *command = xml_attribute(element, "cmd", "");
	command += strspn(command, BLANKS);
	const char *word =
		arena_printf(polygon->draft->arena, "%.*s", (int)strcspn(command, BLANKS), command);
	if (!word)
		return fail_memory(err);
	if (strpbrk(command, "\"'|<>"))
		draft_warn(polygon->draft,
			   "problem.xml: the command of %.80s is split at blanks, and no shell "
			   "reads its quotes or redirections",
			   word);
	if (polygon_need_generator(polygon, word, err) < 0)
		return -1;
	json_add_text(input, "generator", word);
	if (xml_attribute(element, "from-file", NULL))
		json_add_text(input, "from_file", xml_attribute(element, "from-file", NULL));
	return draft_add_args(polygon->draft, input, command + strlen(word), err);
}

static int add_files(struct polygon *polygon, json_object *element, json_object *test,
		     const char *input_path, const char *answer_path, struct error *err)
{
	struct package *package = polygon->draft->package;
	struct package_file *input = package_find(package, "%s", input_path),
			    *answer = package_find(package, "%s", answer_path);
	const char *command = xml_attribute(element, "cmd", "");
	if (input)
		draft_add_content(test, "input", input, true);
	else if (!command[strspn(command, BLANKS)])
		return fail_invalid(err, "the package has no file %s", input_path);
	else if (add_generated(polygon, element, draft_object(test, "input"), err) < 0)
		return -1;
	if (answer && input) {
		draft_add_content(test, "answer", answer, true);
		return 0;
	}
	if (answer) {
		package_use(answer);
		draft_warn(polygon->draft, "the answers of generated tests are made anew, since "
					   "their inputs may differ from the author's");
	}
	json_add_bool(draft_object(test, "answer"), "solution", true);
	polygon->lacks_answers = true;
	return 0;
}

static int read_test(struct polygon *polygon, json_object *element, const struct pattern *patterns,
		     int64_t number, struct error *err)
{
	struct draft *draft = polygon->draft;
	json_object *test =
		json_add(draft_list(draft->description, "tests"), NULL, json_object_new_object());
	const char *input = path_of(draft, &patterns[0], number),
		   *answer = path_of(draft, &patterns[1], number);
	if (!test || !input || !answer)
		return fail_memory(err);
	polygon_warn_of_unknown(
		polygon, element,
		NAMES("method", "cmd", "from-file", "sample", "group", "points", "description"),
		NAMES(NULL));
	/* A bare number could be taken for the name of a group. */
	json_add_text(test, "name", input);
	if (strcmp(xml_attribute(element, "sample", ""), "true") == 0)
		json_add_bool(test, "sample", true);
	if (*xml_attribute(element, "group", ""))
		json_add_text(test, "group", xml_attribute(element, "group", ""));
	double points;
	int has_points = yaml_get_number(xml_attributes(element), "points", 0, 1e9, &points, err);
	if (has_points > 0)
		json_add(test, "score", json_object_new_double(points));
	return has_points < 0 ? -1 : add_files(polygon, element, test, input, answer, err);
}

static int read_tests(struct polygon *polygon, json_object *testset, struct error *err)
{
	json_object *list = xml_child(testset, "tests");
	struct pattern patterns[2];
	int64_t count = 0, listed = 0;
	for (size_t i = 0; xml_next(list, "test", &i);)
		listed++;
	if (read_limits(polygon->draft, testset, err) < 0 ||
	    read_number(testset, "test-count", 1, LISTED_TESTS_MAX, &count, err) < 0 ||
	    read_pattern(testset, "input-path-pattern", &patterns[0], err) < 0 ||
	    read_pattern(testset, "answer-path-pattern", &patterns[1], err) < 0)
		return polygon_fail_at(testset, err);
	if (listed && listed != count)
		return fail_invalid(err,
				    "problem.xml: test-count is %" PRId64 ", and %" PRId64
				    " tests are listed",
				    count, listed);
	size_t index = 0;
	for (int64_t number = 1; number <= count; number++) {
		json_object *element = xml_next(list, "test", &index);
		if (read_test(polygon, element, patterns, number, err) < 0)
			return polygon_fail_at(element ? element : testset, err);
	}
	return 0;
}

int polygon_read_testset(struct polygon *polygon, struct error *err)
{
	json_object *judged = NULL, *each;
	for (size_t i = 0; (each = xml_next(polygon->judging, "testset", &i));) {
		const char *name = xml_attribute(each, "name", "");
		if (!judged && strcmp(name, "tests") == 0) {
			judged = each;
			continue;
		}
		draft_warn(polygon->draft, "problem.xml: the testset '%.80s' is not judged", name);
		if (*name && strcmp(name, "tests") != 0)
			package_use_folder(polygon->draft->package, name);
	}
	if (!judged)
		return fail_invalid(err, "problem.xml has no testset named 'tests'");
	polygon_warn_of_unknown(polygon, judged, NAMES("name"),
				NAMES("time-limit", "memory-limit", "test-count",
				      "input-path-pattern", "answer-path-pattern", "tests",
				      "groups"));
	return read_tests(polygon, judged, err) < 0 ? -1
						    : polygon_read_groups(polygon, judged, err);
}
