#include "engine/judge/decimal.h"

#include <math.h>

#include "lib/units.h"

#define MAX_EXPONENT (INT64_MAX / 100)

static enum decimal_part add_digit(struct decimal *number, int digit)
{
	if (number->part >= DECIMAL_EXPONENT_START) {
		number->exponent = least(number->exponent * 10 + digit, MAX_EXPONENT);
		return DECIMAL_EXPONENT;
	}
	bool fits = number->digits < UINT64_MAX / 10;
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

bool decimal_value(const struct decimal *number, long double *value)
{
	if (!number->has_digits ||
	    (number->part > DECIMAL_FRACTION && number->part != DECIMAL_EXPONENT))
		return false;
	int64_t power =
		number->scale + (number->negative_exponent ? -number->exponent : number->exponent);
	*value = number->digits ? (long double)number->digits * powl(10, (long double)power) : 0;
	*value = number->negative ? -*value : *value;
	return isfinite(*value);
}
