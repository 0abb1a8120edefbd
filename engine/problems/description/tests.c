#include <math.h>

#include "engine/judge/scoring/groups.h"
#include "engine/problems/description/parts.h"
#include "engine/problems/description/twins.h"
#include "lib/scope.h"

#define MAX_TESTS 100000
#define GROUP_FIELDS                                                                         \
	INHERITED_FIELDS "score unbounded aggregation verdict accept_if_any_accepted range " \
			 "zero_if_rejected stop_on_reject grader grader_args "

struct tree {
	const struct node *top;
	struct group *groups;
	struct test *inherited; /* for each group, what its tests start from */
	size_t count;
	json_object *indexes; /* of the groups, by name */
	const struct program **graders; /* one place for each of the programs */
};

static void read_tolerance(const struct node *node, const char *name, bool *has, double *tolerance)
{
	*has = node_has(node, name);
	node_number(node, name, 0, MAX_SCORE, tolerance);
}

static const struct compare_rules *read_compare(const struct node *parent)
{
	struct node node = node_object(parent, "compare");
	struct compare_rules *rules = node_allocate(parent, 1, sizeof *rules);
	if (!rules)
		return NULL;
	node_allow(&node, "mode ignore_case tolerance absolute_tolerance relative_tolerance");
	node_flag(&node, "ignore_case", &rules->ignore_case);
	read_tolerance(&node, "tolerance", &rules->has_tolerance, &rules->tolerance);
	read_tolerance(&node, "absolute_tolerance", &rules->has_absolute, &rules->absolute);
	read_tolerance(&node, "relative_tolerance", &rules->has_relative, &rules->relative);
	bool tolerates = rules->tolerance > 0 || rules->has_absolute || rules->has_relative;
	rules->mode = node_choice(&node, "mode", compare_mode_names, COMPARE_ALL_MODES,
				  tolerates ? COMPARE_TOKENS : COMPARE_LINES);
	if (tolerates && !compare_mode_has_tokens(rules->mode))
		node_refuse(&node, "mode must be one of tokens, as there is a tolerance");
	return rules;
}

static void read_inherited(const struct node *node, struct test *test)
{
	if (node_has(node, "compare"))
		test->compare = read_compare(node);
	node_arguments(node, "args", &test->args);
	node_arguments(node, "checker_args", &test->checker_args);
	read_time_ms(node, "time_ms", &test->time_ms);
	read_memory_kb(node, "memory_kb", &test->memory_kb);
	node_number(node, "reject_score", -MAX_SCORE, MAX_SCORE, &test->reject_score);
	node_flag(node, "capped", &test->capped);
	static const char *const rules[] = { "any", "optional", "required", "refused" };
	test->points_rule =
		node_choice(node, "points_rule", rules, POINTS_RULE_COUNT, test->points_rule);
}

static size_t find_group(const struct tree *tree, const struct node *node, const char *field,
			 const char *name)
{
	json_object *index = name ? json_object_object_get(tree->indexes, name) : NULL;
	if (name && !index)
		node_refuse(node, "%s names '%.80s', which is no group%s", field, name,
			    strcmp(field, "parent") == 0 ? " before it" : "");
	return (size_t)json_object_get_int64(index);
}

static const struct program *find_grader(const struct tree *tree, const struct node *node)
{
	const char *name = NULL;
	node_text(node, "grader", &name);
	struct node list = node_list(tree->top, "programs", MAX_PROGRAM_FILES);
	for (size_t i = 0; name && i < json_count(list.json); i++) {
		struct node item = node_item(&list, i);
		if (strcmp(json_text_at(item.json, "name", ""), name) != 0)
			continue;
		if (tree->graders[i])
			return tree->graders[i];
		struct program *program = node_allocate(node, 1, sizeof *program);
		if (program)
			read_program(&item, program);
		if (json_count(json_at(item.json, "args")))
			node_refuse(&item, "args of a grader go in its group's grader_args");
		return tree->graders[i] = program;
	}
	if (name)
		node_refuse(node, "grader names '%.80s', which is none of the programs", name);
	return NULL;
}

static void read_rules(const struct tree *tree, const struct node *node, struct group *group)
{
	static const char *const rules[] = { "first_error", "worst_error", "always_accept" };
	bool unbounded = false;
	node_flag(node, "unbounded", &unbounded);
	group->max_score = unbounded ? INFINITY : NAN;
	node_number(node, "score", -MAX_SCORE, MAX_SCORE, &group->max_score);
	group->aggregation =
		node_choice(node, "aggregation", aggregation_names, AGGREGATION_COUNT, 0);
	group->verdict_rule = node_choice(node, "verdict", rules, VERDICT_RULE_COUNT, 0);
	node_flag(node, "accept_if_any_accepted", &group->accept_if_any_accepted);
	node_flag(node, "zero_if_rejected", &group->zero_if_rejected);
	node_flag(node, "stop_on_reject", &group->stop_on_reject);
	node_flag(node, "ends_judging", &group->ends_judging);
	node_flag(node, "ignored", &group->ignored);
	group->has_range = node_has(node, "range");
	node_bounds(node, "range", &group->least_score, &group->most_score);
	group->grader = find_grader(tree, node);
	node_arguments(node, "grader_args", &group->grader_args);
}

