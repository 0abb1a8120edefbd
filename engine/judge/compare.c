#include "engine/judge/compare.h"

#include <errno.h>
#include <math.h>

#include "lib/units.h"

#define END (-1)
#define SAME_BLOCK 256
/* Neither the tolerance nor the numbers are exact in binary; a difference right on it passes. */
#define TOLERANCE_SLACK 1e-9L
#define ROUNDING 1e-18L

const char *const compare_mode_names[COMPARE_ALL_MODES] = {
	"lines", "tokens", "exact", "trimmed", "spaced_tokens", "line_tokens", "filled_line_tokens"
};

static bool is_space(int letter)
{
	return letter == ' ' || (letter >= '\t' && letter <= '\r');
}

static int fold(const struct comparer *comparer, int letter)
{
	return comparer->rules.ignore_case && letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a'
									     : letter;
}

static int move_window(struct comparer *comparer, size_t at)
{
	if (at >= comparer->size || comparer->errnum)
		return END;
	size_t size = (size_t)least((int64_t)(comparer->size - at), COMPARE_WINDOW_BYTES);
	comparer->window_start = at;
	comparer->window.size = 0;
	if (read_all_at(comparer->file.file, comparer->room, size,
			comparer->file.offset + (int64_t)at) < 0) {
		comparer->errnum = errno;
		return END;
	}
	comparer->window = (struct bytes){ comparer->room, size };
	return (unsigned char)*comparer->room;
}

static inline int expected_at(struct comparer *comparer, size_t at)
{
	size_t place = at - comparer->window_start; /* before the window, it wraps around */
	return place < comparer->window.size ? (unsigned char)comparer->window.data[place]
					     : move_window(comparer, at);
}

static inline int peek(struct comparer *comparer)
{
	return expected_at(comparer, comparer->at);
}

/* Steps past `letter` if it is what is expected next. */
static bool take(struct comparer *comparer, int letter)
{
	bool same = fold(comparer, peek(comparer)) == fold(comparer, letter);
	comparer->at += same;
	return same;
}

static bool ends_line(const struct comparer *comparer, int letter)
{
	return letter == '\n' ||
	       (letter == '\r' && comparer->rules.mode == COMPARE_FILLED_LINE_TOKENS);
}

/* Returns how many of them ended a line. */
static size_t skip_spaces(struct comparer *comparer)
{
	size_t line_ends = 0;
	for (; is_space(peek(comparer)); comparer->at++)
		line_ends += ends_line(comparer, peek(comparer));
	return line_ends;
}

static bool feed_trimmed(struct comparer *comparer, int letter)
{
	comparer->differs = comparer->differs || !take(comparer, letter);
	return is_space(letter) || !comparer->differs;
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
	return feed_trimmed(comparer, letter);
}

static bool has_any_tolerance(const struct compare_rules *rules)
{
	return rules->has_tolerance || rules->has_absolute || rules->has_relative;
}

static bool are_near(const struct compare_rules *rules, double found, double wanted)
{
	double error = fabs(found - wanted);
	return isfinite(found) && isfinite(wanted) &&
	       ((rules->has_absolute && error <= rules->absolute) ||
		(rules->has_relative && error <= rules->relative * fabs(wanted)));
}

static bool is_within_tolerance(struct comparer *comparer)
{
	struct decimal expected = { 0 };
	for (size_t i = comparer->token_start; i < comparer->at; i++)
		decimal_feed(&expected, (char)expected_at(comparer, i));
	long double wanted, found;
	if (!decimal_value(&expected, &wanted) || !decimal_value(&comparer->number, &found))
		return false;
	if (comparer->rules.has_absolute || comparer->rules.has_relative)
		return are_near(&comparer->rules, (double)found, (double)wanted);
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
	       (has_any_tolerance(&comparer->rules) && is_within_tolerance(comparer));
}

