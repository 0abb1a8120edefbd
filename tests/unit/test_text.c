/* UTF-8, encodings and JSON. */
#include "tests/unit/check.h"

#include <iconv.h>

#include "lib/json.h"
#include "lib/utf8.h"

static bool iconv_accepts(struct bytes text)
{
	iconv_t converter = iconv_open("UTF-16LE", "UTF-8");
	char out[256], *to = out, *from = (char *)text.data;
	size_t room = sizeof out;
	bool accepted = iconv(converter, &from, &text.size, &to, &room) != (size_t)-1;
	iconv_close(converter);
	return accepted;
}

TEST(utf8_agrees_with_iconv_and_repair_gives_valid_text)
{
	static const char edges[] =
		"a\x7f\x80\x8f\x90\x9f\xa0\xbf\xc0\xc2\xdf\xe0\xed\xef\xf0\xf4\xf5\xff";
	uint64_t seed = 1;
	for (int round = 0; round < 20000; round++) {
		char data[6];
		struct bytes text = { data, chance(&seed, sizeof data + 1) };
		for (size_t i = 0; i < text.size; i++)
			data[i] = edges[chance(&seed, sizeof edges)];
		auto_buffer struct buffer repaired = { 0 };
		utf8_repair(&repaired, text);
		assert_int_equal(utf8_is_valid(text), iconv_accepts(text));
		assert_true(iconv_accepts(buffer_bytes(&repaired)));
		if (utf8_is_valid(text))
			assert_int_equal(repaired.size, text.size);
	}
}

TEST(a_cut_falls_between_characters)
{
	static const size_t whole[] = { 0, 1, 1, 3, 3, 3, 6, 6, 6, 6, 10 };
	for (size_t size = 0; size < COUNT_OF(whole); size++)
		assert_int_equal(utf8_whole_size((struct bytes){ "aé€🔥", size }), whole[size]);
	assert_int_equal(utf8_whole_size(BYTES("a\xff")), 2);
}

TEST(encodings_round_trip)
{
	uint64_t seed = 2;
	for (int round = 0; round < 500; round++) {
		char data[20];
		struct bytes plain = { data, chance(&seed, sizeof data) }, decoded;
		for (size_t i = 0; i < sizeof data; i++)
			data[i] = (char)chance(&seed, 256);
		enum encoding encoding = round % 2 ? ENCODING_HEX : ENCODING_BASE64;
		auto_buffer struct buffer text = { 0 };
		auto_arena struct arena arena = { 0 };
		encoding_encode(&text, encoding, plain);
		assert_true(encoding_decode(&arena, encoding, buffer_bytes(&text), &decoded));
		assert_int_equal(decoded.size, plain.size);
		assert_memory_equal(decoded.data, data, plain.size);
	}
}

TEST(base64_may_be_wrapped_or_unpadded_but_not_foreign)
{
	auto_arena struct arena arena = { 0 };
	struct bytes out;
	assert_true(encoding_decode(&arena, ENCODING_BASE64, BYTES("aG\r\nk=\n"), &out));
	assert_memory_equal(out.data, "hi", 2);
	assert_true(encoding_decode(&arena, ENCODING_BASE64, BYTES("-_8"), &out));
	assert_memory_equal(out.data, "\xfb\xff", 2);
	assert_false(encoding_decode(&arena, ENCODING_BASE64, BYTES("aG\0k="), &out));
	assert_false(encoding_decode(&arena, ENCODING_BASE64, BYTES("aGk=aGk="), &out));
	assert_false(encoding_decode(&arena, ENCODING_BASE64, BYTES("éé"), &out));
}

static json_object *parse(struct bytes source, struct error *err)
{
	auto_buffer struct buffer text = { 0 };
	json_object *value = NULL;
	buffer_append(&text, source.data, source.size);
	return json_parse(&text, 8, 3, &value, err) < 0 ? NULL : value;
}

TEST(json_that_json_c_would_accept_is_refused)
{
	const struct bytes refused[] = {
		BYTES("[NaN]"),
		BYTES("[1.]"),
		BYTES("[01]"),
		BYTES("[-]"),
		BYTES("[1e]"),
		BYTES("{'a':1}"),
		BYTES("[\"a\nb\"]"),
		BYTES("{}\0x"),
		BYTES("{} {}"),
		BYTES("[1,]"),
		BYTES("[1 2]"),
		BYTES("{\"a\\u0000\" :1}"),
		BYTES("[\"\xed\xa0\x80\"]"),
		BYTES("[\"\\"),
		BYTES("[\"\\ud83d"),
		BYTES("[TRUE]"),
		BYTES("1"),
		BYTES(""),
		BYTES("[[[[]]]]"),
		BYTES("[1,2,3,4,5,6,7,8]"),
		BYTES("[/**/]"),
	};
	for (size_t i = 0; i < COUNT_OF(refused); i++) {
		struct error err;
		auto_json json_object *value = parse(refused[i], &err);
		assert_string_equal(value ? refused[i].data : "refused", "refused");
		assert_int_equal(err.kind, ERROR_INVALID);
	}
}

TEST(json_strings_keep_every_character)
{
	struct error err;
	struct bytes text = { 0 };
	auto_json json_object *value =
		parse(BYTES("\xef\xbb\xbf "
			    "{\"a\":\"\\ud876\\udc00\\u0000\\\\ud876\\udc00\\ud876\",\"b\":[[-0.5e+"
			    "1,true,null,1]]}"),
		      &err);
	assert_int_equal(json_get_bytes(value, "a", &text, &err), 1);
	struct bytes expected = BYTES("\U0002d800\0\\ud876\ufffd\ufffd");
	assert_int_equal(text.size, expected.size);
	assert_memory_equal(text.data, expected.data, text.size);
}

TEST(mangled_json_is_parsed_or_refused_within_bounds)
{
	static const char pieces[][8] = { "{",	     "}", "[", "]", "\"", "\\",	      "\\u", "d83d",
					  "\\udc00", ":", ",", "1", "e",  "\xf0\x9f", "null" };
	uint64_t seed = 3;
	int parsed = 0;
	for (int round = 0; round < 20000; round++) {
		auto_buffer struct buffer text = { 0 };
		buffer_append_text(&text, "[");
		for (size_t count = chance(&seed, 7); count; count--)
			buffer_append_text(&text, pieces[chance(&seed, COUNT_OF(pieces))]);
		struct error err;
		auto_json json_object *value = parse(buffer_bytes(&text), &err);
		parsed += value != NULL;
		assert_true(value || err.kind == ERROR_INVALID);
	}
	assert_true(parsed > 0);
}

TEST(replies_have_plain_seconds_and_valid_text)
{
	auto_json json_object *reply = json_object_new_object();
	json_add_seconds(reply, "t", 41000);
	json_add_bytes(reply, "s", BYTES("/\0\xff"), ENCODING_UTF8);
	assert_string_equal(json_serialise(reply).data, "{\"t\":0.041,\"s\":\"/\\u0000\ufffd\"}");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(utf8_agrees_with_iconv_and_repair_gives_valid_text),
		cmocka_unit_test(a_cut_falls_between_characters),
		cmocka_unit_test(encodings_round_trip),
		cmocka_unit_test(base64_may_be_wrapped_or_unpadded_but_not_foreign),
		cmocka_unit_test(json_that_json_c_would_accept_is_refused),
		cmocka_unit_test(json_strings_keep_every_character),
		cmocka_unit_test(mangled_json_is_parsed_or_refused_within_bounds),
		cmocka_unit_test(replies_have_plain_seconds_and_valid_text),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
