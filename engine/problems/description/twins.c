#include "engine/problems/description/twins.h"

#include "lib/scope.h"

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static int order_lists(struct strings a, struct strings b)
{
	int order = ORDER(a.count, b.count);
	for (size_t i = 0; !order && a.items != b.items && i < a.count; i++)
		order = strcmp(a.items[i], b.items[i]);
	return order;
}

#define TRAIT_COUNT 13

/* Each fits a double exactly. A test with files of its own has no twin. */
static void list_traits(const struct test *test, double traits[static TRAIT_COUNT])
{
	struct compare_rules rules = test->compare ? *test->compare : (struct compare_rules){ 0 };
	const double all[TRAIT_COUNT] = {
		(double)test->input_range.offset,
		(double)test->input_range.size,
		test->expected_range.is_set,
		(double)test->expected_range.offset,
		(double)test->expected_range.size,
		(double)test->time_ms,
		(double)test->memory_kb,
		(double)(uintptr_t)test->files.items,
		rules.mode,
		rules.ignore_case,
		rules.has_tolerance ? rules.tolerance : -1,
		rules.has_absolute ? rules.absolute : -1,
		rules.has_relative ? rules.relative : -1,
	};
	memcpy(traits, all, sizeof all);
}

static int order_tests(const void *first, const void *second)
{
	const struct test *a = *(struct test *const *)first, *b = *(struct test *const *)second;
	double of_a[TRAIT_COUNT], of_b[TRAIT_COUNT];
	list_traits(a, of_a);
	list_traits(b, of_b);
	int order = 0;
	for (size_t i = 0; !order && i < TRAIT_COUNT; i++)
		order = ORDER(of_a[i], of_b[i]);
	order = order ? order : order_lists(a->args, b->args);
	return order ? order : order_lists(a->checker_args, b->checker_args);
}

int twins_find(struct test *tests, size_t count, struct error *err)
{
	auto_free struct test **sorted = calloc(count, sizeof(struct test *));
	if (!sorted)
		return fail_memory(err);
	for (size_t i = 0; i < count; i++)
		sorted[i] = &tests[i];
	qsort(sorted, count, sizeof(struct test *), order_tests);
	for (size_t i = 1; i < count; i++) {
		if (order_tests(&sorted[i - 1], &sorted[i]) != 0)
			continue;
		sorted[i - 1]->twins = sorted[i - 1]->twins ? sorted[i - 1]->twins : i;
		sorted[i]->twins = sorted[i - 1]->twins;
	}
	return 0;
}
