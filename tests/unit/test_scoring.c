/* Groups and scores, from a draft description and the tests' verdicts, through the scoreboard. */
#include "tests/unit/quoted_json.h"

#include "engine/judge/scoreboard.h"
#include "engine/problems/description/description.h"

#define MOST_TESTS 16

/* A letter for each verdict. `p` is half of the score, and `k` the same, but accepted. */
static const char letters[VERDICT_COUNT + 1] = "-+r???ot?wpj?";

struct contest {
	struct description description;
	struct scoreboard board;
	struct test_result results[MOST_TESTS];
	const char *verdicts; /* that the tests get, if they run */
	const char *grade; /* what a grader prints */
	struct buffer report;
};

/* `groups` has a letter for each test: the name of its group, or a space for the root. */
static void describe(struct description *description, const char *fields, const char *groups)
{
	auto_buffer struct buffer text = { 0 };
	buffer_printf(&text, "{'format':1,%s,'tests':[", fields);
	for (const char *group = groups; *group; group++) {
		buffer_printf(&text, "%s{'name':'t','input':{'text':''}",
			      group == groups ? "" : ",");
		buffer_printf(&text, *group == ' ' ? "}" : ",'group':'%c'}", *group);
	}
	buffer_append_text(&text, "]}");
	auto_json json_object *json = parse_quoted(text.data);
	struct error err = { 0 };
	if (description_read_draft(description, json, &err) < 0)
		assert_string_equal(err.text, "");
}

static void finish(struct contest *contest, size_t index)
{
	const struct test *test = &contest->description.judging.tests[index];
	char letter = contest->verdicts[index];
	struct test_result result = { STAGE_SKIPPED, .accepted = strchr("+k", letter) };
	result.score = letter == '+'	      ? test->score
		       : strchr("pk", letter) ? test->score / 2
					      : test->reject_score;
	if (scoreboard_time_left(&contest->board, index))
		result.run.verdict =
			(enum verdict)(strchr(letters, letter == 'k' ? 'p' : letter) - letters);
	scoreboard_enter(&contest->board, index, &result);
}

static void grade(struct contest *contest)
{
	for (struct bytes input; scoreboard_take_grading(&contest->board, &input);) {
		buffer_printf(&contest->report, "<%s>", input.data);
		scoreboard_enter_grade(&contest->board, text_bytes(contest->grade));
	}
}

/* Up to `width` tests overlap, and they end in any order. */
static void play(struct contest *contest, size_t width, uint64_t *seed)
{
	size_t running[MOST_TESTS], count = 0;
	for (;;) {
		while (count < width && scoreboard_take(&contest->board, &running[count]))
			count++;
		if (!count)
			break;
		size_t ending = chance(seed, count);
		finish(contest, running[ending]);
		running[ending] = running[--count];
		grade(contest);
	}
	scoreboard_skip_rest(&contest->board);
	grade(contest);
}

/* The tests' verdicts, then for each group its verdict, its package's verdict and its scores. */
static void report(struct contest *contest, size_t width, uint64_t *seed)
{
	static const struct job_observer nobody;
	struct judging *judging = &contest->description.judging;
	struct error err;
	judging->total_ms = JUDGING_ENDLESS_MS;
	buffer_truncate(&contest->report, 0);
	for (size_t i = 0; i < MOST_TESTS; i++)
		contest->results[i] = (struct test_result){ .run = STAGE_SKIPPED };
	assert_int_equal(
		scoreboard_open(&contest->board, judging, &nobody, contest->results, 1, &err), 0);
	play(contest, width, seed);
	assert_null(contest->board.cut_off);
	for (size_t i = 0; i < judging->count; i++)
		buffer_append(&contest->report, &letters[contest->results[i].run.verdict], 1);
	for (size_t i = 0; i < judging->group_count; i++) {
		const struct group_result *group = &contest->board.tally.results[i];
		buffer_printf(&contest->report, " %s%c%c%g/%g", judging->groups[i].name,
			      letters[group->verdict], letters[group->package_verdict],
			      group->score, judging->groups[i].max_score);
	}
	scoreboard_close(&contest->board);
}

/* `wanted` may be NULL, for whatever comes of one test at a time. */
static void check_contest(struct contest contest, const char *wanted)
{
	uint64_t seed = 1;
	report(&contest, 1, &seed);
	auto_free char *alone = strdup(contest.report.data);
	assert_string_equal(alone, wanted ? wanted : alone);
	for (size_t round = 0; round < 20; round++) {
		report(&contest, 2 + round % 6, &seed);
		assert_string_equal(contest.report.data, alone);
	}
	buffer_free(&contest.report);
	description_free(&contest.description);
}

