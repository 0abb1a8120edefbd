/* Compares a program's output, as it arrives, with the expected text: in linear time and constant
 * memory, however the output is cut into pieces. */
#pragma once

#include "engine/judge/decimal.h"
#include "engine/stage/range.h"

enum compare_mode {
	COMPARE_LINES, /* ignores CR, blanks at line ends, and empty lines at the end */
	COMPARE_TOKENS,
	COMPARE_EXACT,
	/* The rest are for stored problems, as docs/reference/contests/problem-file.md describes
	 * them. */
	COMPARE_TRIMMED,
	COMPARE_SPACED_TOKENS,
	COMPARE_LINE_TOKENS,
	COMPARE_FILLED_LINE_TOKENS,
	COMPARE_ALL_MODES,
};
#define COMPARE_MODE_COUNT COMPARE_TRIMMED /* those of a request */
extern const char *const compare_mode_names[COMPARE_ALL_MODES];

static inline bool compare_mode_has_tokens(enum compare_mode mode)
{
	return mode == COMPARE_TOKENS || mode >= COMPARE_SPACED_TOKENS;
}

struct compare_rules {
	enum compare_mode mode;
	bool ignore_case; /* of ASCII letters */
	/* Absolute or relative. If the expected token is an integer it is only absolute, and only
	 * for a number with a point or an exponent. */
	bool has_tolerance;
	double tolerance;
	/* A package's own rule: on doubles, and for integers too. */
	bool has_absolute, has_relative;
	double absolute, relative;
};

struct comparer {
	struct compare_rules rules;
	struct file_range file; /* where the expected text is, unless `window` is all of it */
	struct bytes window;
	size_t window_start, size;
	char *room; /* for the window */
	int errnum; /* of a failed read; then the result means nothing */
	size_t at; /* how much of the expected text is accounted for */
	size_t line_ends; /* in the output, since its last token */
	bool failed;
	/* The blanks or the token in hand are not the expected ones, which may yet be forgiven. */
	bool differs;
	bool in_token;
	size_t token_start; /* in the expected text */
	struct decimal number;
};

/* It borrows `expected`. */
struct comparer comparer_start(const struct compare_rules *rules, struct bytes expected);
#define COMPARE_WINDOW_BYTES (64 << 10)
/* It reads `expected` piece by piece into `room`, and borrows both. */
struct comparer comparer_start_range(const struct compare_rules *rules, struct file_range expected,
				     char room[static COMPARE_WINDOW_BYTES]);
void comparer_feed(struct comparer *comparer, struct bytes output);
/* Whether all that was fed matches. */
bool comparer_finish(struct comparer *comparer);
