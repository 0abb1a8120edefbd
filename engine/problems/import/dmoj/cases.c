/* Tests and batches. */
#include "engine/problems/import/dmoj/dmoj.h"

#define POINTS_MAX 1e9
#define COPY_OVERHEAD_BYTES 256
#define CASE_KEYS                                                                       \
	"in", "out", "points", "checker", "binary_data", "generator", "generator_args", \
		"generator_in", "symlinks", "output_prefix_length", "short_circuit",    \
		"dependencies"

struct walk {
	struct dmoj *dmoj;
	size_t batch_count;
	bool in_pretests;
};

json_object *dmoj_holder(const struct scope *scope, const char *field)
{
	while (scope && !json_object_object_get_ex(scope->fields, field, NULL))
		scope = scope->outer;
	return scope ? scope->fields : NULL;
}

struct package_file *dmoj_need_file(struct dmoj *dmoj, const char *name, struct error *err)
{
	struct package *package = dmoj->draft->package;
	bool is_packed = dmoj->archive && !package_find(package, "%s", name);
	return draft_need_file(dmoj->draft, err, "%s%s", is_packed ? dmoj->archive : "", name);
}

int dmoj_count_copy(struct dmoj *dmoj, const char *text, struct error *err)
{
	return draft_count_copy(dmoj->draft, COPY_OVERHEAD_BYTES + strlen(text), err);
}

/* Returns 0 if `scope` names no such file. */
static int add_file(struct dmoj *dmoj, const struct scope *scope, const char *key, bool is_binary,
		    json_object *test, const char *field, struct error *err)
{
	const char *name = "";
	if (yaml_get_text(dmoj_holder(scope, key), key, &name, err) < 0)
		return -1;
	if (!*name)
		return 0;
	struct package_file *file = dmoj_need_file(dmoj, name, err);
	if (!file)
		return -1;
	json_object *content = draft_add_content(test, field, file, false);
	if (!is_binary)
		json_add_bool(content, "as_lines", true);
	return 1;
}

static json_object *inherited(const struct scope *scope, const char *field)
{
	return json_object_object_get(dmoj_holder(scope, field), field);
}

/* A generator writes the input to stdout, and the answer to stderr. */
static int add_contents(struct dmoj *dmoj, const struct scope *scope, bool is_binary,
			json_object *test, struct error *err)
{
	int has_input = add_file(dmoj, scope, "in", is_binary, test, "input", err);
	int has_answer =
		has_input < 0 ? -1 : add_file(dmoj, scope, "out", is_binary, test, "answer", err);
	bool generates = inherited(scope, "generator");
	if (has_answer < 0)
		return -1;
	if (generates && has_input &&
	    (json_count(inherited(scope, "generator_args")) || inherited(scope, "generator_in")))
		return fail_invalid(err, "it has both an input and what to generate one from");
	if (!has_input && !generates)
		draft_add_inline(test, "input", "");
	else if (!has_input && dmoj_generate(dmoj, scope, draft_object(test, "input"), err) < 0)
		return -1;
	if (has_answer)
		return 0;
	if (!generates)
		return draft_add_inline(test, "answer", "") ? 0 : fail_memory(err);
	json_add_bool(draft_object(test, "answer"), "from_stderr", true);
	return dmoj_generate(dmoj, scope, draft_object(test, "answer"), err);
}

/* A link to stdin becomes a copy of the input. */
static int add_links(struct dmoj *dmoj, json_object *links, json_object *test, struct error *err)
{
	if (!links || draft_check_type(links, json_type_object, "symlinks", err) < 0)
		return links ? -1 : 0;
	if (json_object_object_length(links) > 8)
		return fail_as(err, ERROR_TOO_MANY, "symlinks has more than 8 links");
	json_object_object_foreach (links, name, target) {
		json_object *copy = NULL;
		const char *to = target ? json_object_get_string(target) : "";
		if (dmoj_count_copy(dmoj, name, err) < 0 || dmoj_count_copy(dmoj, to, err) < 0)
			return -1;
		if (strcmp(to, "/dev/stdin") != 0 || json_at(test, "input.generator"))
			draft_warn(dmoj->draft, "init.yml: the link %.100s to %.100s is not made",
				   name, to);
		else if (json_object_deep_copy(json_at(test, "input"), &copy, NULL) < 0)
			return fail_memory(err);
		else
			json_add_text(json_add(draft_list(test, "files"), NULL, copy), "name",
				      name);
	}
	return 0;
}

