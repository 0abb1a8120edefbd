/* The streaming comparer, against a plain model that holds both texts whole. */
#include "tests/unit/check.h"

#include <math.h>
#include <regex.h>
#include <sys/mman.h>

#include "engine/judge/compare.h"
#include "lib/scope.h"

#define SPACES " \t\n\v\f\r"
#define ROUNDS 40000
#define TEXT_SIZE 512

static regex_t number_form, integer_form;
static unsigned short seed[3];

static size_t pick(size_t count)
{
	return (size_t)nrand48(seed) % count;
}

static void drop_last(char *text, const char *letters)
{
	for (size_t size = strlen(text); size && strchr(letters, text[size - 1]);)
		text[--size] = '\0';
}

static const char *tidy_lines(const char *text, char out[static TEXT_SIZE])
{
	*out = '\0';
	for (; *text; text++) {
		if (*text == '\n')
			drop_last(out, " \t\v\f");
		if (*text != '\r')
			strncat(out, text, 1);
	}
	drop_last(out, SPACES);
	return out;
}

static bool same_text(const struct compare_rules *rules, const char *a, const char *b)
{
	return (rules->ignore_case ? strcasecmp(a, b) : strcmp(a, b)) == 0;
}

static bool has_form(const regex_t *form, const char *token)
{
	return regexec(form, token, 0, NULL, 0) == 0;
}

/* Adds each digit of a number to its place, counted from the middle of `places`. */
static void add_digits(int places[static 2 * TEXT_SIZE], const char *number, int sign)
{
	const char *end = number + strcspn(number, "eE");
	long exponent = *end ? strtol(end + 1, NULL, 10) : 0;
	if (exponent > TEXT_SIZE / 2 || exponent < -TEXT_SIZE / 2)
		exponent = exponent < 0 ? -TEXT_SIZE / 2 : TEXT_SIZE / 2;
	sign *= *number == '-' ? -1 : 1;
	number += strspn(number, "+-");
	for (long place = TEXT_SIZE + exponent + (long)strcspn(number, ".eE"); number < end;
	     number++)
		if (*number != '.')
			places[--place] += sign * (*number - '0');
}

/* Long integers differ in digits that a long double does not hold. */
static long double distance_by_digits(const char *a, const char *b)
{
	int places[2 * TEXT_SIZE] = { 0 };
	add_digits(places, a, 1);
	add_digits(places, b, -1);
	long double sum = 0;
	for (size_t place = COUNT_OF(places); place--;)
		sum = 10 * sum + places[place];
	return fabsl(sum) * powl(10, -TEXT_SIZE);
}

static bool same_token(const struct compare_rules *rules, const char *found, const char *wanted)
{
	if (same_text(rules, found, wanted))
		return true;
	if (!has_form(&number_form, found) || !has_form(&number_form, wanted))
		return false;
	double error = fabs(strtod(found, NULL) - strtod(wanted, NULL));
	if (!rules->has_tolerance)
		return isfinite(error) && ((rules->has_absolute && error <= rules->absolute) ||
					   (rules->has_relative &&
					    error <= rules->relative * fabs(strtod(wanted, NULL))));
	if (has_form(&integer_form, wanted))
		return !has_form(&integer_form, found) &&
		       distance_by_digits(found, wanted) <= rules->tolerance;
	long double a = strtold(found, NULL), b = strtold(wanted, NULL);
	return isfinite(a) && isfinite(b) &&
	       (fabsl(a - b) <= rules->tolerance || fabsl(a - b) <= rules->tolerance * fabsl(b));
}

static bool same_tokens(const struct compare_rules *rules, char *a_rest, char *b_rest)
{
	for (;;) {
		const char *found = strtok_r(NULL, SPACES, &a_rest),
			   *wanted = strtok_r(NULL, SPACES, &b_rest);
		if (!found || !wanted)
			return !found && !wanted;
		if (!same_token(rules, found, wanted))
			return false;
	}
}

