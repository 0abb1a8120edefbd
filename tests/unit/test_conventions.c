/* What a checker's exit code and words come to, and what a test earns by them. */
#include "tests/unit/check.h"

#include "engine/judge/scoring/credit.h"

#define WRONG VERDICT_WRONG_ANSWER
#define BROKEN VERDICT_CHECKER_ERROR

/* On a test of 10 points. */
struct example { /* NOLINT(*.Padding): its rows read in this order */
	int code;
	const char *text;
	enum verdict verdict;
	double score;
};

static struct test_result judge_in(const struct judging *judging, struct checker checker,
				   struct checker_end end, struct test test)
{
	struct credit credit = { 0 };
	struct checker_word word = convention_read(&checker, &end);
	if (word.verdict == VERDICT_OK)
		word = credit_add(&credit, judging, &test, word);
	struct test_result result = { .run.verdict = word.verdict };
	credit_apply(&credit, &test, &result);
	return result;
}

static struct test_result judge(struct checker checker, struct checker_end end, struct test test)
{
	return judge_in(&(struct judging){ .group_count = 1 }, checker, end, test);
}

static void check(struct checker checker, const struct example *examples, size_t count)
{
	for (const struct example *each = examples; each < examples + count; each++) {
		struct bytes text = each->text ? text_bytes(each->text) : (struct bytes){ 0 };
		struct checker_end end = { each->code, text, text, .score = text };
		struct test_result result = judge(checker, end, (struct test){ .score = 10 });
		if (result.run.verdict != each->verdict || result.score != each->score)
			print_error("code %d with '%s'\n", each->code,
				    each->text ? each->text : "");
		assert_string_equal(verdict_names[result.run.verdict],
				    verdict_names[each->verdict]);
		assert_true(result.score == each->score);
	}
}

#define CHECK(checker, ...)                                          \
	do {                                                         \
		static const struct example all[] = { __VA_ARGS__ }; \
		check(checker, all, COUNT_OF(all));                  \
	} while (0)
#define OF(...) ((struct checker){ .convention = __VA_ARGS__ })

TEST(a_plain_checker_gives_no_partial_credit)
{
	CHECK(OF(CONVENTION_PLAIN), { 0, "", VERDICT_OK, 10 }, { 1, "", WRONG, 0 },
	      { 2, "", WRONG, 0 }, { 4, "", BROKEN, 0 }, { 7, "points 5", BROKEN, 0 });
}

TEST(testlib_gives_points_that_are_no_share)
{
	CHECK(OF(CONVENTION_TESTLIB), { 0, "ok 3 numbers", VERDICT_OK, 10 },
	      { 3, "FAIL x", BROKEN, 0 }, { 4, "", WRONG, 0 }, { 8, "", WRONG, 0 },
	      { 7, "points 2.5 text", VERDICT_PARTIAL, 2.5 },
	      { 7, "a note\npoints 10\n", VERDICT_OK, 10 }, { 7, "points 12", VERDICT_OK, 12 },
	      { 7, "points 0", WRONG, 0 }, { 7, "points -1", BROKEN, 0 },
	      { 7, "points nan", BROKEN, 0 }, { 7, "", BROKEN, 0 });
	CHECK(OF(CONVENTION_TESTLIB, .points = POINTS_PERCENT),
	      { 7, "points 25", VERDICT_PARTIAL, 2.5 }, { 7, "points 100", VERDICT_OK, 10 },
	      { 7, "points 101", BROKEN, 0 });
	CHECK(OF(CONVENTION_TESTLIB, .points = POINTS_FRACTION),
	      { 7, "points 0.5", VERDICT_PARTIAL, 5 }, { 7, "points 2", BROKEN, 0 });
	CHECK(OF(CONVENTION_TESTLIB, .points = POINTS_FRACTION_OR_PERCENT),
	      { 7, "points 1", VERDICT_OK, 10 }, { 7, "points 50", VERDICT_PARTIAL, 5 });
}

TEST(a_percentage_goes_before_the_code_that_it_shares)
{
	CHECK(OF(CONVENTION_TESTLIB), { 0, "partially correct (0) none", WRONG, 0 },
	      { 50, "partially correct (0)", WRONG, 0 },
	      { 50, "partially correct (50) half", VERDICT_PARTIAL, 5 },
	      { 100, "partially correct (100)", VERDICT_OK, 10 },
	      { 1, "wrong answer found:\npartially correct (1)", WRONG, 0 },
	      { 1, "partially correct (100)", WRONG, 0 });
}

