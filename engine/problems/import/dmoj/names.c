/* Tests that init.yml does not list, by the names in its archive: 2.1.in is in batch 2. */
#include <stdlib.h>

#include "engine/problems/import/dmoj/dmoj.h"
#include "engine/problems/import/pattern.h"

#define NUMBERS ".*?(?:(?:^|\\W)(?<batch>\\d+)[^\\d\\s]+)?(?<case>\\d+)[^\\d\\s]*$"

static const struct side {
	const char *key, *setting, *pattern;
} sides[] = {
	{ "in", "input_format", "(?=in|.*\\.in)" NUMBERS },
	{ "out", "output_format", "(?=out|.*\\.out)" NUMBERS },
};

struct named {
	const char *name, *key;
	const char *batch, *test; /* a test in no batch has its own label for both */
	bool is_batched;
};

static bool is_number(const char *label)
{
	return *label && !label[strspn(label, "0123456789")];
}

/* Words come before numbers. */
static int compare_labels(const char *a, const char *b)
{
	if (!is_number(a) || !is_number(b))
		return is_number(a) || is_number(b) ? is_number(a) - is_number(b) : strcmp(a, b);
	a += strspn(a, "0");
	b += strspn(b, "0");
	return strlen(a) == strlen(b) ? strcmp(a, b) : strlen(a) < strlen(b) ? -1 : 1;
}

static int compare_named(const void *a, const void *b)
{
	const struct named *one = a, *other = b;
	int order = compare_labels(one->batch, other->batch);
	order = order ? order : compare_labels(one->test, other->test);
	return order ? order : strcmp(one->name, other->name);
}

static int match_side(struct dmoj *dmoj, const struct side *side, json_object *settings,
		      struct buffer *list, struct error *err)
{
	struct package_files files = package_under(dmoj->draft->package, dmoj->archive);
	auto_name_pattern struct name_pattern pattern = { 0 };
	const char *text = side->pattern;
	if (yaml_get_text(settings, side->setting, &text, err) < 0 ||
	    name_pattern_compile(&pattern, text, true, files.count, err) < 0)
		return -1;
	for (size_t i = 0; i < files.count; i++) {
		struct named named = { .name = files.items[i]->path + strlen(dmoj->archive),
				       .key = side->key };
		int matches = name_pattern_match(&pattern, named.name, err);
		if (matches < 0)
			return -1;
		if (!matches)
			continue;
		if (!(named.test = name_pattern_group(&pattern, "case", dmoj->draft->arena)))
			return fail_invalid(err, "%s finds no case in %s", side->setting,
					    named.name);
		named.batch = name_pattern_group(&pattern, "batch", dmoj->draft->arena);
		named.is_batched = named.batch;
		named.batch = named.batch ? named.batch : named.test;
		buffer_append(list, &named, sizeof named);
	}
	return list->failed ? fail_memory(err) : 0;
}

/* Makes one item of `test_cases` from the files that share a batch's label. */
static int fill_item(struct dmoj *dmoj, const struct named *first, const struct named *end,
		     json_object *item, struct error *err)
{
	bool is_batched = false;
	for (const struct named *each = first; each < end; each++)
		is_batched = is_batched || each->is_batched;
	json_object *test = item;
	for (const struct named *each = first; each < end; each++) {
		if (is_batched && (each == first || compare_labels(each[-1].test, each->test)))
			test = draft_append(item, "batched");
		if (json_at(test, each->key))
			return fail_invalid(err, "%s and %s name the same test",
					    json_text_at(test, each->key, ""), each->name);
		json_add_text(test, each->key, each->name);
		bool is_last = each + 1 == end || compare_labels(each[1].test, each->test);
		if (is_last && (!json_at(test, "in") || !json_at(test, "out")) &&
		    !json_at(dmoj->root.fields, "interactive") &&
		    !json_at(dmoj->root.fields, "custom_judge"))
			draft_warn(dmoj->draft, "%s is half of a test, whose other half is empty",
				   each->name);
	}
	return 0;
}

static int group_files(struct dmoj *dmoj, struct buffer *list, json_object *points,
		       json_object *cases, struct error *err)
{
	struct named *first = (struct named *)list->data;
	size_t count = list->size / sizeof *first;
	if (!count)
		return fail_invalid(err, "the archive holds no tests, such as 1.in with 1.out");
	qsort(first, count, sizeof *first, compare_named);
	for (struct named *end = first + count, *next = first; first < end; first = next) {
		while (next < end && !compare_labels(next->batch, first->batch))
			next++;
		size_t place = json_count(cases);
		json_object *item = json_add(cases, NULL, json_object_new_object());
		if (json_count(points) && place >= json_count(points))
			return fail_invalid(err, "case_points has too few items");
		if (json_count(points))
			json_add(item, "points",
				 json_object_get(json_object_array_get_idx(points, place)));
		if (fill_item(dmoj, first, next, item, err) < 0)
			return -1;
	}
	if (json_count(points) > json_count(cases))
		draft_warn(dmoj->draft,
			   "init.yml: case_points has more items than there are tests");
	return 0;
}

int dmoj_find_cases(struct dmoj *dmoj, json_object *cases, struct error *err)
{
	json_object *settings = json_at(dmoj->root.fields, "test_cases");
	json_object *points = json_at(settings, "case_points");
	auto_buffer struct buffer list = { 0 };
	if (!dmoj->archive)
		return fail_invalid(err, "it needs a list of test_cases, or an archive");
	draft_warn_of_keys(dmoj->draft, settings, "init.yml: test_cases",
			   NAMES("input_format", "output_format", "case_points"));
	if (draft_check_type(settings, json_type_object, "test_cases", err) < 0 ||
	    draft_check_type(points, json_type_array, "case_points", err) < 0 ||
	    match_side(dmoj, &sides[0], settings, &list, err) < 0 ||
	    match_side(dmoj, &sides[1], settings, &list, err) < 0)
		return -1;
	return group_files(dmoj, &list, points, cases, err);
}