static const char *next_line(const struct compare_rules *rules, char **text)
{
	bool is_filled = rules->mode == COMPARE_FILLED_LINE_TOKENS;
	const char *line;
	while ((line = strsep(text, is_filled ? "\r\n" : "\n")) && is_filled &&
	       !line[strspn(line, SPACES)])
		continue;
	return line;
}

static bool same_lines(const struct compare_rules *rules, char *a, char *b)
{
	while (a || b) {
		char found[TEXT_SIZE] = "", wanted[TEXT_SIZE] = "";
		const char *line = next_line(rules, &a);
		strncat(found, line ? line : "", TEXT_SIZE - 1);
		line = next_line(rules, &b);
		strncat(wanted, line ? line : "", TEXT_SIZE - 1);
		if (!same_tokens(rules, found, wanted))
			return false;
	}
	return true;
}

static bool same_spaces(const char *a, const char *b)
{
	while (*a && *b) {
		size_t size = strspn(a, SPACES);
		if (size != strspn(b, SPACES) || strncmp(a, b, size) != 0)
			return false;
		a += size + strcspn(a + size, SPACES);
		b += size + strcspn(b + size, SPACES);
	}
	return !*a && !*b;
}

static bool model(const struct compare_rules *rules, const char *output, const char *expected)
{
	char a[TEXT_SIZE], b[TEXT_SIZE];
	if (rules->mode == COMPARE_LINES)
		return same_text(rules, tidy_lines(output, a), tidy_lines(expected, b));
	snprintf(a, sizeof a, "%s", output);
	snprintf(b, sizeof b, "%s", expected);
	drop_last(a, rules->mode == COMPARE_TRIMMED ? SPACES : "");
	drop_last(b, rules->mode == COMPARE_TRIMMED ? SPACES : "");
	if (!compare_mode_has_tokens(rules->mode))
		return same_text(rules, a, b);
	if (rules->mode >= COMPARE_LINE_TOKENS)
		return same_lines(rules, a, b);
	return (rules->mode == COMPARE_TOKENS || same_spaces(a, b)) && same_tokens(rules, a, b);
}

static bool matches(struct compare_rules rules, const char *output, const char *expected)
{
	struct comparer comparer =
		comparer_start(&rules, (struct bytes){ expected, strlen(expected) });
	for (size_t left = strlen(output), size; left; output += size, left -= size) {
		size = pick(left + 1);
		comparer_feed(&comparer, (struct bytes){ output, size });
	}
	return comparer_finish(&comparer);
}

/* Two texts from the same pieces, of which one has a few changed, added or left out. */
static void invent(struct buffer *output, struct buffer *expected)
{
	static const char *const pieces[] = {
		" ",
		" ",
		"\n",
		"\n",
		"\r\n",
		"\r",
		"\t",
		"\f",
		"a",
		"A",
		"\xff",
		"0",
		"1",
		"7",
		".",
		"0.",
		"1.5",
		"-",
		"+",
		"e",
		"E-2",
		"e3",
		"nan",
		"inf",
		"0x",
		"00",
		"3.00000000000000000000000",
		"123456789012345678901234",
	};
	for (size_t count = pick(9); count; count--) {
		const char *piece = pieces[pick(COUNT_OF(pieces))];
		if (pick(12))
			buffer_append_text(expected, piece);
		if (pick(12))
			buffer_append_text(output, piece);
		if (!pick(8))
			buffer_append_text(output, pieces[pick(COUNT_OF(pieces))]);
	}
}

static void check_against_model(struct compare_rules rules)
{
	int accepted = 0, forgiven = 0;
	for (int round = 0; round < ROUNDS; round++) {
		auto_buffer struct buffer a = { 0 }, b = { 0 };
		invent(&a, &b);
		const char *output = buffer_text(&a), *expected = buffer_text(&b);
		rules.ignore_case = pick(2);
		bool truth = model(&rules, output, expected);
		bool matched = matches(rules, output, expected);
		if (matched != truth)
			print_error("round %d: '%s' for '%s' should be %d\n", round, output,
				    expected, truth);
		assert_int_equal(matched, truth);
		accepted += truth;
		forgiven += truth && strcmp(output, expected) != 0;
	}
	assert_in_range(accepted, ROUNDS / 10, ROUNDS * 9 / 10);
	assert_true(forgiven > 0);
}

