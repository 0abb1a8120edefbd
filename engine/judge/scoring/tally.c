#include "engine/judge/scoring/tally.h"

#include <math.h>

#include "engine/judge/scoring/convention.h"
#include "lib/scope.h"

/* Kattis rounds a score to six places before it looks at the range. */
#define RANGE_SLACK 5e-7

struct group_tally {
	/* Of all the tests beneath it. */
	size_t tests_left, first_failed;
	bool any_ran, any_skipped, any_not_accepted;
	/* Of the children that count. */
	size_t children;
	bool stopped, has_accepted, has_not_accepted, has_skipped, has_partial;
	enum verdict error; /* VERDICT_SKIPPED while there is none */
	double total;
	struct buffer grader_input;
};

/* The words of Kattis's graders, from the worst. The first of two for one word is what it means. */
static const struct {
	enum verdict verdict;
	const char *word;
} ranks[] = {
	{ VERDICT_CHECKER_ERROR, "JE" },
	{ VERDICT_INTERNAL_ERROR, "JE" },
	{ VERDICT_RUNTIME_ERROR, "RTE" },
	{ VERDICT_SIGNAL, "RTE" },
	{ VERDICT_MEMORY_LIMIT, "MLE" },
	{ VERDICT_TIME_LIMIT, "TLE" },
	{ VERDICT_WALL_TIME_LIMIT, "TLE" },
	{ VERDICT_OUTPUT_LIMIT, "OLE" },
	{ VERDICT_WRONG_ANSWER, "WA" },
	{ VERDICT_SKIPPED, "WA" },
	{ VERDICT_OK, "AC" },
	{ VERDICT_PARTIAL, "AC" },
};

static size_t rank_of(enum verdict verdict)
{
	size_t rank = 0;
	while (rank < COUNT_OF(ranks) - 1 && ranks[rank].verdict != verdict)
		rank++;
	return rank;
}

int tally_open(struct tally *tally, const struct judging *judging, struct error *err)
{
	static const struct group only_root = { .name = "" };
	size_t count = judging->group_count ? judging->group_count : 1;
	*tally = (struct tally){ .judging = judging,
				 .groups = judging->group_count ? judging->groups : &only_root,
				 .group_count = count,
				 .open = calloc(count, sizeof *tally->open),
				 .results = calloc(count, sizeof *tally->results) };
	if (!tally->open || !tally->results)
		return fail_memory(err);
	for (size_t i = 0; i < judging->count; i++)
		tally->open[judging->tests[i].group].tests_left++;
	for (size_t i = count - 1; i != ROOT_GROUP; i--)
		tally->open[tally->groups[i].parent].tests_left += tally->open[i].tests_left;
	return 0;
}

bool tally_skips(const struct tally *tally, size_t test)
{
	for (size_t at = tally->judging->tests[test].group;; at = tally->groups[at].parent) {
		const struct group *group = &tally->groups[at];
		for (size_t i = 0; i < group->depends_on.count; i++)
			if (tally->open[group->depends_on.items[i]].any_not_accepted)
				return true;
		if (tally->open[at].stopped || at == ROOT_GROUP)
			return tally->open[at].stopped || tally->ended;
	}
}

static double aggregate(const struct group *group, const struct group_tally *open,
			struct outcome child, double full_score)
{
	if (group->aggregation == AGGREGATE_PRODUCT)
		return (open->children ? open->total : 1) *
		       (full_score > 0 ? child.score / full_score : child.accepted);
	if (!open->children)
		return child.score;
	if (group->aggregation == AGGREGATE_MIN)
		return fmin(open->total, child.score);
	return group->aggregation == AGGREGATE_MAX ? fmax(open->total, child.score)
						   : open->total + child.score;
}

static void add_child(struct tally *tally, size_t index, struct outcome child, double full_score)
{
	const struct group *group = &tally->groups[index];
	struct group_tally *open = &tally->open[index];
	if (open->stopped)
		return;
	open->total = aggregate(group, open, child, full_score);
	open->children++;
	open->has_accepted |= child.accepted;
	open->has_not_accepted |= !child.accepted;
	open->has_skipped |= child.verdict == VERDICT_SKIPPED;
	open->has_partial |= child.verdict == VERDICT_PARTIAL && !child.accepted;
	/* The format does not promise a grader any word for too much memory. */
	enum verdict told =
		child.verdict == VERDICT_MEMORY_LIMIT ? VERDICT_RUNTIME_ERROR : child.verdict;
	if (group->grader)
		buffer_printf(&open->grader_input, "%s %.12g\n", ranks[rank_of(told)].word,
			      child.score);
	if (!verdict_rejects(child.verdict))
		return;
	open->stopped = group->stop_on_reject;
	if (!open->error || (group->verdict_rule == RULE_WORST_ERROR &&
			     rank_of(child.verdict) < rank_of(open->error)))
		open->error = child.verdict;
}

static enum verdict verdict_of(const struct group *group, const struct group_tally *open)
{
	if (group->verdict_rule == RULE_ALWAYS_ACCEPT ||
	    (group->accept_if_any_accepted && open->has_accepted))
		return VERDICT_OK;
	if (open->error)
		return open->error;
	return open->has_partial   ? VERDICT_PARTIAL
	       : open->has_skipped ? VERDICT_SKIPPED
				   : VERDICT_OK;
}

