#include "engine/judge/compare.h"

#include <math.h>

#define END (-1)
/* Neither the tolerance nor the numbers are exact in binary; a difference right on it passes. */
#define TOLERANCE_SLACK 1e-9L
#define ROUNDING 1e-18L

const char *const compare_mode_names[COMPARE_MODE_COUNT] = { "lines", "tokens", "exact" };

static bool is_space(int letter)
{
	return letter == ' ' || (letter >= '\t' && letter <= '\r');
}

static int fold(const struct comparer *comparer, int letter)
{
	return comparer->rules.ignore_case && letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a'
									     : letter;
}

static int peek(const struct comparer *comparer)
{
	return comparer->at < comparer->expected.size
		       ? (unsigned char)comparer->expected.data[comparer->at]
		       : END;
}

/* Steps past `letter` if it is what is expected next. */
static bool take(struct comparer *comparer, int letter)
{
	bool same = fold(comparer, peek(comparer)) == fold(comparer, letter);
	comparer->at += same;
	return same;
}

static void skip_spaces(struct comparer *comparer)
{
	while (is_space(peek(comparer)))
		comparer->at++;
}

static bool feed_lines(struct comparer *comparer, int letter)
{
	if (letter == '\r')
		return true;
	if (letter == '\n') {
		while (is_space(peek(comparer)) && peek(comparer) != '\n')
			comparer->at++;
		comparer->differs = false;
		return take(comparer, '\n') || peek(comparer) == END;
	}
	while (peek(comparer) == '\r')
		comparer->at++;
	comparer->differs = comparer->differs || !take(comparer, letter);
	return is_space(letter) || !comparer->differs;
}

static bool is_within_tolerance(const struct comparer *comparer)
{
	struct decimal expected = { 0 };
	for (size_t i = comparer->token_start; i < comparer->at; i++)
		decimal_feed(&expected, comparer->expected.data[i]);
	long double wanted, found;
	if (!decimal_value(&expected, &wanted) || !decimal_value(&comparer->number, &found))
		return false;
	/* An integer may be a count, which a relative error would let be off by one. */
	if (decimal_is_integer(&expected))
		return !decimal_is_integer(&comparer->number) &&
		       decimal_distance(&expected, &comparer->number) <=
			       comparer->rules.tolerance * (1 + TOLERANCE_SLACK);
	long double allowed = comparer->rules.tolerance * fmaxl(1, fabsl(wanted));
	return fabsl(found - wanted) <= allowed * (1 + TOLERANCE_SLACK) + fabsl(wanted) * ROUNDING;
}

static bool end_token(struct comparer *comparer)
{
	comparer->in_token = false;
	for (; peek(comparer) != END && !is_space(peek(comparer)); comparer->at++)
		comparer->differs = true;
	return !comparer->differs ||
	       (comparer->rules.has_tolerance && is_within_tolerance(comparer));
}

static bool feed_tokens(struct comparer *comparer, int letter)
{
	if (is_space(letter))
		return !comparer->in_token || end_token(comparer);
	if (!comparer->in_token) {
		skip_spaces(comparer);
		comparer->in_token = true;
		comparer->differs = false;
		comparer->token_start = comparer->at;
		comparer->number = (struct decimal){ 0 };
	}
	comparer->differs = comparer->differs || !take(comparer, letter);
	if (comparer->rules.has_tolerance)
		decimal_feed(&comparer->number, (char)letter);
	return true;
}

struct comparer comparer_start(const struct compare_rules *rules, struct bytes expected)
{
	return (struct comparer){ .rules = *rules, .expected = expected };
}

void comparer_feed(struct comparer *comparer, struct bytes output)
{
	enum compare_mode mode = comparer->rules.mode;
	for (size_t i = 0; i < output.size && !comparer->failed; i++) {
		int letter = (unsigned char)output.data[i];
		comparer->failed = !(mode == COMPARE_LINES    ? feed_lines(comparer, letter)
				     : mode == COMPARE_TOKENS ? feed_tokens(comparer, letter)
							      : take(comparer, letter));
	}
}

bool comparer_finish(struct comparer *comparer)
{
	if (comparer->failed || (comparer->in_token && !end_token(comparer)))
		return false;
	if (comparer->rules.mode != COMPARE_EXACT)
		skip_spaces(comparer);
	return peek(comparer) == END;
}
