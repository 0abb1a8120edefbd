/* Polygon's groups, points and policies. */
#include "engine/problems/import/polygon/polygon.h"

struct scoring {
	struct polygon *polygon;
	json_object *members; /* for each group that has tests, a list of them */
	json_object *declared; /* the groups' elements, by name */
	bool has_points, has_worth; /* some are given; some are above 0 */
};

static double sum_of_points(json_object *tests)
{
	double sum = 0;
	for (size_t i = 0; i < json_count(tests); i++)
		sum += json_object_get_double(
			json_at(json_object_array_get_idx(tests, i), "score"));
	return sum;
}

static void set_points(json_object *tests, double points, bool replaces)
{
	for (size_t i = 0; i < json_count(tests); i++) {
		json_object *test = json_object_array_get_idx(tests, i);
		if (replaces || !json_at(test, "score"))
			json_add(test, "score", json_object_new_double(points));
	}
}

/* One test often carries all of a group's points, so a percentage must be one of the group's. */
static int pay_for_whole_group(struct scoring *scoring, json_object *element, json_object *group,
			       json_object *tests, struct error *err)
{
	struct polygon *polygon = scoring->polygon;
	double points = sum_of_points(tests);
	if (yaml_get_number(xml_attributes(element), "points", 0, 1e9, &points, err) < 0)
		return -1;
	json_add_text(group, "aggregation", polygon->points_are_percent ? "min" : "pass_fail");
	if (scoring->has_points)
		json_add(group, "score", json_object_new_double(points));
	if (scoring->has_points && polygon->points_are_percent)
		set_points(tests, points, true);
	if (polygon->may_give_points)
		draft_warn(polygon->draft,
			   "Polygon does not say how a checker's points count in a complete-group; "
			   "here the group earns %s",
			   polygon->points_are_percent
				   ? "the lowest percentage of its tests"
				   : "nothing unless each test earns its own points in full");
	return 0;
}

static int read_policies(struct scoring *scoring, json_object *element, json_object *group,
			 json_object *tests, struct error *err)
{
	const char *points = xml_attribute(element, "points-policy", "each-test");
	const char *feedback = xml_attribute(element, "feedback-policy", "complete");
	bool is_whole = strcmp(points, "complete-group") == 0;
	if (!is_whole && strcmp(points, "each-test") != 0)
		return fail_as(err, ERROR_UNSUPPORTED, "the points-policy %.80s is not known",
			       points);
	if (is_whole && strcmp(feedback, "complete") != 0)
		json_add_bool(group, "stop_on_reject", true);
	if (strcmp(feedback, "complete") != 0 && !(is_whole && strcmp(feedback, "icpc") == 0))
		draft_warn(scoring->polygon->draft,
			   "problem.xml: the feedback-policy %.80s of %s groups is not honoured: a "
			   "reply has the verdict of each test that ran",
			   feedback, points);
	return is_whole ? pay_for_whole_group(scoring, element, group, tests, err) : 0;
}

/* A group without tests cannot fail. */
static int read_dependencies(struct scoring *scoring, json_object *element, json_object *group,
			     struct error *err)
{
	json_object *list = xml_child(element, "dependencies"), *each;
	for (size_t i = 0; (each = xml_next(list, "dependency", &i));) {
		const char *name = xml_attribute(each, "group", "");
		if (json_object_object_get(scoring->members, name))
			json_add_text(draft_list(group, "depends_on"), NULL, name);
		else if (!json_object_object_get(scoring->declared, name))
			return fail_invalid(err, "there is no group '%.80s' to depend on", name);
	}
	return 0;
}

static int add_group(struct scoring *scoring, const char *name, json_object *tests,
		     struct error *err)
{
	json_object *element = json_object_object_get(scoring->declared, name);
	json_object *group = json_add(draft_list(scoring->polygon->draft->description, "groups"),
				      NULL, json_object_new_object());
	json_add_text(group, "name", name);
	polygon_warn_of_unknown(scoring->polygon, element,
				NAMES("name", "points", "points-policy", "feedback-policy"),
				NAMES("dependencies"));
	if (read_policies(scoring, element, group, tests, err) < 0 ||
	    read_dependencies(scoring, element, group, err) < 0)
		return polygon_fail_at(element, err);
	return 0;
}

static void find_members(struct scoring *scoring, json_object *tests)
{
	for (size_t i = 0; i < json_count(tests); i++) {
		json_object *test = json_object_array_get_idx(tests, i);
		const char *group = json_text_at(test, "group", NULL);
		scoring->has_points |= json_at(test, "score") != NULL;
		if (group)
			json_add(draft_list(scoring->members, group), NULL, json_object_get(test));
	}
}

static int find_declared(struct scoring *scoring, json_object *list, struct error *err)
{
	json_object *each;
	for (size_t i = 0; (each = xml_next(list, "group", &i));) {
		const char *name = xml_attribute(each, "name", "");
		if (json_object_object_get(scoring->declared, name))
			return fail_invalid(err, "problem.xml has the group '%.80s' twice", name);
		json_add(scoring->declared, name, json_object_get(each));
		scoring->has_points |= xml_attribute(each, "points", NULL) != NULL;
		scoring->has_worth |= strtod(xml_attribute(each, "points", ""), NULL) > 0;
		if (!json_object_object_get(scoring->members, name))
			draft_warn(scoring->polygon->draft,
				   "problem.xml: the group '%.80s' has no tests, and is left out",
				   name);
	}
	return 0;
}

/* Polygon writes points of 0 for some problems that pass or fail. */
static void drop_points(struct scoring *scoring, json_object *tests)
{
	scoring->has_points = false;
	for (size_t i = 0; i < json_count(tests); i++)
		json_object_object_del(json_object_array_get_idx(tests, i), "score");
}

int polygon_read_groups(struct polygon *polygon, json_object *testset, struct error *err)
{
	json_object *description = polygon->draft->description;
	json_object *tests = json_at(description, "tests");
	auto_json json_object *members = json_object_new_object();
	auto_json json_object *declared = json_object_new_object();
	struct scoring scoring = { polygon, members, declared, false, sum_of_points(tests) > 0 };
	if (!members || !declared)
		return fail_memory(err);
	find_members(&scoring, tests);
	if (find_declared(&scoring, xml_child(testset, "groups"), err) < 0)
		return -1;
	if (!scoring.has_worth && !polygon->may_give_points)
		drop_points(&scoring, tests);
	json_object_object_foreach (members, name, own_tests)
		if (add_group(&scoring, name, own_tests, err) < 0)
			return -1;
	/* If nothing is worth anything, only the checker can give points, and any number. */
	bool is_unbounded = scoring.has_points && !scoring.has_worth;
	if (is_unbounded) {
		json_add_bool(draft_object(description, "scoring"), "unbounded", true);
		draft_warn(polygon->draft, "every test has 0 points, and the checker seems to give "
					   "points, so the score is only what it gives");
	}
	if (scoring.has_points)
		set_points(tests, 0, false);
	else if (!json_at(description, "groups"))
		json_add_bool(draft_object(description, "scoring"), "stop_on_reject", true);
	return 0;
}
