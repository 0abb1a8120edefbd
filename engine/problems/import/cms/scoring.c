/* CMS's score types, and which tests belong to each subtask. */
#define PCRE2_CODE_UNIT_WIDTH 8
#include <inttypes.h>
#include <pcre2.h>
#include <stdio.h>

#include "engine/problems/import/cms/cms.h"

#define MAX_SUBTASKS 1000
#define MAX_POINTS 1e9
#define MAX_MATCH_STEPS 10000 /* a name has three digits */
#define MAX_MATCHES 1000000
#define MAX_PATTERN_BYTES 8192

/* A test as CMS knows it. */
struct codename {
	char text[8];
	int64_t index;
	bool is_taken;
};

struct subtasks {
	struct cms *cms;
	struct codename *names; /* in the order of strcmp, by which CMS counts them off */
	size_t count, next;
	int64_t matches;
	const char *group;
};

static int compare_names(const void *first, const void *second)
{
	return strcmp(first, second);
}

static int list_names(struct subtasks *subtasks, struct error *err)
{
	subtasks->count = (size_t)subtasks->cms->test_count;
	subtasks->names =
		arena_array(subtasks->cms->draft->arena, subtasks->count, sizeof *subtasks->names);
	if (!subtasks->names)
		return fail_memory(err);
	for (size_t i = 0; i < subtasks->count; i++) {
		snprintf(subtasks->names[i].text, sizeof subtasks->names[i].text, "%03zu",
			 i % CMS_MAX_TESTS);
		subtasks->names[i].index = (int64_t)i;
	}
	qsort(subtasks->names, subtasks->count, sizeof *subtasks->names, compare_names);
	return 0;
}

/* A test that is in several subtasks is listed in each, and the judge runs it once. */
static int take(struct subtasks *subtasks, struct codename *name, struct error *err)
{
	json_object *test = cms_add_test(subtasks->cms, name->index, err);
	name->is_taken = true;
	if (test)
		json_add_text(test, "group", subtasks->group);
	return test ? 0 : -1;
}

static int take_counted(struct subtasks *subtasks, int64_t count, struct error *err)
{
	if (count < 0 || (size_t)count > subtasks->count - subtasks->next)
		return fail_invalid(err, "there are not %" PRId64 " tests left", count);
	for (; count; count--)
		if (take(subtasks, &subtasks->names[subtasks->next++], err) < 0)
			return -1;
	return 0;
}

static int take_listed(struct subtasks *subtasks, json_object *list, struct error *err)
{
	for (size_t i = 0; i < json_count(list); i++) {
		const char *text = json_object_get_string(json_object_array_get_idx(list, i));
		struct codename *name = text ? bsearch(text, subtasks->names, subtasks->count,
						       sizeof *name, compare_names)
					     : NULL;
		if (!name)
			return fail_invalid(err, "there is no test '%.20s'", text ? text : "");
		if (take(subtasks, name, err) < 0)
			return -1;
	}
	return 0;
}

static int take_matches(struct subtasks *subtasks, const pcre2_code *code,
			pcre2_match_context *context, pcre2_match_data *data, struct error *err)
{
	pcre2_set_match_limit(context, MAX_MATCH_STEPS);
	for (struct codename *name = subtasks->names; name < subtasks->names + subtasks->count;
	     name++) {
		int found = pcre2_match(code, (PCRE2_SPTR)name->text, PCRE2_ZERO_TERMINATED, 0,
					PCRE2_ANCHORED, data, context);
		if (found < PCRE2_ERROR_NOMATCH || ++subtasks->matches > MAX_MATCHES)
			return fail_as(err, ERROR_TOO_MANY, "the patterns are too costly to match");
		if (found >= 0 && take(subtasks, name, err) < 0)
			return -1;
	}
	return 0;
}

static int take_matching(struct subtasks *subtasks, const char *pattern, struct error *err)
{
	int fault;
	PCRE2_SIZE offset;
	pcre2_code *code = strlen(pattern) > MAX_PATTERN_BYTES
				   ? NULL
				   : pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED,
						   PCRE2_NEVER_UTF, &fault, &offset, NULL);
	if (!code)
		return fail_invalid(err, "'%.80s' is not a regular expression", pattern);
	pcre2_match_context *context = pcre2_match_context_create(NULL);
	pcre2_match_data *data = pcre2_match_data_create(1, NULL);
	int status = context && data ? take_matches(subtasks, code, context, data, err)
				     : fail_memory(err);
	pcre2_match_data_free(data);
	pcre2_match_context_free(context);
	pcre2_code_free(code);
	return status;
}

static int take_tests(struct subtasks *subtasks, json_object *which, struct error *err)
{
	switch (json_object_get_type(which)) {
	case json_type_int:
		return take_counted(subtasks, json_object_get_int64(which), err);
	case json_type_string:
		return take_matching(subtasks, json_object_get_string(which), err);
	case json_type_array:
		return take_listed(subtasks, which, err);
	default:
		return fail_invalid(err, "its tests must be a count, a pattern or a list of names");
	}
}