static int add_test(struct walk *walk, const struct scope *scope, size_t batch, struct error *err)
{
	struct dmoj *dmoj = walk->dmoj;
	struct draft *draft = dmoj->draft;
	struct checked_test checked = { .test = draft_append(draft->description, "tests"),
					.checker = inherited(scope, "checker"),
					.points = 1,
					.batch = batch };
	size_t number = json_count(json_at(draft->description, "tests"));
	json_object *test = checked.test;
	if (number > LISTED_TESTS_MAX)
		return fail_as(err, ERROR_TOO_MANY, "there are more than %d tests",
			       LISTED_TESTS_MAX);
	json_add_text(test, "name", arena_printf(draft->arena, "%zu", number));
	if (yaml_get_number(dmoj_holder(scope, "points"), "points", 0, POINTS_MAX, &checked.points,
			    err) < 0 ||
	    json_get_bool(dmoj_holder(scope, "binary_data"), "binary_data", &checked.is_binary,
			  err) < 0 ||
	    add_contents(dmoj, scope, checked.is_binary, test, err) < 0 ||
	    add_links(dmoj, inherited(scope, "symlinks"), test, err) < 0)
		return fail_context(err, "test %zu", number);
	checked.points = walk->in_pretests ? 0 : checked.points;
	json_add(test, "score", json_object_new_double(checked.points));
	if (checked.points == 0)
		json_add_bool(test, "ends_judging", true);
	if (batch)
		json_add_text(test, "group", arena_printf(draft->arena, "batch %zu", batch));
	buffer_append(&dmoj->checked, &checked, sizeof checked);
	return dmoj->checked.failed ? fail_memory(err) : 0;
}

static int add_group(struct walk *walk, const struct scope *scope, struct error *err)
{
	struct draft *draft = walk->dmoj->draft;
	json_object *group = draft_append(draft->description, "groups");
	json_object *earlier = inherited(scope, "dependencies");
	json_add_text(group, "name", arena_printf(draft->arena, "batch %zu", ++walk->batch_count));
	json_add_text(group, "aggregation", "min");
	json_add_bool(group, "stop_on_reject", true);
	if (draft_check_type(earlier, json_type_array, "dependencies", err) < 0)
		return -1;
	for (size_t i = 0; i < json_count(earlier); i++) {
		int number = json_object_get_int(json_object_array_get_idx(earlier, i));
		if (number < 1 || (size_t)number >= walk->batch_count || i >= walk->batch_count)
			return fail_invalid(err, "batch %zu may depend only on earlier batches",
					    walk->batch_count);
		json_add_text(draft_list(group, "depends_on"), NULL,
			      arena_printf(draft->arena, "batch %d", number));
	}
	return 0;
}

/* NOLINTNEXTLINE(misc-no-recursion): a batch holds no batch */
static int add_list(struct walk *walk, json_object *list, const struct scope *outer, size_t batch,
		    struct error *err)
{
	if (!json_count(list))
		return batch ? fail_invalid(err, "batch %zu lists no tests", batch)
			     : fail_invalid(err, "there are no tests");
	for (size_t i = 0; i < json_count(list); i++) {
		struct scope scope = { json_object_array_get_idx(list, i), outer };
		json_object *batched;
		if (!json_object_is_type(scope.fields, json_type_object))
			return fail_invalid(err, "a test must be keys with their values");
		draft_warn_of_keys(walk->dmoj->draft, scope.fields, "init.yml: a test",
				   NAMES(CASE_KEYS, "batched"));
		if (!json_object_object_get_ex(scope.fields, "batched", &batched)) {
			if (add_test(walk, &scope, batch, err) < 0)
				return -1;
		} else if (batch) {
			return fail_invalid(err, "batch %zu holds another batch", batch);
		} else if (add_group(walk, &scope, err) < 0 ||
			   add_list(walk, batched, &scope, walk->batch_count, err) < 0) {
			return -1;
		}
	}
	return 0;
}

int dmoj_add_cases(struct dmoj *dmoj, struct error *err)
{
	json_object *pretests = json_at(dmoj->root.fields, "pretest_test_cases");
	json_object *cases = json_at(dmoj->root.fields, "test_cases");
	auto_json json_object *found = json_object_new_array();
	struct walk walk = { .dmoj = dmoj, .in_pretests = true };
	draft_warn_of_keys(dmoj->draft, dmoj->root.fields, "init.yml",
			   NAMES(CASE_KEYS, "archive", "test_cases", "pretest_test_cases",
				 "custom_judge", "signature_grader", "interactive", "unbuffered",
				 "output_limit_length", "hints", "wall_time_factor"));
	if (draft_check_type(pretests, json_type_array, "pretest_test_cases", err) < 0 ||
	    (json_count(pretests) && add_list(&walk, pretests, &dmoj->root, 0, err) < 0))
		return -1;
	walk.in_pretests = false;
	if (!json_object_is_type(cases, json_type_array)) {
		if (dmoj_find_cases(dmoj, found, err) < 0)
			return -1;
		cases = found;
	}
	return add_list(&walk, cases, &dmoj->root, 0, err);
}