static void every_mode_agrees_with_the_model(void **state)
{
	(void)state;
	for (int mode = 0; mode < COMPARE_ALL_MODES; mode++)
		check_against_model((struct compare_rules){ .mode = mode });
}

static struct compare_rules within(double tolerance)
{
	return (struct compare_rules){ COMPARE_TOKENS, .has_tolerance = true,
				       .tolerance = tolerance };
}

/* No difference between two of the invented numbers falls right on these. */
static void tolerance_agrees_with_the_model(void **state)
{
	(void)state;
	check_against_model(within(1.3579e-6));
	check_against_model(within(0.3579));
}

TEST(a_packages_tolerance_agrees_with_the_model)
{
	for (int mode = COMPARE_SPACED_TOKENS; mode < COMPARE_ALL_MODES; mode++)
		check_against_model(
			(struct compare_rules){ .mode = mode,
						.has_absolute = mode != COMPARE_LINE_TOKENS,
						.has_relative = mode != COMPARE_SPACED_TOKENS,
						.absolute = 0.3579,
						.relative = 0.1357 });
}

TEST(a_packages_tolerance_covers_integers)
{
	struct compare_rules rules = { COMPARE_TOKENS, .has_relative = true, .relative = 1e-6 };
	assert_true(matches(rules, "1000000001 .5 5. +1e3 inf", "1000000000 0.5 5 1000 inf"));
	assert_false(matches(rules, "0.0000001", "0"));
	assert_false(matches(rules, "2e999", "1e999"));
	rules = (struct compare_rules){ COMPARE_TOKENS, .has_absolute = true, .absolute = 0.25 };
	assert_true(matches(rules, "0.75 0.0000001", "1 0"));
	assert_false(matches(rules, "1000000001", "1000000000"));
}

/* The difference falls anywhere around the end of the first window, in text that is long enough to
 * be passed over in blocks. */
TEST(an_answer_in_a_file_is_judged_like_one_in_memory)
{
	static char room[COMPARE_WINDOW_BYTES];
	auto_close int file = memfd_create("answer", 0);
	for (int round = 0; round < 700; round++) {
		auto_buffer struct buffer start = { 0 }, a = { 0 }, b = { 0 };
		struct compare_rules rules = { .mode = round % COMPARE_ALL_MODES,
					       .absolute = 0.3579 };
		rules.has_absolute = compare_mode_has_tokens(rules.mode) && pick(2);
		buffer_append_text(&a, "x ");
		buffer_append_text(&b, "x ");
		invent(&a, &b);
		bool truth = model(&rules, a.data, b.data);
		while (start.size < COMPARE_WINDOW_BYTES - 20)
			buffer_append_text(&start, pick(4) ? "12 " : "3.5 \n");
		assert_int_equal(pwrite(file, start.data, start.size, 5), start.size);
		assert_int_equal(pwrite(file, b.data, b.size, 5 + (off_t)start.size), b.size);
		struct file_range range = { true, file, 5, (int64_t)(start.size + b.size) };
		struct comparer comparer = comparer_start_range(&rules, range, room);
		buffer_append(&start, a.data, a.size);
		size_t first = pick(start.size);
		comparer_feed(&comparer, (struct bytes){ start.data, first });
		comparer_feed(&comparer, (struct bytes){ start.data + first, start.size - first });
		assert_int_equal(comparer_finish(&comparer), truth);
	}
}

TEST(an_answer_that_cannot_be_read_is_no_pass)
{
	static char room[COMPARE_WINDOW_BYTES];
	auto_close int file = memfd_create("answer", 0);
	struct comparer comparer = comparer_start_range(
		&(struct compare_rules){ 0 }, (struct file_range){ true, file, 0, 1 }, room);
	assert_false(comparer_finish(&comparer));
	assert_int_equal(comparer.errnum, EIO);
}

