/* The streaming comparer, against a plain model that holds both texts whole. */
#include <math.h>
#include <regex.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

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
	if (labs(exponent) > TEXT_SIZE / 2)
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
	if (!rules->has_tolerance || !has_form(&number_form, found) ||
	    !has_form(&number_form, wanted))
		return false;
	if (has_form(&integer_form, wanted))
		return !has_form(&integer_form, found) &&
		       distance_by_digits(found, wanted) <= rules->tolerance;
	long double a = strtold(found, NULL), b = strtold(wanted, NULL);
	return isfinite(a) && isfinite(b) &&
	       (fabsl(a - b) <= rules->tolerance || fabsl(a - b) <= rules->tolerance * fabsl(b));
}

static bool model(const struct compare_rules *rules, const char *output, const char *expected)
{
	char a[TEXT_SIZE], b[TEXT_SIZE], *a_rest = a, *b_rest = b;
	if (rules->mode == COMPARE_EXACT)
		return same_text(rules, output, expected);
	if (rules->mode == COMPARE_LINES)
		return same_text(rules, tidy_lines(output, a), tidy_lines(expected, b));
	snprintf(a, sizeof a, "%s", output);
	snprintf(b, sizeof b, "%s", expected);
	for (;;) {
		const char *found = strtok_r(NULL, SPACES, &a_rest),
			   *wanted = strtok_r(NULL, SPACES, &b_rest);
		if (!found || !wanted)
			return !found && !wanted;
		if (!same_token(rules, found, wanted))
			return false;
	}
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
		if (matches(rules, output, expected) != truth)
			fail_msg("round %d: '%s' for '%s' should be %d", round, output, expected,
				 truth);
		accepted += truth;
		forgiven += truth && strcmp(output, expected) != 0;
	}
	assert_in_range(accepted, ROUNDS / 10, ROUNDS * 9 / 10);
	assert_true(forgiven > 0);
}

static void every_mode_agrees_with_the_model(void **state)
{
	(void)state;
	for (int mode = 0; mode < COMPARE_MODE_COUNT; mode++)
		check_against_model((struct compare_rules){ .mode = mode });
}

static struct compare_rules within(double tolerance)
{
	return (struct compare_rules){ COMPARE_TOKENS, false, true, tolerance };
}

/* No difference between two of the invented numbers falls right on these. */
static void tolerance_agrees_with_the_model(void **state)
{
	(void)state;
	check_against_model(within(1.3579e-6));
	check_against_model(within(0.3579));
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
	for (int mode = 0; mode < COMPARE_MODE_COUNT; mode++) {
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
