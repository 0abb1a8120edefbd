/* Compares a program's output, as it arrives, with the expected text: in linear time and constant
 * memory, however the output is cut into pieces. */
#pragma once

#include "engine/judge/decimal.h"
#include "lib/buffer.h"

enum compare_mode {
	COMPARE_LINES, /* ignores CR, blanks at line ends, and empty lines at the end */
	COMPARE_TOKENS,
	COMPARE_EXACT,
	COMPARE_MODE_COUNT,
};
extern const char *const compare_mode_names[COMPARE_MODE_COUNT];

struct compare_rules {
	enum compare_mode mode;
	bool ignore_case; /* of ASCII letters */
	/* Absolute or relative. If the expected token is an integer it is only absolute, and only
	 * for a number with a point or an exponent. */
	bool has_tolerance;
	double tolerance;
};

struct comparer {
	struct compare_rules rules;
	struct bytes expected;
	size_t at; /* how much of it is accounted for */
	bool failed;
	/* The blanks or the token in hand are not the expected ones, which may yet be forgiven. */
	bool differs;
	bool in_token;
	size_t token_start; /* in `expected` */
	struct decimal number;
};

/* It borrows `expected`. */
struct comparer comparer_start(const struct compare_rules *rules, struct bytes expected);
void comparer_feed(struct comparer *comparer, struct bytes output);
/* Whether all that was fed matches. */
bool comparer_finish(struct comparer *comparer);