static void read_root(struct tree *tree, struct judging *judging)
{
	static const char *const objectives[] = { "max", "min" };
	struct node node = node_object(tree->top, "scoring");
	node_allow(&node, GROUP_FIELDS "objective");
	tree->groups[ROOT_GROUP].name = "";
	read_rules(tree, &node, &tree->groups[ROOT_GROUP]);
	judging->lower_is_better = node_choice(&node, "objective", objectives, 2, 0);
	read_inherited(tree->top, &tree->inherited[ROOT_GROUP]);
	read_inherited(&node, &tree->inherited[ROOT_GROUP]);
}

static void read_group(struct tree *tree, const struct node *node, size_t index)
{
	struct group *group = &tree->groups[index];
	const char *parent = NULL;
	group->name = "";
	node_allow(node, GROUP_FIELDS "name parent depends_on ends_judging ignored");
	node_require(node, "name");
	node_text(node, "name", &group->name);
	node_text(node, "parent", &parent);
	group->parent = find_group(tree, node, "parent", parent);
	if (json_object_object_get(tree->indexes, group->name))
		node_refuse(node, "name '%.80s' is that of an earlier group", group->name);
	json_add_int(tree->indexes, group->name, (int64_t)index);
	size_t depth = 0;
	for (size_t above = index; above != ROOT_GROUP; above = tree->groups[above].parent)
		depth++;
	if (depth > MAX_GROUP_DEPTH)
		node_refuse(node, "parent is %d groups deep already", MAX_GROUP_DEPTH);
	read_rules(tree, node, group);
	tree->inherited[index] = tree->inherited[group->parent];
	read_inherited(node, &tree->inherited[index]);
}

static void read_dependencies(const struct tree *tree, const struct node *node, struct group *group)
{
	struct strings names = { 0 };
	node_texts(node, "depends_on", &names);
	if (names.count > MAX_GROUPS)
		node_refuse(node, "depends_on must have at most %d items", MAX_GROUPS);
	size_t *items = node_allocate(node, names.count, sizeof *items);
	group->depends_on.items = items;
	for (size_t i = 0; items && i < names.count; i++)
		items[group->depends_on.count++] =
			find_group(tree, node, "depends_on", names.items[i]);
}

static void read_test(const struct tree *tree, const struct node *node, struct test *test)
{
	const char *group = NULL;
	bool sample = false;
	node_allow(node, INHERITED_FIELDS
		   "name input answer sample group score files output_name ends_judging");
	node_require(node, "name");
	node_require(node, "input");
	node_text(node, "group", &group);
	size_t index = find_group(tree, node, "group", group);
	*test = tree->inherited[index];
	test->group = index;
	test->score = NAN;
	node_text(node, "name", &test->name);
	test->output_name = test->name;
	node_file_name(node, "output_name", &test->output_name);
	test->input_range = read_content(node, "input");
	test->expected_range = read_content(node, "answer");
	test->files = read_files(node, false);
	node_flag(node, "sample", &sample);
	test->secret = !sample;
	node_number(node, "score", -MAX_SCORE, MAX_SCORE, &test->score);
	node_flag(node, "ends_judging", &test->ends_judging);
	read_inherited(node, test);
}

static void read_groups(struct tree *tree, struct judging *judging)
{
	struct node list = node_list(tree->top, "groups", MAX_GROUPS - 1);
	tree->count = 1 + json_count(list.json);
	tree->graders = node_allocate(tree->top, json_count(json_at(tree->top->json, "programs")),
				      sizeof(void *));
	tree->groups = node_allocate(tree->top, tree->count, sizeof *tree->groups);
	tree->inherited = node_allocate(tree->top, tree->count, sizeof *tree->inherited);
	if (!tree->inherited)
		return;
	read_root(tree, judging);
	for (size_t i = 1; i < tree->count; i++)
		read_group(tree, (struct node[]){ node_item(&list, i - 1) }, i);
	for (size_t i = 1; i < tree->count; i++)
		read_dependencies(tree, (struct node[]){ node_item(&list, i - 1) },
				  &tree->groups[i]);
}

void read_tests(const struct node *top, struct judging *judging)
{
	const struct description_source *source = top->reading->source;
	auto_json json_object *indexes = json_object_new_object();
	struct tree tree = { .top = top, .indexes = indexes };
	read_groups(&tree, judging);
	struct node list = node_list(
		top, "tests", source ? (size_t)source->settings->max_problem_tests : MAX_TESTS);
	size_t count = json_count(list.json);
	if (!count)
		node_refuse(top, "tests must have at least one item");
	struct test *tests = node_allocate(top, count, sizeof *tests);
	for (size_t i = 0; tests && i < count; i++)
		read_test(&tree, (struct node[]){ node_item(&list, i) }, &tests[i]);
	if (top->reading->failed)
		return;
	judging->tests = tests;
	judging->count = count;
	judging->groups = tree.groups;
	judging->group_count = tree.count;
	struct error err;
	if (groups_share_scores(tree.groups, tree.count, tests, count, &err) < 0 ||
	    groups_order_tests(judging, NULL, &err) < 0 ||
	    (source && !judging->output_only && twins_find(tests, count, &err) < 0))
		node_check(top, -1, &err);
}
