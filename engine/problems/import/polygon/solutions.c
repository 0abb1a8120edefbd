/* Polygon's solutions, and what their tags promise. */
#include "engine/problems/import/polygon/polygon.h"
#include "lib/scope.h"

#define MAX_SOLUTIONS 1000
#define TOO_SLOW "time_limit", "wall_time_limit"
#define CRASHES "runtime_error", "signal"

static const struct tag {
	const char *name;
	const char *const *failures; /* the only ones that may occur */
	bool must_fail;
	const char *time_limit_use;
} tags[] = {
	{ "main", NAMES(NULL), false, "lower" },
	{ "accepted", NAMES(NULL), false, "lower" },
	{ "wrong-answer", NAMES("wrong_answer", "partial"), true, NULL },
	{ "presentation-error", NAMES("wrong_answer"), true, NULL },
	{ "time-limit-exceeded", NAMES(TOO_SLOW), true, "upper" },
	{ "time-limit-exceeded-or-accepted", NAMES(TOO_SLOW), false, NULL },
	{ "time-limit-exceeded-or-memory-limit-exceeded", NAMES(TOO_SLOW, "memory_limit"), true,
	  NULL },
	{ "memory-limit-exceeded", NAMES("memory_limit"), true, NULL },
	{ "runtime-error", NAMES(CRASHES), true, NULL },
	{ "failed", NAMES("checker_error"), true, NULL },
	{ "rejected",
	  NAMES("wrong_answer", "partial", TOO_SLOW, CRASHES, "memory_limit", "output_limit"), true,
	  NULL },
};

static const struct tag *find_tag(struct polygon *polygon, json_object *element)
{
	const char *name = xml_attribute(element, "tag", "");
	for (size_t i = 0; i < COUNT_OF(tags); i++)
		if (strcmp(tags[i].name, name) == 0)
			return &tags[i];
	draft_warn(polygon->draft,
		   "problem.xml: the tag '%.80s' is not known, and promises nothing", name);
	return NULL;
}

static json_object *add_rule(json_object *program, const struct tag *tag, bool is_strict)
{
	json_object *rule = json_add(draft_list(program, "expect"), NULL, json_object_new_object());
	if (is_strict)
		json_add_text(draft_list(rule, "permitted"), NULL, "ok");
	for (const char *const *verdict = tag->failures; *verdict; verdict++) {
		if (is_strict)
			json_add_text(draft_list(rule, "permitted"), NULL, *verdict);
		if (tag->must_fail)
			json_add_text(draft_list(rule, "required"), NULL, *verdict);
	}
	return rule;
}

static const char *as_glob(struct polygon *polygon, const char *name)
{
	char *glob = arena_array(polygon->draft->arena, 2 * strlen(name) + 1, 1), *end = glob;
	for (; glob && *name; *end++ = *name++)
		if (strchr("*?[{\\", *name))
			*end++ = '\\';
	return glob;
}

/* A tag for the judged testset takes the place of the solution's, and one for a group holds there.
 */
static void add_rules(struct polygon *polygon, json_object *element, json_object *program)
{
	json_object *extras = xml_child(element, "extra-tags"), *extra, *overall = element;
	bool has_exceptions = false;
	for (size_t i = 0; (extra = xml_next(extras, "extra-tag", &i));) {
		const char *group = xml_attribute(extra, "group", NULL);
		if (strcmp(xml_attribute(extra, "testset", "tests"), "tests") != 0)
			continue;
		const struct tag *tag = group ? find_tag(polygon, extra) : NULL;
		if (tag)
			json_add_text(add_rule(program, tag, true), "tests",
				      as_glob(polygon, group));
		has_exceptions |= group && (!tag || *tag->failures);
		overall = group ? overall : extra;
	}
	const struct tag *tag = find_tag(polygon, overall);
	if (tag && (tag->must_fail || !has_exceptions))
		add_rule(program, tag, !has_exceptions);
	if (tag && tag->time_limit_use && !has_exceptions)
		json_add_text(program, "time_limit_use", tag->time_limit_use);
}

static int add_solution(struct polygon *polygon, json_object *element, struct error *err)
{
	const char *tag = xml_attribute(element, "tag", "");
	bool is_main = strcmp(tag, "main") == 0;
	json_object *program = polygon_program(polygon, element, "solution", err);
	if (!program && (!error_blames_input(err) || (is_main && polygon->lacks_answers)))
		return fail_context(err, "the %ssolution", is_main ? "main " : "");
	if (!program) {
		draft_warn(polygon->draft, "a solution is left out: %s", err->text);
		return 0;
	}
	json_add_text(program, "name",
		      basename(xml_attribute(xml_child(element, "source"), "path", "")));
	json_add_text(program, "label", tag);
	if (is_main)
		json_add_bool(program, "main", true);
	add_rules(polygon, element, program);
	json_object *list = draft_list(polygon->draft->description, "submissions");
	return json_add(list, NULL, program) ? 0 : fail_memory(err);
}

int polygon_read_solutions(struct polygon *polygon, struct error *err)
{
	json_object *list = xml_child(polygon->root, "assets/solutions"), *each;
	if (json_count(json_at(list, "children")) > MAX_SOLUTIONS)
		return fail_as(err, ERROR_TOO_MANY, "problem.xml has more than %d solutions",
			       MAX_SOLUTIONS);
	for (size_t i = 0; (each = xml_next(list, "solution", &i));)
		if (strcmp(xml_attribute(each, "tag", ""), "do-not-run") != 0 &&
		    add_solution(polygon, each, err) < 0)
			return -1;
	return 0;
}