static void check(const char *fields, const char *groups, const char *verdicts, const char *wanted)
{
	struct contest contest = { .verdicts = verdicts };
	describe(&contest.description, fields, groups);
	check_contest(contest, wanted);
}

TEST(without_scores_it_is_all_or_nothing)
{
	check("'title':''", "   ", "+++", "+++ ++100/100");
	check("'title':''", "   ", "+tw", "+tw tt0/100");
}

TEST(each_aggregation)
{
	static const char *const rows[][2] = {
		{ "sum", "+p+ pp75/90" },     { "avg", "+p+ pp75/90" },
		{ "min", "+p+ pp45/90" },     { "max", "+p+ pp90/90" },
		{ "product", "+p+ pp45/90" }, { "pass_fail", "+p+ pp0/90" },
	};
	for (size_t i = 0; i < COUNT_OF(rows); i++) {
		char fields[80];
		snprintf(fields, sizeof fields, "'scoring':{'score':90,'aggregation':'%s'}",
			 rows[i][0]);
		check(fields, "   ", "+p+", rows[i][1]);
	}
	check("'scoring':{'score':90,'aggregation':'pass_fail'}", "  ", "+k", "+p p+90/90");
}

TEST(shares_add_up_to_the_whole)
{
	struct contest contest = { .verdicts = "+++++++" };
	describe(&contest.description, "'scoring':{'score':0.3,'range':[0.3,0.3]}", "       ");
	check_contest(contest, "+++++++ ++0.3/0.3");
	check("'scoring':{'score':100},'groups':[{'name':'a','score':40},{'name':'b'},{'name':'c'}"
	      "]",
	      "abbc", "++w+", "++w+ ww85/100 a++40/40 bww15/30 c++30/30");
}

#define SUBTASKS                                                                       \
	"'groups':[{'name':'a','score':20,'aggregation':'min','stop_on_reject':true}," \
	"{'name':'b','score':30,'depends_on':['a']},{'name':'c','score':50,'depends_on':['b']}]"

TEST(a_failed_dependency_skips_all_that_follows_from_it)
{
	check(SUBTASKS, "aaabbc", "+w++++", "+w---- ww0/100 aww0/20 b--0/30 c--0/50");
	check(SUBTASKS, "aaabbc", "+++w++", "+++w+- ww35/100 a++20/20 bww15/30 c--0/50");
	check(SUBTASKS, "aaabbc", "p+++++", "p++--- pp10/100 app10/20 b--0/30 c--0/50");
	check(SUBTASKS, "aaabbc", "k+++++", "p+++++ p+90/100 ap+10/20 b++30/30 c++50/50");
}

TEST(a_dependency_runs_first_wherever_it_is_listed)
{
	check(SUBTASKS, "cbaba", "w+++t", "--+-t tt0/100 att0/20 b--0/30 c--0/50");
}

#define LEGACY                                                                            \
	"'scoring':{'stop_on_reject':true},'groups':[{'name':'x','ignored':true},"        \
	"{'name':'s','accept_if_any_accepted':true,'verdict':'worst_error'},"             \
	"{'name':'a','parent':'s','score':40,'aggregation':'min','stop_on_reject':true}," \
	"{'name':'b','parent':'s','score':60,'aggregation':'min','stop_on_reject':true}]"

TEST(a_partial_score_may_be_accepted_by_its_package)
{
	check(LEGACY, "xaabb", "w++t+", "w++t- w+40/100 xww0/0 st+40/100 a++40/40 btt0/60");
	check(LEGACY, "xaabb", "+w+r+", "+w-r- wr0/100 x++0/0 swr0/100 aww0/40 brr0/60");
}

TEST(a_rejected_group_stops_its_parent)
{
	check("'scoring':{'stop_on_reject':true,'aggregation':'avg'},"
	      "'groups':[{'name':'a','score':8},{'name':'b','score':8}]",
	      "aab", "w++", "w+- ww4/8 aww4/8 b--0/8");
	check("'groups':[{'name':'a','score':0,'ends_judging':true},{'name':'b','score':8}]", "aab",
	      "w++", "w+- ww0/8 aww0/0 b--0/8");
}

TEST(a_skipped_test_is_no_pass)
{
	struct contest contest = { .verdicts = "+w+" };
	describe(&contest.description,
		 "'groups':[{'name':'a','score':5,'aggregation':'min'},{'name':'b','score':1}]",
		 "aba");
	contest.description.judging.stop_on_failure = true;
	check_contest(contest, "+w- ww0/6 a--0/5 bww0/1");
}