static void tolerance_at_its_edges(void **state)
{
	(void)state;
	assert_true(matches(within(0.01), "0.31", "0.3"));
	assert_false(matches(within(0.01), "0.310001", "0.3"));
	assert_true(matches(within(1e-6), "1000001", "1000000.0"));
	assert_false(matches(within(1e-6), "1000001", "1000000"));
	assert_true(matches(within(0), "0.5000", "5e-1"));
	assert_true(matches(within(1e-9), "-0.0", "0.0"));
	assert_true(matches(within(1e-9), "1e-99999999999999999999999", "0.0"));
	assert_false(matches(within(1e-9), "1e99999999999999999999999", "1e99999"));
	assert_false(matches(within(1e9), "nan", "0.3"));
	assert_false(matches(within(1e9), "0x1p-2", "0.25"));
}

static void an_integer_has_only_an_absolute_tolerance(void **state)
{
	(void)state;
	assert_true(matches(within(1e-6), "0.0000000 -0.0000001 1e3", "0 0 1000"));
	assert_true(matches(within(1e-12), "0.999999999999 -2.000000000001", "1 -2"));
	assert_true(matches(within(0), "5.000", "5"));
	assert_false(matches(within(1e-6), "0.0000011", "0"));
	assert_false(matches(within(1e-6), "-1.0", "1"));
	assert_false(matches(within(1e-6), "1000000001.0", "1000000000"));
	assert_false(matches(within(2), "6", "5"));
	assert_true(matches(within(1e-6), "99999999999999999999999.9999995",
			    "100000000000000000000000"));
	assert_false(
		matches(within(1e-6), "100000000000000000000001.0", "100000000000000000000000"));
	assert_false(matches(within(1e-6), "1000000000000000000000000000000000000000000001.0",
			     "1000000000000000000000000000000000000000000000"));
}

static void a_number_may_have_any_length(void **state)
{
	(void)state;
	auto_buffer struct buffer text = { 0 };
	buffer_printf(&text, "0.%0100000d25e100000", 0);
	assert_true(matches(within(1e-9), buffer_text(&text), "0.25"));
	assert_false(matches(within(1e-9), buffer_text(&text), "2.5"));
}

static void nul_is_a_byte_like_any_other(void **state)
{
	(void)state;
	for (int mode = 0; mode < COMPARE_ALL_MODES; mode++) {
		for (size_t size = 1; size <= 4; size++) {
			struct comparer comparer =
				comparer_start(&(struct compare_rules){ .mode = mode },
					       (struct bytes){ "a\0b", 3 });
			comparer_feed(&comparer, (struct bytes){ "a\0b", size });
			assert_int_equal(comparer_finish(&comparer), size == 3);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_mode_agrees_with_the_model),
		cmocka_unit_test(tolerance_agrees_with_the_model),
		cmocka_unit_test(a_packages_tolerance_agrees_with_the_model),
		cmocka_unit_test(a_packages_tolerance_covers_integers),
		cmocka_unit_test(an_answer_in_a_file_is_judged_like_one_in_memory),
		cmocka_unit_test(an_answer_that_cannot_be_read_is_no_pass),
		cmocka_unit_test(tolerance_at_its_edges),
		cmocka_unit_test(an_integer_has_only_an_absolute_tolerance),
		cmocka_unit_test(a_number_may_have_any_length),
		cmocka_unit_test(nul_is_a_byte_like_any_other),
	};
	if (regcomp(&number_form, "^[+-]?([0-9]+\\.?[0-9]*|\\.[0-9]+)([eE][+-]?[0-9]+)?$",
		    REG_EXTENDED | REG_NOSUB) != 0 ||
	    regcomp(&integer_form, "^[+-]?[0-9]+$", REG_EXTENDED | REG_NOSUB) != 0)
		return EXIT_FAILURE;
	int failures = cmocka_run_group_tests(tests, NULL, NULL);
	regfree(&number_form);
	regfree(&integer_form);
	return failures;
}
