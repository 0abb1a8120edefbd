/* Subtasks and their tests, with the scores that Hydro shares out. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "engine/problems/import/hydro/hydro.h"
#include "lib/units.h"

#define SCORE_MAX 1e9
#define ID_MAX INT64_C(1000000000000000)

/* A subtask or a test. */
struct item {
	json_object *fields;
	size_t place;
	int64_t id;
	double score; /* 0 is the same as none */
};

struct items {
	struct item *items;
	size_t count;
};

static json_object *copy_mapping(json_object *mapping)
{
	json_object *copy = json_object_new_object();
	json_object_object_foreach (mapping, key, value)
		json_add(copy, key, json_object_get(value));
	return copy;
}

static int compare_items(const void *a, const void *b)
{
	const struct item *one = a, *other = b;
	if (one->id != other->id)
		return one->id < other->id ? -1 : 1;
	return one->place < other->place ? -1 : 1;
}

/* They are in the order of their ids, if all have one. */
static int read_items(struct arena *arena, json_object *list, const char *name, struct items *out,
		      struct error *err)
{
	if (draft_check_type(list, json_type_array, name, err) < 0)
		return -1;
	out->count = json_count(list);
	if (!(out->items = arena_array(arena, out->count + 1, sizeof *out->items)))
		return fail_memory(err);
	bool all_have_ids = true;
	for (size_t i = 0; i < out->count; i++) {
		struct item *item = &out->items[i];
		*item = (struct item){ json_object_array_get_idx(list, i), i, (int64_t)i + 1, 0 };
		if (!json_object_is_type(item->fields, json_type_object))
			return fail_invalid(err, "%s[%zu] must be keys with their values", name, i);
		int has_id = yaml_get_integer(item->fields, "id", 0, ID_MAX, &item->id, err);
		if (has_id < 0 ||
		    yaml_get_number(item->fields, "score", 0, SCORE_MAX, &item->score, err) < 0)
			return fail_context(err, "%s[%zu]", name, i);
		all_have_ids = all_have_ids && has_id;
	}
	if (all_have_ids)
		qsort(out->items, out->count, sizeof *out->items, compare_items);
	return 0;
}

/* Those with no score get whole shares of what the others leave, and the last ones one more. */
static void share_out(struct items list, double total)
{
	double count = 0;
	for (size_t i = 0; i < list.count; i++) {
		total -= list.items[i].score;
		count += list.items[i].score == 0;
	}
	total = fmax(total, 0);
	for (size_t i = 0, place = 0; i < list.count; i++)
		if (list.items[i].score == 0)
			list.items[i].score = floor(total / count) +
					      ((double)place++ >= count - fmod(total, count));
}

static int add_limits(json_object *fields, json_object *to, struct error *err)
{
	int64_t time_ms = 0, memory_kb = 0;
	if (draft_get_ms(fields, "time", 1, &time_ms, err) < 0 ||
	    draft_get_kb(fields, "memory", MIB, &memory_kb, err) < 0)
		return -1;
	if (time_ms)
		json_add_int(to, "time_ms", time_ms);
	if (memory_kb)
		json_add_int(to, "memory_kb", memory_kb);
	return 0;
}

/* An input reaches the program as it is. Only the answers that we compare are made plain. */
static int add_content(struct hydro *hydro, json_object *fields, bool is_answer, json_object *test,
		       struct error *err)
{
	struct draft *draft = hydro->draft;
	const char *name = "", *field = is_answer ? "answer" : "input";
	if (yaml_get_text(fields, is_answer ? "output" : "input", &name, err) < 0)
		return -1;
	if (!*name || strcmp(name, "/dev/null") == 0) {
		draft_add_inline(test, field, "");
		return 0;
	}
	struct package_file *file = draft_need_file(draft, err, "%s%s", hydro->folder, name);
	if (!file)
		return -1;
	draft_add_content(test, field, file, is_answer && json_at(draft->description, "compare"));
	return 0;
}

/* It is `filename` with the test's id for #, or else what the input file says. */
static int add_output_name(struct hydro *hydro, const struct item *item, json_object *test,
			   struct error *err)
{
	struct draft *draft = hydro->draft;
	const char *name = json_text_at(hydro->config, "filename", NULL);
	const char *mark = name ? strchr(name, '#') : NULL;
	struct package_file *input =
		package_find(draft->package, "%s", json_text_at(test, "input.path", ""));
	char *text = "";
	if (!name && input && package_read_text(draft->package, input, &text, err) < 0)
		return -1;
	struct bytes named = bytes_trim(text_bytes(name ? name : text));
	if (!named.size || named.size > 255)
		return fail_invalid(err, "neither filename nor the input names the file to submit");
	json_add_text(test, "output_name",
		      mark ? arena_printf(draft->arena, "%.*s%lld%s", (int)(mark - name), name,
					  (long long)item->id, mark + 1)
			   : arena_printf(draft->arena, "%.*s", (int)named.size, named.data));
	return 0;
}