TEST(running_all_tests_changes_no_score)
{
	struct contest contest = { .verdicts = "+w+t++" };
	describe(&contest.description, SUBTASKS, "aaabbc");
	contest.description.judging.runs_all = true;
	check_contest(contest, "+w+t++ ww0/100 aww0/20 b--0/30 c--0/50");
}

TEST(the_other_rules_of_a_group)
{
	check("'scoring':{'score':8,'verdict':'always_accept'},'reject_score':-1", "  ", "+w",
	      "+w w+3/8");
	check("'scoring':{'score':8,'zero_if_rejected':true}", "  ", "+w", "+w ww0/8");
	check("'scoring':{'score':8,'range':[null,7]}", "  ", "++", "++ jj0/8");
	check("'scoring':{'unbounded':true},'groups':[{'name':'e'}]", " ", "+", "+ ++0/inf e--0/0");
}

static void check_grader(const char *grade, const char *wanted)
{
	struct contest contest = { .verdicts = "+t++", .grade = grade };
	describe(&contest.description,
		 "'programs':[{'name':'g','files':[{'name':'g.py','text':''}]}],"
		 "'scoring':{'stop_on_reject':true},"
		 "'groups':[{'name':'a','score':5,'grader':'g'},{'name':'b','score':4}]",
		 "aabb");
	check_contest(contest, wanted);
}

TEST(a_grader_decides_its_group_and_so_what_follows)
{
	check_grader("AC 3\n", "<AC 2.5\nTLE 0\n>+t++ t+7/9 at+3/5 b++4/4");
	check_grader("WA 0", "<AC 2.5\nTLE 0\n>+t-- tw0/9 atw0/5 b--0/4");
	check_grader("AC", "<AC 2.5\nTLE 0\n>+t-- tj0/9 ajj0/5 b--0/4");
}

static void invent_group(struct buffer *fields, size_t index, uint64_t *seed)
{
	static const char *const flags[] = { "stop_on_reject", "stop_on_reject", "ignored",
					     "ends_judging", "accept_if_any_accepted" };
	buffer_printf(fields, "%s{'name':'%c','score':%zu,'aggregation':'%s','%s':true",
		      index ? "," : "", (int)('a' + index), chance(seed, 9),
		      aggregation_names[chance(seed, AGGREGATION_COUNT)],
		      flags[chance(seed, COUNT_OF(flags))]);
	/* Those at the top are the first two, which nothing can make depend on itself. */
	if (index == 1 && chance(seed, 2))
		buffer_append_text(fields, ",'depends_on':['a']");
	if (index > 1)
		buffer_printf(fields, ",'parent':'%c'", (int)('a' + chance(seed, index)));
	buffer_append_text(fields, "}");
}

TEST(overlapping_tests_never_change_a_result)
{
	uint64_t seed = 7;
	for (int round = 0; round < 500; round++) {
		auto_buffer struct buffer fields = { 0 };
		char groups[MOST_TESTS] = "", verdicts[MOST_TESTS] = "";
		buffer_printf(&fields, "'scoring':{'stop_on_reject':%s},'groups':[",
			      chance(&seed, 2) ? "true" : "false");
		for (size_t i = 0; i < 5; i++)
			invent_group(&fields, i, &seed);
		buffer_append_text(&fields, "]");
		for (size_t i = 0; i < MOST_TESTS - 1; i++) {
			groups[i] = " abcde"[chance(&seed, 6)];
			verdicts[i] = "++++++++wtpk"[chance(&seed, 12)];
		}
		struct contest contest = { .verdicts = verdicts };
		describe(&contest.description, fields.data, groups);
		contest.description.judging.stop_on_failure = !chance(&seed, 5);
		check_contest(contest, NULL);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(without_scores_it_is_all_or_nothing),
		cmocka_unit_test(each_aggregation),
		cmocka_unit_test(shares_add_up_to_the_whole),
		cmocka_unit_test(a_failed_dependency_skips_all_that_follows_from_it),
		cmocka_unit_test(a_dependency_runs_first_wherever_it_is_listed),
		cmocka_unit_test(a_partial_score_may_be_accepted_by_its_package),
		cmocka_unit_test(a_rejected_group_stops_its_parent),
		cmocka_unit_test(a_skipped_test_is_no_pass),
		cmocka_unit_test(running_all_tests_changes_no_score),
		cmocka_unit_test(the_other_rules_of_a_group),
		cmocka_unit_test(a_grader_decides_its_group_and_so_what_follows),
		cmocka_unit_test(overlapping_tests_never_change_a_result),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
