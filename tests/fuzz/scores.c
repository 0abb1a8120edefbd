/* What a checker or a grader says. The input is a byte each for the convention, its options and the
 * exit code, then stdout, stderr, score.txt and score_multiplier.txt, with ~ between them. */
#include <math.h>

#include "engine/judge/scoring/credit.h"
#include "engine/judge/scoring/tally.h"
#include "tests/fuzz/fuzz.h"

static void check_grader(struct bytes output)
{
	struct group root = { .name = "", .grader = &(struct program){ 0 } };
	struct judging judging = { &(struct test){ 0 }, 1, .groups = &root, .group_count = 1 };
	struct tally tally;
	struct error err;
	require(tally_open(&tally, &judging, &err) == 0);
	tally_add(&tally, 0, (struct outcome){ VERDICT_OK, 1, true });
	require(tally.awaits_grader);
	tally_grade(&tally, output);
	require(fabs(tally.results->score) <= MAX_SCORE && tally.results->package_verdict);
	require(!*tally.fault || tally.results->package_verdict == VERDICT_CHECKER_ERROR);
	tally_close(&tally);
}

static void check_credit(struct checker_word word, bool capped)
{
	struct test test = { .score = 10, .capped = capped };
	struct credit credit = { 0 };
	require(word.has_points ? fabs(word.credit) <= MAX_SCORE
				: word.credit >= 0 && word.credit <= 1);
	struct test_result result = {
		.run.verdict = credit_add(&credit, &(struct judging){ 0 }, &test, word).verdict
	};
	credit_apply(&credit, &test, &result);
	require(!capped || result.score <= test.score);
	require(result.run.verdict != VERDICT_OK || result.score > 9.99);
	require(!verdict_rejects(result.run.verdict) || (!result.score && !result.accepted));
}

void fuzz_scores(struct bytes input)
{
	struct checker checker = { .convention = take_byte(&input) % CONVENTION_COUNT };
	unsigned options = take_byte(&input);
	checker.points = options % POINTS_UNIT_COUNT;
	checker.score_file = options / POINTS_UNIT_COUNT % SCORE_FILE_COUNT;
	struct checker_end end = { .code = (int)take_byte(&input), .has_next_pass = options & 128 };
	end.output = take_until(&input, '~');
	end.errors = take_until(&input, '~');
	end.score = input.size ? take_until(&input, '~') : end.score;
	end.score.data = end.score.size ? end.score.data : NULL;
	end.multiplier = input.size ? input : end.multiplier;
	check_grader(end.output);
	struct checker_word word = convention_read(&checker, &end);
	if (word.verdict != VERDICT_OK) {
		require(word.verdict == VERDICT_WRONG_ANSWER ||
			word.verdict == VERDICT_CHECKER_ERROR);
		return;
	}
	fuzz_accepted++;
	require(checker.convention != CONVENTION_KATTIS || end.code == 42);
	check_credit(word, options & 64);
}