static int add_test(struct hydro *hydro, const struct item *item, const char *group,
		    struct error *err)
{
	struct draft *draft = hydro->draft;
	json_object *test = draft_append(draft->description, "tests");
	const char *input = json_object_get_string(json_at(item->fields, "input"));
	if (json_count(json_at(draft->description, "tests")) > LISTED_TESTS_MAX)
		return fail_as(err, ERROR_TOO_MANY, "there are more than %d tests",
			       LISTED_TESTS_MAX);
	draft_warn_of_keys(draft, item->fields, "a test",
			   NAMES("id", "input", "output", "time", "memory", "score"));
	json_add_text(test, "name",
		      input && *input
			      ? input
			      : arena_printf(draft->arena, "%s-%lld", group, (long long)item->id));
	json_add_text(test, "group", group);
	json_add(test, "score", json_object_new_double(item->score));
	if (add_limits(item->fields, test, err) < 0 ||
	    add_content(hydro, item->fields, false, test, err) < 0 ||
	    add_content(hydro, item->fields, true, test, err) < 0)
		return -1;
	return json_at(draft->description, "output_only") ? add_output_name(hydro, item, test, err)
							  : 0;
}

static int add_dependencies(struct draft *draft, json_object *fields, json_object *ids,
			    json_object *group, struct error *err)
{
	struct strings names = { 0 };
	if (yaml_get_texts(fields, "if", draft->arena, &names, err) < 0)
		return -1;
	for (size_t i = 0; i < names.count; i++)
		if (json_object_object_get_ex(ids, names.items[i], NULL))
			json_add_text(draft_list(group, "depends_on"), NULL, names.items[i]);
		else
			draft_warn(draft, "subtask %s depends on %.30s, which does not exist",
				   json_text_at(group, "name", ""), names.items[i]);
	return 0;
}

static int add_subtask(struct hydro *hydro, const struct item *subtask, const char *name,
		       json_object *ids, struct error *err)
{
	static const char *const types[] = { "min", "max", "sum" };
	enum {
		MIN,
		MAX,
		SUM
	};
	struct draft *draft = hydro->draft;
	json_object *group = draft_append(draft->description, "groups");
	struct items tests;
	int type = MIN;
	draft_warn_of_keys(draft, subtask->fields, "a subtask",
			   NAMES("id", "type", "score", "time", "memory", "if", "cases"));
	json_add_text(group, "name", name);
	if (json_get_choice(subtask->fields, "type", types, 3, &type, err) < 0 ||
	    add_limits(subtask->fields, group, err) < 0 ||
	    add_dependencies(draft, subtask->fields, ids, group, err) < 0 ||
	    read_items(draft->arena, json_at(subtask->fields, "cases"), "cases", &tests, err) < 0)
		return -1;
	if (!tests.count)
		return fail_invalid(err, "it has no tests");
	json_add_text(group, "aggregation", types[type]);
	json_add_bool(group, "stop_on_reject", type == MIN);
	if (type == SUM)
		share_out(tests, subtask->score);
	for (struct item *test = tests.items; test < tests.items + tests.count; test++) {
		if (type != SUM &&
		    (test->score == 0 || (type == MIN && test->score > subtask->score)))
			test->score = subtask->score;
		if (add_test(hydro, test, name, err) < 0)
			return -1;
	}
	return 0;
}

/* Fills `subtasks` with copies, which may be changed. Top-level `cases` take their place. */
static int collect_subtasks(struct hydro *hydro, json_object *subtasks, struct error *err)
{
	json_object *cases = json_at(hydro->config, "cases");
	struct items given;
	if (draft_check_type(cases, json_type_array, "cases", err) < 0 ||
	    read_items(hydro->draft->arena, json_at(hydro->config, "subtasks"), "subtasks", &given,
		       err) < 0)
		return -1;
	if (json_count(cases)) {
		json_object *only = json_add(subtasks, NULL, json_object_new_object());
		json_add(only, "cases", json_object_get(cases));
		json_add_text(only, "type", "sum");
		if (given.count)
			draft_warn(hydro->draft, "%s: subtasks has no effect beside cases",
				   hydro->config_name);
		return 0;
	}
	bool lists_tests = false;
	for (size_t i = 0; i < given.count; i++) {
		json_object *listed = json_at(given.items[i].fields, "cases");
		if (draft_check_type(listed, json_type_array, "cases", err) < 0)
			return -1;
		json_add(subtasks, NULL, copy_mapping(given.items[i].fields));
		lists_tests = lists_tests || json_count(listed);
	}
	return lists_tests ? 0 : hydro_find_cases(hydro, subtasks, err);
}

int hydro_add_subtasks(struct hydro *hydro, struct error *err)
{
	auto_json json_object *list = json_object_new_array(), *ids = json_object_new_object();
	struct items subtasks;
	char name[32];
	if (collect_subtasks(hydro, list, err) < 0 ||
	    read_items(hydro->draft->arena, list, "subtasks", &subtasks, err) < 0)
		return -1;
	if (!subtasks.count)
		return fail_invalid(err, "the package holds no tests, such as 1.in with 1.out");
	share_out(subtasks, 100);
	for (size_t i = 0; i < subtasks.count; i++) {
		snprintf(name, sizeof name, "%lld", (long long)subtasks.items[i].id);
		if (json_object_object_get_ex(ids, name, NULL))
			return fail_invalid(err, "two subtasks have the id %s", name);
		json_add(ids, name, NULL);
	}
	for (size_t i = 0; i < subtasks.count; i++) {
		snprintf(name, sizeof name, "%lld", (long long)subtasks.items[i].id);
		if (add_subtask(hydro, &subtasks.items[i], name, ids, err) < 0)
			return fail_context(err, "subtask %s", name);
	}
	return 0;
}