static double score_of(const struct group *group, const struct group_tally *open)
{
	double full_score = isinf(group->max_score) ? 0 : group->max_score;
	if (!open->children)
		return 0;
	if (group->aggregation == AGGREGATE_PASS_FAIL)
		return open->has_not_accepted ? 0 : full_score;
	if (group->aggregation == AGGREGATE_PRODUCT)
		return open->total * full_score;
	return group->aggregation == AGGREGATE_AVERAGE ? open->total / (double)open->children
						       : open->total;
}

static struct outcome blame(struct tally *tally, size_t index, const char *fault)
{
	if (!*tally->fault && index == ROOT_GROUP)
		snprintf(tally->fault, sizeof tally->fault, "the problem's %s", fault);
	else if (!*tally->fault)
		snprintf(tally->fault, sizeof tally->fault, "in the group '%.80s', the %s",
			 tally->groups[index].name, fault);
	tally->results[index].verdict = VERDICT_CHECKER_ERROR;
	return (struct outcome){ .verdict = VERDICT_CHECKER_ERROR };
}

static void close_group(struct tally *tally, size_t index, struct outcome outcome)
{
	const struct group *group = &tally->groups[index];
	struct group_result *result = &tally->results[index];
	bool rejected = verdict_rejects(outcome.verdict);
	outcome.score = rejected && group->zero_if_rejected ? 0 : score_rounded(outcome.score);
	if (group->has_range && outcome.verdict == VERDICT_OK) {
		double given = outcome.score;
		outcome.score = fmin(fmax(given, group->least_score), group->most_score);
		if (fabs(given - outcome.score) > RANGE_SLACK)
			outcome = blame(tally, index, "score is outside its range");
	}
	outcome.accepted = outcome.verdict == VERDICT_OK;
	result->package_verdict = outcome.verdict;
	result->score = outcome.score;
	if (!result->verdict && !tally->open[index].any_skipped)
		result->verdict = rejected ? outcome.verdict : VERDICT_OK;
	tally->ended |= group->ends_judging && verdict_rejects(outcome.verdict);
	if (index != ROOT_GROUP && !group->ignored)
		add_child(tally, group->parent, outcome, group->max_score);
}

/* Closes the group and those above it, as far as they have no tests left. */
static void close_finished(struct tally *tally, size_t index)
{
	for (; !tally->open[index].tests_left; index = tally->groups[index].parent) {
		const struct group *group = &tally->groups[index];
		const struct group_tally *open = &tally->open[index];
		tally->graded = index;
		tally->awaits_grader = group->grader && open->any_ran;
		if (tally->awaits_grader)
			return;
		struct outcome outcome = { .verdict = verdict_of(group, open),
					   .score = score_of(group, open) };
		close_group(tally, index, open->any_ran ? outcome : (struct outcome){ 0 });
		if (index == ROOT_GROUP)
			return;
	}
}

static void count_test(struct tally *tally, size_t index, size_t test, struct outcome outcome)
{
	struct group_tally *open = &tally->open[index];
	struct group_result *result = &tally->results[index];
	open->tests_left--;
	open->any_ran |= outcome.verdict != VERDICT_SKIPPED;
	open->any_skipped |= outcome.verdict == VERDICT_SKIPPED;
	open->any_not_accepted |= !outcome.accepted;
	if (outcome.verdict > VERDICT_OK && (!result->verdict || test < open->first_failed)) {
		result->verdict = outcome.verdict;
		open->first_failed = test;
	}
}

void tally_add(struct tally *tally, size_t index, struct outcome outcome)
{
	const struct test *test = &tally->judging->tests[index];
	for (size_t group = test->group;; group = tally->groups[group].parent) {
		count_test(tally, group, index, outcome);
		if (group == ROOT_GROUP)
			break;
	}
	tally->ended |= (tally->judging->stop_on_failure && outcome.verdict > VERDICT_OK) ||
			(test->ends_judging && verdict_rejects(outcome.verdict));
	add_child(tally, test->group, outcome, test->score);
	close_finished(tally, test->group);
}

struct bytes tally_grader_input(const struct tally *tally)
{
	return buffer_bytes(&tally->open[tally->graded].grader_input);
}

static bool read_grade(struct bytes output, struct outcome *outcome)
{
	struct bytes word = take_token(&output);
	if (!read_score(take_token(&output), &outcome->score) || take_token(&output).size)
		return false;
	for (size_t i = 0; i < COUNT_OF(ranks); i++)
		if (word.size == strlen(ranks[i].word) &&
		    memcmp(word.data, ranks[i].word, word.size) == 0) {
			outcome->verdict = ranks[i].verdict;
			return true;
		}
	return false;
}

void tally_grade(struct tally *tally, struct bytes output)
{
	size_t index = tally->graded;
	struct outcome outcome = { 0 };
	if (!output.data || tally->open[index].grader_input.failed)
		outcome = blame(tally, index, "grader failed");
	else if (!read_grade(output, &outcome))
		outcome = blame(tally, index, "grader did not print a verdict and a score");
	const struct group *group = &tally->groups[index];
	if (group->aggregation == AGGREGATE_PASS_FAIL && isfinite(group->max_score))
		outcome.score = outcome.verdict == VERDICT_OK ? group->max_score : 0;
	tally->awaits_grader = false;
	close_group(tally, index, outcome);
	if (index != ROOT_GROUP)
		close_finished(tally, group->parent);
}

void tally_close(struct tally *tally)
{
	for (size_t i = 0; tally->open && i < tally->group_count; i++)
		buffer_free(&tally->open[i].grader_input);
	free(tally->open);
	free(tally->results);
}