/* A subtask is [points, tests], or a mapping with the same two. */
static json_object *part_of(json_object *subtask, size_t index, const char *key)
{
	return json_count(subtask) ? json_object_array_get_idx(subtask, index)
				   : json_at(subtask, key);
}

static int add_subtask(struct subtasks *subtasks, json_object *subtask, const char *aggregation,
		       struct error *err)
{
	struct draft *draft = subtasks->cms->draft;
	json_object *tests = draft_list(draft->description, "tests");
	auto_json json_object *group = json_object_new_object();
	json_add(group, "points", json_object_get(part_of(subtask, 0, "max_score")));
	double points = -1;
	size_t before = json_count(tests);
	if (yaml_get_number(group, "points", 0, MAX_POINTS, &points, err) < 0 ||
	    take_tests(subtasks, part_of(subtask, 1, "testcases"), err) < 0)
		return -1;
	if (points < 0 || (json_count(tests) == before && points > 0))
		return fail_invalid(err, "it has no %s", points < 0 ? "points" : "tests");
	if (json_count(tests) == before)
		return 0;
	json_object_object_del(group, "points");
	json_add_text(group, "name", subtasks->group);
	json_add(group, "score", json_object_new_double(points));
	json_add_text(group, "aggregation", aggregation);
	json_add(draft_list(draft->description, "groups"), NULL, json_object_get(group));
	return 0;
}

static int add_tests_left(struct subtasks *subtasks, struct error *err)
{
	for (size_t i = 0; i < subtasks->count; i++) {
		if (subtasks->names[i].is_taken)
			continue;
		json_object *test = cms_add_test(subtasks->cms, subtasks->names[i].index, err);
		if (!test)
			return -1;
		json_add_int(test, "score", 0);
		draft_warn(subtasks->cms->draft, "some tests are in no subtask, and earn nothing");
	}
	return 0;
}

static int add_subtasks(struct cms *cms, json_object *list, const char *aggregation,
			struct error *err)
{
	struct subtasks subtasks = { .cms = cms };
	if (!json_count(list) || json_count(list) > MAX_SUBTASKS)
		return fail_invalid(err, "there must be a list of 1 to %d subtasks", MAX_SUBTASKS);
	if (list_names(&subtasks, err) < 0)
		return -1;
	for (size_t i = 0; i < json_count(list); i++) {
		if (!(subtasks.group = arena_printf(cms->draft->arena, "subtask %zu", i)))
			return fail_memory(err);
		if (add_subtask(&subtasks, json_object_array_get_idx(list, i), aggregation, err) <
		    0)
			return fail_context(err, "%s", subtasks.group);
	}
	return add_tests_left(&subtasks, err);
}

/* The problem is worth `times` the points that `key` holds. */
static int add_equal_tests(struct cms *cms, const char *key, int64_t times, struct error *err)
{
	double points = 100;
	if (yaml_get_number(cms->task, key, 0, MAX_POINTS, &points, err) < 0)
		return fail_context(err, "task.yaml");
	json_add(draft_object(cms->draft->description, "scoring"), "score",
		 json_object_new_double(points * (double)times));
	for (int64_t i = 0; i < cms->test_count; i++)
		if (!cms_add_test(cms, i, err))
			return -1;
	return 0;
}

static int read_score_type(struct cms *cms, const char *type, json_object *parameters,
			   struct error *err)
{
	if (strcmp(type, "Sum") == 0)
		return add_equal_tests(cms, "score_type_parameters", cms->test_count, err);
	if (!name_is_among(type, NAMES("GroupMin", "GroupMul")))
		return fail_as(err, ERROR_UNSUPPORTED,
			       "task.yaml: the score_type %.80s is not supported; there are Sum, "
			       "GroupMin and GroupMul",
			       type);
	return add_subtasks(cms, parameters, strcmp(type, "GroupMin") == 0 ? "min" : "product",
			    err);
}

int cms_read_scoring(struct cms *cms, struct error *err)
{
	const char *type = NULL;
	json_object *parameters = json_at(cms->task, "score_type_parameters");
	if (yaml_get_integer(cms->task, "n_input", 1, CMS_MAX_TESTS, &cms->test_count, err) < 0 ||
	    yaml_get_text(cms->task, "score_type", &type, err) < 0)
		return fail_context(err, "task.yaml");
	if (type && parameters && cms->test_count)
		return read_score_type(cms, type, parameters, err);
	if (type || parameters)
		draft_warn(cms->draft, "task.yaml: as in CMS, score_type has no effect without "
				       "both score_type_parameters and n_input");
	int64_t listed = (int64_t)json_count(cms->recipes);
	if (cms->recipes && cms->test_count && cms->test_count != listed)
		return fail_invalid(err,
				    "n_input is %" PRId64 ", and gen/GEN has %" PRId64 " tests",
				    cms->test_count, listed);
	if (!cms->test_count && !(cms->test_count = listed))
		return fail_invalid(err,
				    "task.yaml: n_input is required, unless gen/GEN lists tests");
	return json_count(cms->subtasks) ? add_subtasks(cms, cms->subtasks, "min", err)
					 : add_equal_tests(cms, "total_value", 1, err);
}
