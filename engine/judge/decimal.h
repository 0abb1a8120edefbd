/* Reads a decimal number of any length, a byte at a time, in constant memory.
 * The form is [+-] digits [. digits] [e [+-] digits], with a digit on either side of the point or
 * on both. NaN, infinities and hexadecimal are not numbers. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum decimal_part {
	DECIMAL_START,
	DECIMAL_WHOLE,
	DECIMAL_FRACTION,
	DECIMAL_EXPONENT_START,
	DECIMAL_EXPONENT_SIGN,
	DECIMAL_EXPONENT,
	DECIMAL_INVALID,
};

/* Start with a zeroed one. */
struct decimal {
	enum decimal_part part;
	bool has_digits, negative, negative_exponent;
	bool is_cut; /* a digit other than 0 did not fit in `digits` */
	unsigned __int128
		digits; /* the leading ones; the number is digits * 10^(scale + exponent) */
	int64_t scale, exponent;
};

void decimal_feed(struct decimal *number, char letter);
/* Digits, with at most a sign. */
bool decimal_is_integer(const struct decimal *number);
/* Returns false unless what was fed is a number that fits. */
[[nodiscard]] bool decimal_value(const struct decimal *number, long double *value);
/* How far apart two such numbers are. Unlike the difference of their values, it loses no digit of
 * the first 37, and is never too small for lack of the others. */
long double decimal_distance(const struct decimal *a, const struct decimal *b);
