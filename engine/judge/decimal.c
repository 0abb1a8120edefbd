#include "engine/judge/decimal.h"

#include <math.h>

#include "lib/units.h"

#define MAX_EXPONENT (INT64_MAX / 100)
#define TEN_TO_18 ((unsigned __int128)1000000000000000000)
/* Below this, `digits` takes one more. Ten times the most that it can then be still fits. */
#define DIGITS_ROOM (TEN_TO_18 * TEN_TO_18)

static enum decimal_part add_digit(struct decimal *number, int digit)
{
	if (number->part >= DECIMAL_EXPONENT_START) {
		number->exponent = least(number->exponent * 10 + digit, MAX_EXPONENT);
		return DECIMAL_EXPONENT;
	}
	bool fits = number->digits < DIGITS_ROOM;
	number->is_cut |= !fits && digit;
	if (fits)
		number->digits = number->digits * 10 + (uint64_t)digit;
	number->has_digits = true;
	if (number->part == DECIMAL_FRACTION) {
		number->scale -= fits;
		return DECIMAL_FRACTION;
	}
	number->scale += !fits;
	return DECIMAL_WHOLE;
}

static enum decimal_part add_mark(struct decimal *number, char letter)
{
	bool is_sign = letter == '+' || letter == '-';
	if (is_sign && number->part == DECIMAL_START) {
		number->negative = letter == '-';
		return DECIMAL_WHOLE;
	}
	if (is_sign && number->part == DECIMAL_EXPONENT_START) {
		number->negative_exponent = letter == '-';
		return DECIMAL_EXPONENT_SIGN;
	}
	if (letter == '.' && number->part <= DECIMAL_WHOLE)
		return DECIMAL_FRACTION;
	if ((letter == 'e' || letter == 'E') && number->part <= DECIMAL_FRACTION)
		return DECIMAL_EXPONENT_START;
	return DECIMAL_INVALID;
}

void decimal_feed(struct decimal *number, char letter)
{
	if (number->part != DECIMAL_INVALID)
		number->part = letter >= '0' && letter <= '9' ? add_digit(number, letter - '0')
							      : add_mark(number, letter);
}

bool decimal_is_integer(const struct decimal *number)
{
	return number->has_digits && number->part == DECIMAL_WHOLE;
}

static int64_t power_of(const struct decimal *number)
{
	return number->scale + (number->negative_exponent ? -number->exponent : number->exponent);
}

static long double scaled(unsigned __int128 digits, int64_t power)
{
	return digits ? (long double)digits * powl(10, (long double)power) : 0;
}

static long double value_of(const struct decimal *number)
{
	return (number->negative ? -1 : 1) * scaled(number->digits, power_of(number));
}

bool decimal_value(const struct decimal *number, long double *value)
{
	if (!number->has_digits ||
	    (number->part > DECIMAL_FRACTION && number->part != DECIMAL_EXPONENT))
		return false;
	*value = value_of(number);
	return isfinite(*value);
}

long double decimal_distance(const struct decimal *a, const struct decimal *b)
{
	const struct decimal *fine = power_of(a) < power_of(b) ? a : b, *coarse = fine == a ? b : a;
	unsigned __int128 digits = coarse->digits;
	int64_t power = power_of(coarse);
	for (; digits && digits < 10 * DIGITS_ROOM && power > power_of(fine); power--)
		digits *= 10;
	/* These are so far apart that rounding does not matter. */
	if (power > power_of(fine) || a->negative != b->negative)
		return fabsl(value_of(a) - value_of(b));
	return scaled(digits > fine->digits ? digits - fine->digits : fine->digits - digits,
		      power) +
	       scaled(a->is_cut, power_of(a)) + scaled(b->is_cut, power_of(b));
}