TEST(kattis_takes_only_42_and_43)
{
	CHECK(OF(CONVENTION_KATTIS), { 42, NULL, VERDICT_OK, 10 }, { 43, NULL, WRONG, 0 },
	      { 0, NULL, BROKEN, 0 }, { 1, NULL, BROKEN, 0 },
	      { 42, " 4.5\n", VERDICT_PARTIAL, 4.5 }, { 42, "0", VERDICT_PARTIAL, 0 },
	      { 42, "", BROKEN, 0 }, { 42, "1 2", BROKEN, 0 }, { 43, "0", BROKEN, 0 });
	CHECK(OF(CONVENTION_KATTIS, .score_file = SCORE_FILE_REQUIRED), { 42, NULL, BROKEN, 0 },
	      { 43, NULL, WRONG, 0 });
	CHECK(OF(CONVENTION_KATTIS, .score_file = SCORE_FILE_IGNORED), { 42, "1", VERDICT_OK, 10 },
	      { 43, "1", WRONG, 0 });
}

TEST(a_multiplier_is_a_share_that_counts_as_accepted)
{
	struct test test = { .score = 10 };
	struct checker_end end = { 42, .multiplier = BYTES("0.25\n") };
	struct test_result result = judge(OF(CONVENTION_KATTIS), end, test);
	assert_true(result.run.verdict == VERDICT_PARTIAL && result.accepted &&
		    result.score == 2.5);
	end.score = BYTES("1");
	assert_int_equal(judge(OF(CONVENTION_KATTIS), end, test).run.verdict, BROKEN);
	end = (struct checker_end){ 42, .multiplier = BYTES("1.5") };
	assert_int_equal(judge(OF(CONVENTION_KATTIS), end, test).run.verdict, BROKEN);
	end = (struct checker_end){ 43, .has_next_pass = true };
	assert_int_equal(judge(OF(CONVENTION_KATTIS), end, test).run.verdict, BROKEN);
	assert_false(judge(OF(CONVENTION_CMS), (struct checker_end){ .output = BYTES("0.5") }, test)
			     .accepted);
}

TEST(cms_rejects_with_the_code_0)
{
	CHECK(OF(CONVENTION_CMS), { 0, "1.0\n", VERDICT_OK, 10 }, { 0, "0\n1\n", WRONG, 0 },
	      { 0, " 0.5\r\n", VERDICT_PARTIAL, 5 }, { 0, "-1", BROKEN, 0 },
	      { 0, "1.5", BROKEN, 0 }, { 0, "", BROKEN, 0 }, { 1, "1", BROKEN, 0 });
}

TEST(the_smaller_families)
{
	CHECK(OF(CONVENTION_QDUOJ), { 0, "", VERDICT_OK, 10 }, { 1, "", WRONG, 0 },
	      { 2, "", BROKEN, 0 });
	CHECK(OF(CONVENTION_HUSTOJ), { 0, "", VERDICT_OK, 10 }, { 9, "", WRONG, 0 });
	CHECK(OF(CONVENTION_COCI), { 7, "x\npartial 1/4\n", VERDICT_PARTIAL, 2.5 },
	      { 7, "partial 1/0", BROKEN, 0 }, { 2, "", WRONG, 0 });
	CHECK(OF(CONVENTION_PEG), { 1, "x\n3\n4\n", VERDICT_PARTIAL, 7.5 },
	      { 1, "0\n4\n", WRONG, 0 }, { 0, "3\nx\n4\n", VERDICT_OK, 10 },
	      { 5, "1\n1\n", BROKEN, 0 });
}

TEST(a_capped_test_earns_no_more_than_its_score)
{
	struct checker_end end = { 7, .errors = BYTES("points 3.3333333334") };
	struct test test = { .score = 10.0 / 3, .capped = true };
	struct test_result result = judge(OF(CONVENTION_TESTLIB), end, test);
	assert_true(result.run.verdict == VERDICT_OK && result.score == test.score);
	test.score = 3;
	assert_int_equal(judge(OF(CONVENTION_TESTLIB), end, test).run.verdict, BROKEN);
	test.score = 0;
	result = judge(OF(CONVENTION_TESTLIB), end, test);
	assert_true(result.run.verdict == VERDICT_OK && result.score == 0);
}

TEST(without_groups_points_never_pass)
{
	struct judging ungrouped = { 0 };
	struct checker_end some = { 7, .errors = BYTES("points 2.5") };
	struct checker_end none = { 7, .errors = BYTES("points 0") };
	struct test test = { 0 };
	assert_int_equal(judge_in(&ungrouped, OF(CONVENTION_TESTLIB), some, test).run.verdict,
			 BROKEN);
	assert_int_equal(judge_in(&ungrouped, OF(CONVENTION_TESTLIB), none, test).run.verdict,
			 WRONG);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_plain_checker_gives_no_partial_credit),
		cmocka_unit_test(testlib_gives_points_that_are_no_share),
		cmocka_unit_test(a_percentage_goes_before_the_code_that_it_shares),
		cmocka_unit_test(kattis_takes_only_42_and_43),
		cmocka_unit_test(a_multiplier_is_a_share_that_counts_as_accepted),
		cmocka_unit_test(cms_rejects_with_the_code_0),
		cmocka_unit_test(the_smaller_families),
		cmocka_unit_test(a_capped_test_earns_no_more_than_its_score),
		cmocka_unit_test(without_groups_points_never_pass),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
