/* How each family of checkers is called, and how it gives its word.
 * docs/reference/contests/problem-file.md has the table. Trust: what a checker wrote may quote the
 * program under test. */
#pragma once

#include "engine/stage/program.h"
#include "engine/stage/result.h"

enum convention {
	CONVENTION_PLAIN,
	CONVENTION_TESTLIB,
	CONVENTION_KATTIS,
	CONVENTION_CMS,
	CONVENTION_QDUOJ,
	CONVENTION_DMOJ,
	CONVENTION_COCI,
	CONVENTION_HUSTOJ,
	CONVENTION_PEG,
	CONVENTION_HYDRO,
	CONVENTION_COUNT,
};
extern const char *const convention_names[CONVENTION_COUNT];

enum points_unit {
	POINTS_ABSOLUTE,
	POINTS_PERCENT,
	POINTS_FRACTION,
	POINTS_FRACTION_OR_PERCENT,
	POINTS_UNIT_COUNT,
};
extern const char *const points_unit_names[POINTS_UNIT_COUNT];

enum score_file {
	SCORE_FILE_OPTIONAL,
	SCORE_FILE_REQUIRED,
	SCORE_FILE_IGNORED,
	SCORE_FILE_COUNT,
};

#define MAX_PROCESSES 4

/* A checker or an interactor. */
struct checker {
	struct program program;
	enum convention convention;
	struct strings paths; /* the convention's own if `items` is NULL */
	struct strings args;
	enum points_unit points;
	enum score_file score_file;
	int processes; /* of a manager */
	bool fifos, accepts_partial;
	bool skips_last_pass, unbuffered; /* an interactor's */
	bool accepts_answer; /* it would accept the answer's own bytes, and need not see those */
};

/* What a checker that exited left behind. A file that is not there has NULL data. */
struct checker_end {
	int code;
	struct bytes output, errors, score, multiplier;
	bool has_next_pass;
};

struct checker_word {
	enum verdict verdict; /* VERDICT_OK with any credit, else a wrong answer or its own error */
	bool has_points; /* then `credit` is a score, and otherwise a fraction of the test's */
	double credit;
	bool accepts_partial; /* credit below the test's score still counts as accepted */
	const char *fault; /* completes "the checker"; NULL if its exit code is the error */
};

/* With {input}, {output}, {answer} and {feedback} for the paths. */
struct strings convention_paths(const struct checker *checker);
struct checker_word convention_read(const struct checker *checker, const struct checker_end *end);

/* Returns the first token of `text`, which is left with the rest. */
struct bytes take_token(struct bytes *text);
/* A decimal number within MAX_SCORE, and nothing else. */
[[nodiscard]] bool read_score(struct bytes text, double *score);
