/* Adds up the tests' outcomes, one at a time in the order in which they run, and says which tests
 * the rules skip. It never sees how they overlapped, so that cannot change a result. */
#pragma once

#include "engine/job_result.h"
#include "engine/judge/scoring/groups.h"

/* Of a test, or of a group as its parent sees it. */
struct outcome {
	enum verdict verdict;
	double score;
	bool accepted;
};

struct tally {
	const struct judging *judging;
	const struct group *groups; /* the job's, or else only a root */
	size_t group_count;
	struct group_tally *open;
	struct group_result *results; /* the caller may take them */
	bool ended; /* all further tests are skipped */
	bool awaits_grader; /* then nothing may be added before tally_grade */
	size_t graded; /* the group for which it does */
	char fault[GROUP_FAULT_SIZE]; /* the first error in scoring a group, or "" */
};

static inline bool verdict_rejects(enum verdict verdict)
{
	return verdict > VERDICT_OK && verdict != VERDICT_PARTIAL;
}

/* Call tally_close even if this fails. */
[[nodiscard]] int tally_open(struct tally *tally, const struct judging *judging, struct error *err);
/* Once this holds for a test, it always will. */
bool tally_skips(const struct tally *tally, size_t test);
/* Every test is added, a skipped one too. */
void tally_add(struct tally *tally, size_t test, struct outcome outcome);
/* What the awaited grader reads. It lasts until tally_close. */
struct bytes tally_grader_input(const struct tally *tally);
/* Takes what it printed. With NULL data, it failed. */
void tally_grade(struct tally *tally, struct bytes output);
void tally_close(struct tally *tally);
