#include "fcgi/native/groups.h"

#include <math.h>

#include "engine/judge/scoring/groups.h"

struct group_request {
	struct group group;
	struct strings depends_on;
	size_t test_count;
};

struct groups_request {
	struct group_request *items;
	size_t count;
};

static void take_defaults([[maybe_unused]] struct reader *reader,
			  [[maybe_unused]] const struct place *place, void *target)
{
	((struct group_request *)target)->group.aggregation = AGGREGATE_MIN;
}

static void check_score(struct reader *reader, const struct place *place, void *target)
{
	double score = ((struct group_request *)target)->group.max_score;
	if (!(score >= 0 && score <= MAX_SCORE / MAX_GROUPS))
		fault_rule(reader, place, NULL, "must be from 0 to 1e12");
}

#define IN(member) AT(struct group_request, member)
static const struct field group_fields[] = {
	{ .then = take_defaults },
	{ "name", FIELD_TEXT, REQUIRED | NOT_EMPTY, IN(group.name) },
	{ "score", FIELD_NUMBER, REQUIRED, IN(group.max_score), .then = check_score },
	{ "scoring", FIELD_CHOICE, IN(group.aggregation),
	  CHOICES(aggregation_names, AGGREGATE_MIN + 1) },
	{ "depends_on", FIELD_LIST, IN(depends_on), .most = SETTING(max_tests),
	  ITEMS(const char *, .type = FIELD_TEXT, .flags = REQUIRED, WHOLE_ITEM) },
	{ "stop_on_failure", FIELD_FLAG, IN(group.stop_on_reject) },
	FIELDS_END,
};

static const struct field groups_fields[] = {
	{ "groups", FIELD_LIST, WHOLE_ITEM, .most = SETTING(max_tests),
	  ITEMS(struct group_request, .type = FIELD_OBJECT, .flags = REQUIRED,
		.members = group_fields) },
	FIELDS_END,
};

/* Returns the index among the job's groups, which start with the root; or that of the root. */
static size_t find_group(struct reader *reader, json_object *indexes, const struct place *name)
{
	json_object *index =
		json_object_is_type(name->value, json_type_string)
			? json_object_object_get(indexes, json_object_get_string(name->value))
			: NULL;
	if (!index)
		fault_rule(reader, name, NULL, "must be the name of one of the groups");
	return (size_t)json_object_get_int64(index);
}

static void index_names(struct reader *reader, const struct place *list,
			struct groups_request asked, json_object *indexes)
{
	for (size_t i = 0; i < asked.count; i++) {
		struct place item = place_item(list, i), name = place_field(&item, "name");
		if (json_object_object_get(indexes, asked.items[i].group.name))
			fault_rule(reader, &name, NULL, "is that of an earlier group");
		json_add_int(indexes, asked.items[i].group.name, (int64_t)i + 1);
	}
}

static void place_tests(struct reader *reader, const struct place *body,
			struct groups_request asked, json_object *indexes, struct judging *judging)
{
	struct place list = place_field(body, "tests");
	for (size_t i = 0; i < judging->count && !reader->faults; i++) {
		struct place item = place_item(&list, i), name = place_field(&item, "group");
		struct test *test = (struct test *)&judging->tests[i];
		test->group = find_group(reader, indexes, &name);
		test->score = NAN;
		test->capped = true;
		if (test->group != ROOT_GROUP)
			asked.items[test->group - 1].test_count++;
	}
}

static struct group finish_group(struct reader *reader, const struct place *item,
				 const struct group_request *asked, json_object *indexes)
{
	struct group group = asked->group;
	struct place list = place_field(item, "depends_on");
	size_t *items = reader_allocate(reader, asked->depends_on.count, sizeof *items);
	group.depends_on.items = items;
	for (size_t i = 0; items && i < asked->depends_on.count; i++) {
		struct place name = place_item(&list, i);
		items[group.depends_on.count++] = find_group(reader, indexes, &name);
	}
	if (!asked->test_count)
		fault_rule(reader, item, NULL, "must be the group of at least one test");
	return group;
}

void read_groups(struct reader *reader, const struct place *body, struct judging *judging)
{
	struct place list = place_field(body, "groups");
	struct groups_request asked = { 0 };
	reader_read(reader, body, groups_fields, &asked);
	if (asked.count >= MAX_GROUPS)
		fault_rule(reader, &list, NULL, "must have fewer than 1000 items");
	struct group *groups = reader_allocate(reader, asked.count + 1, sizeof *groups);
	if (!list.value || reader->faults)
		return;
	auto_json json_object *indexes = json_object_new_object();
	index_names(reader, &list, asked, indexes);
	place_tests(reader, body, asked, indexes, judging);
	groups[ROOT_GROUP] = (struct group){ .name = "", .max_score = NAN };
	for (size_t i = 0; i < asked.count && !reader->faults; i++) {
		struct place item = place_item(&list, i);
		groups[i + 1] = finish_group(reader, &item, &asked.items[i], indexes);
	}
	judging->groups = groups;
	judging->group_count = asked.count + 1;
	struct error err;
	if (!reader->faults &&
	    (groups_share_scores(groups, judging->group_count, (struct test *)judging->tests,
				 judging->count, &err) < 0 ||
	     groups_order_tests(judging, NULL, &err) < 0))
		fault_sentence(reader, &list, &err);
}
