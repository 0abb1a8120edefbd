/* Queries and forms, as JSON objects of strings, which the caller owns.
 * Trust: all of the input is the client's.
 *
 * Of two fields with one name, the first counts. One with no value, not even an empty one, or with
 * a NUL in its name is left out. A name is repaired to valid UTF-8, and a value that is not is
 * refused. Past `max_fields`, these fail with ERROR_TOO_MANY. */
#pragma once

#include "lib/json/json.h"

/* A % that starts no escape stands for itself. */
[[nodiscard]] int form_parse_urlencoded(struct bytes text, int64_t max_fields, json_object **out,
					struct error *err);

/* Whether a Content-Type is that of a URL-encoded or a multipart form. */
bool form_is_type(const char *content_type);
/* Parses a body of such a type. An uploaded file is a field like any other. */
[[nodiscard]] int form_parse(const char *content_type, struct bytes text, int64_t max_fields,
			     json_object **out, struct error *err);
