/* Encodings, JSON, decimals and the comparison of output. The input is a byte of options, a text,
 * a tilde, and a second text. */
#include "tests/fuzz/fuzz.h"

#include <math.h>

#include "engine/judge/compare.h"
#include "engine/judge/line_values.h"
#include "engine/snippet/paths.h"
#include "lib/units.h"
#include "lib/utf8.h"

static void check_utf8(struct bytes text)
{
	auto_buffer struct buffer repaired = { 0 };
	utf8_repair(&repaired, text);
	require(utf8_is_valid(buffer_bytes(&repaired)));
	require(utf8_is_valid(text) == bytes_equal(text, buffer_bytes(&repaired)));
	struct bytes half = { buffer_text(&repaired), repaired.size / 2 };
	half.size = utf8_whole_size(half);
	require(utf8_is_valid(half) && half.size + 3 >= repaired.size / 2);
}

static void check_encoding(struct bytes data, enum encoding encoding)
{
	auto_arena struct arena arena = { 0 };
	auto_buffer struct buffer text = { 0 };
	struct bytes decoded;
	require(!encoding_decode(&arena, encoding, data, &decoded) || decoded.size <= data.size);
	encoding_encode(&text, encoding, data);
	require(encoding_decode(&arena, encoding, buffer_bytes(&text), &decoded));
	require(bytes_equal(decoded, data));
	if (encoding != ENCODING_BASE64)
		return;
	require(!paths_decode_base64(&arena, data, &decoded) || decoded.size <= data.size);
	require(paths_decode_base64(&arena, buffer_bytes(&text), &decoded));
	require(bytes_equal(decoded, data));
}

static void check_json(struct bytes text)
{
	auto_json json_object *value = fuzz_json(text);
	if (!value)
		return;
	fuzz_accepted++;
	require(utf8_is_valid(text));
	auto_json json_object *again = fuzz_json(json_serialise(value));
	require(again && bytes_equal(json_serialise(again), json_serialise(value)));
}

/* The C library is the reference, where neither side nears the ends of its range. */
static void check_decimal(struct bytes text)
{
	struct decimal number = { 0 };
	for (size_t i = 0; i < text.size; i++)
		decimal_feed(&number, text.data[i]);
	long double value = 0;
	bool is_number = decimal_value(&number, &value);
	auto_free char *copy = strndup(text.data, text.size);
	char *end;
	long double wanted = strtold(copy, &end);
	bool is_plain = text.size && end == copy + text.size &&
			strspn(copy, "0123456789+-.eE") == text.size;
	require(!is_number || is_plain);
	if (is_plain && fabsl(wanted) < 1e4900L)
		require(is_number && fabsl(value - wanted) <= fabsl(wanted) * 1e-17L + 1e-4900L);
}

static bool matches(const struct compare_rules *rules, struct bytes expected, struct bytes output,
		    size_t piece)
{
	struct comparer comparer = comparer_start(rules, expected);
	for (size_t at = 0; at < output.size; at += piece)
		comparer_feed(&comparer,
			      (struct bytes){
				      output.data + at,
				      (size_t)least((int64_t)piece, (int64_t)(output.size - at)) });
	return comparer_finish(&comparer);
}

static void check_comparison(unsigned options, struct bytes a, struct bytes b)
{
	struct compare_rules strict = { .mode = options % COMPARE_ALL_MODES }, lenient = strict;
	lenient.ignore_case = options & 4;
	lenient.has_tolerance = options & 8;
	lenient.tolerance = options & 16 ? 1e-6 : 0;
	bool same = matches(&strict, a, b, 1), close = matches(&lenient, a, b, 1);
	require(same == matches(&strict, b, a, 7));
	require(close == matches(&lenient, a, b, 4096) && (close || !same));
	require(strict.mode != COMPARE_EXACT || same == bytes_equal(a, b));
	require(matches(&lenient, a, a, 3) && line_values_match(a, a));
	require(line_values_match(a, b) || !bytes_equal(a, b));
}

void fuzz_text(struct bytes input)
{
	unsigned options = take_byte(&input);
	struct bytes first = take_until(&input, '~');
	check_comparison(options, first, input);
	check_decimal(input);
	check_utf8(input);
	check_encoding(input, ENCODING_BASE64);
	check_encoding(input, ENCODING_HEX);
	check_json(input);
}