/* Whether the white space before a token is as the mode wants it. */
static bool start_token(struct comparer *comparer)
{
	size_t before = comparer->at, found = comparer->line_ends, wanted = skip_spaces(comparer);
	comparer->in_token = true;
	comparer->differs = false;
	comparer->line_ends = 0;
	comparer->token_start = comparer->at;
	comparer->number = (struct decimal){ 0 };
	switch (comparer->rules.mode) {
	case COMPARE_SPACED_TOKENS:
		return comparer->at == before;
	case COMPARE_LINE_TOKENS:
		return found == wanted;
	case COMPARE_FILLED_LINE_TOKENS:
		return !before || !found == !wanted;
	default:
		return true;
	}
}

static bool feed_tokens(struct comparer *comparer, int letter)
{
	if (is_space(letter)) {
		comparer->line_ends += ends_line(comparer, letter);
		return (!comparer->in_token || end_token(comparer)) &&
		       (comparer->rules.mode != COMPARE_SPACED_TOKENS || take(comparer, letter));
	}
	if (!comparer->in_token && !start_token(comparer))
		return false;
	comparer->differs = comparer->differs || !take(comparer, letter);
	if (has_any_tolerance(&comparer->rules))
		decimal_feed(&comparer->number, (char)letter);
	return true;
}

struct comparer comparer_start(const struct compare_rules *rules, struct bytes expected)
{
	return (struct comparer){ .rules = *rules, .window = expected, .size = expected.size };
}

struct comparer comparer_start_range(const struct compare_rules *rules, struct file_range expected,
				     char room[static COMPARE_WINDOW_BYTES])
{
	return (struct comparer){
		.rules = *rules, .file = expected, .size = (size_t)expected.size, .room = room
	};
}

static bool feed(struct comparer *comparer, int letter)
{
	switch (comparer->rules.mode) {
	case COMPARE_LINES:
		return feed_lines(comparer, letter);
	case COMPARE_EXACT:
		return take(comparer, letter);
	case COMPARE_TRIMMED:
		return feed_trimmed(comparer, letter);
	default:
		return feed_tokens(comparer, letter);
	}
}

/* Most output is the expected text itself. After a token that both have in full, a run of such
 * text changes nothing but the place, if it ends as it starts: at the end of a token. Returns the
 * size of the longest one. */
static size_t skip_same_text(struct comparer *comparer, struct bytes output)
{
	if (comparer->differs || peek(comparer) != (unsigned char)*output.data)
		return 0;
	size_t place = comparer->at - comparer->window_start, same = 0;
	const char *expected = comparer->window.data + place;
	size_t most = (size_t)least((int64_t)output.size, (int64_t)(comparer->window.size - place));
	while (same + SAME_BLOCK <= most &&
	       !memcmp(output.data + same, expected + same, SAME_BLOCK))
		same += SAME_BLOCK;
	while (same &&
	       !(is_space(output.data[same - 1]) && same > 1 && !is_space(output.data[same - 2])))
		same--;
	same -= same > 0;
	comparer->at += same;
	return same;
}

void comparer_feed(struct comparer *comparer, struct bytes output)
{
	size_t next_try = 0;
	for (size_t i = 0; i < output.size && !comparer->failed; i++) {
		if (i >= next_try && i && is_space(output.data[i]) &&
		    !is_space(output.data[i - 1])) {
			i += skip_same_text(comparer,
					    (struct bytes){ output.data + i, output.size - i });
			next_try = i + SAME_BLOCK;
		}
		comparer->failed = !feed(comparer, (unsigned char)output.data[i]);
	}
}

bool comparer_finish(struct comparer *comparer)
{
	enum compare_mode mode = comparer->rules.mode;
	if (comparer->failed || (comparer->in_token && !end_token(comparer)))
		return false;
	if (mode != COMPARE_EXACT && mode != COMPARE_SPACED_TOKENS)
		skip_spaces(comparer);
	return peek(comparer) == END && !comparer->errnum;
}
