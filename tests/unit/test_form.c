#include "tests/unit/check.h"

#include "fcgi/http/form.h"

#define URLENCODED "application/x-www-form-urlencoded"
#define MULTIPART "multipart/form-data; boundary=b"
#define PART(disposition, value) \
	"--b\r\nContent-Disposition: form-data; " disposition "\r\n\r\n" value "\r\n"

static struct error err;

/* At most three fields as JSON, or the error. */
static const char *parse(const char *type, const char *text)
{
	static char json[256];
	auto_json json_object *fields = NULL;
	assert_true(form_is_type(type));
	if (form_parse(type, text_bytes(text), 3, &fields, &err) < 0)
		return err.text;
	snprintf(json, sizeof json, "%s", json_serialise(fields).data);
	return json;
}

TEST(escapes_are_undone)
{
	assert_string_equal(parse(URLENCODED, ""), "{}");
	assert_string_equal(parse(URLENCODED, "a+%62=1%2B1+%26%3d=&c="),
			    "{\"a b\":\"1+1 &==\",\"c\":\"\"}");
	assert_string_equal(parse(URLENCODED, "a=%zz%4z%%4&b=%"),
			    "{\"a\":\"%zz%4z%%4\",\"b\":\"%\"}");
	assert_string_equal(parse(URLENCODED, "%ff=%C3%A9%00"), "{\"\uFFFD\":\"\u00E9\\u0000\"}");
	assert_mentions(parse(URLENCODED, "a=%E9"), "'a' is not UTF-8");
}

TEST(no_field_passes_for_another)
{
	assert_string_equal(parse(URLENCODED, "a&&a%00b=0&a=1&a=2"), "{\"a\":\"1\"}");
}

TEST(fields_are_counted)
{
	assert_mentions(parse(URLENCODED, "a=&b=&c=&a="), "more than 3 fields");
	assert_int_equal(err.kind, ERROR_TOO_MANY);
	assert_mentions(parse(MULTIPART, PART("name=a", "") PART("name=b", "") PART("name=c", "")
						 PART("name=d", "") "--b--"),
			"more than 3 fields");
}

TEST(parts_become_fields)
{
	assert_string_equal(parse(MULTIPART, "--b--\r\n"), "{}");
	assert_string_equal(parse(MULTIPART,
				  "preamble\r\n" PART("name=\"a\"", "1\r\n\r\n%41 --b")
					  PART("filename=\"x; name=y\"; NAME=c", "") "--b--"),
			    "{\"a\":\"1\\r\\n\\r\\n%41 --b\",\"c\":\"\"}");
	assert_string_equal(parse("Multipart/Form-Data; charset=utf-8; boundary=\"b\"",
				  PART("name=a", "1") "--b--"),
			    "{\"a\":\"1\"}");
}

TEST(a_broken_form_is_refused)
{
	assert_mentions(parse("multipart/form-data", "--b--"), "needs a boundary");
	assert_mentions(parse(MULTIPART, ""), "before its last boundary");
	assert_mentions(parse(MULTIPART, PART("name=a", "1")), "before its last boundary");
	assert_mentions(parse(MULTIPART, PART("filename=a", "1") "--b--"), "needs a name");
	assert_int_equal(err.kind, ERROR_INVALID);
	assert_false(form_is_type("") || form_is_type("application/json") ||
		     form_is_type(URLENCODED "s"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(escapes_are_undone),
		cmocka_unit_test(no_field_passes_for_another),
		cmocka_unit_test(fields_are_counted),
		cmocka_unit_test(parts_become_fields),
		cmocka_unit_test(a_broken_form_is_refused),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
