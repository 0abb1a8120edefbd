/* JSON with single quotes, which a C string can hold as it is. */
#pragma once

#include "tests/unit/check.h"

#include "lib/json/json.h"

static inline json_object *parse_quoted(const char *quoted)
{
	auto_buffer struct buffer text = { 0 };
	for (const char *at = quoted; *at; at++)
		buffer_append(&text, *at == '\'' ? "\"" : at, 1);
	json_object *json = NULL;
	struct error err = { 0 };
	if (json_parse(&text, 100000, 16, &json, &err) < 0)
		print_error("%s in %s\n", err.text, quoted);
	assert_non_null(json);
	return json;
}
