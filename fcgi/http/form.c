#include "fcgi/http/form.h"

#include <inttypes.h>
#include <sodium.h>
#include <strings.h>

#include "lib/scope.h"
#include "lib/utf8.h"

#define URLENCODED "application/x-www-form-urlencoded"
#define MULTIPART "multipart/form-data"
#define MAX_BOUNDARY_SIZE 70 /* RFC 2046 */

struct form {
	json_object *fields;
	int64_t count, max_fields;
};

/* Moves `text` past the next `separator`, and gives what came before it. If there is none, it gives
 * all of `text`, and returns false. */
static bool split(struct bytes *text, const char *separator, struct bytes *before)
{
	const char *found = memmem(text->data, text->size, separator, strlen(separator));
	*before = (struct bytes){ text->data, found ? (size_t)(found - text->data) : text->size };
	size_t taken = before->size + (found ? strlen(separator) : 0);
	*text = (struct bytes){ text->data + taken, text->size - taken };
	return found != NULL;
}

static bool is_word(struct bytes text, const char *word)
{
	text = bytes_trim(text);
	return text.size == strlen(word) && strncasecmp(text.data, word, text.size) == 0;
}

static int add_field(struct form *form, struct bytes name, struct bytes value, struct error *err)
{
	if (++form->count > form->max_fields)
		return fail_as(err, ERROR_TOO_MANY,
			       "a query or a form cannot have more than %" PRId64 " fields",
			       form->max_fields);
	auto_buffer struct buffer repaired = { 0 };
	utf8_repair(&repaired, name);
	const char *key = buffer_text(&repaired);
	if (repaired.failed)
		return fail_memory(err);
	if (strlen(key) < repaired.size || json_object_object_get(form->fields, key))
		return 0;
	if (!utf8_is_valid(value))
		return fail_invalid(err, "the field '%.80s' is not UTF-8", key);
	json_add_bytes(form->fields, key, value, ENCODING_UTF8);
	return json_object_object_get(form->fields, key) ? 0 : fail_memory(err);
}

static void unescape(struct bytes text, struct buffer *out)
{
	char *room = buffer_reserve(out, text.size);
	if (!room)
		return;
	size_t size = 0;
	for (size_t at = 0; at < text.size; at++) {
		unsigned char byte = text.data[at] == '+' ? ' ' : (unsigned char)text.data[at];
		if (byte == '%' && text.size - at > 2 &&
		    sodium_hex2bin(&byte, 1, text.data + at + 1, 2, NULL, NULL, NULL) == 0)
			at += 2;
		room[size++] = (char)byte;
	}
	buffer_commit(out, size);
}

int form_parse_urlencoded(struct bytes text, int64_t max_fields, json_object **out,
			  struct error *err)
{
	auto_json json_object *fields = json_object_new_object();
	if (!fields)
		return fail_memory(err);
	struct form form = { .fields = fields, .max_fields = max_fields };
	while (text.size) {
		struct bytes pair, escaped_name;
		split(&text, "&", &pair);
		if (!split(&pair, "=", &escaped_name))
			continue;
		auto_buffer struct buffer name = { 0 };
		auto_buffer struct buffer value = { 0 };
		unescape(escaped_name, &name);
		unescape(pair, &value);
		if (name.failed || value.failed)
			return fail_memory(err);
		if (add_field(&form, buffer_bytes(&name), buffer_bytes(&value), err) < 0)
			return -1;
	}
	*out = json_object_get(fields);
	return 0;
}

/* Finds a parameter in a header's value, such as `form-data; name="a"`. */
static bool find_parameter(struct bytes header, const char *name, struct bytes *value)
{
	struct bytes key, skipped;
	while (split(&header, ";", &skipped) && split(&header, "=", &key)) {
		header = bytes_trim(header);
		if (header.size && *header.data == '"') {
			split(&header, "\"", &skipped);
			split(&header, "\"", value);
		} else {
			struct bytes rest = header;
			split(&rest, ";", value);
			*value = bytes_trim(*value);
		}
		if (is_word(key, name))
			return true;
	}
	return false;
}

/* `part` starts with the end of its boundary's line. */
static int add_part(struct form *form, struct bytes part, struct error *err)
{
	struct bytes headers, line, header, name;
	bool has_content = split(&part, "\r\n\r\n", &headers);
	while (has_content && headers.size) {
		split(&headers, "\r\n", &line);
		if (split(&line, ":", &header) && is_word(header, "Content-Disposition") &&
		    find_parameter(line, "name", &name))
			return add_field(form, name, part, err);
	}
	return fail_invalid(
		err, "each part of a form needs a name, and an empty line after its headers");
}

static int parse_multipart(const char *content_type, struct bytes text, int64_t max_fields,
			   json_object **out, struct error *err)
{
	struct bytes boundary, part;
	if (!find_parameter(text_bytes(content_type), "boundary", &boundary) || !boundary.size ||
	    boundary.size > MAX_BOUNDARY_SIZE)
		return fail_invalid(err, "a multipart form needs a boundary of 1 to %d characters",
				    MAX_BOUNDARY_SIZE);
	char delimiter[sizeof "\r\n--" + MAX_BOUNDARY_SIZE];
	snprintf(delimiter, sizeof delimiter, "\r\n--%.*s", (int)boundary.size, boundary.data);
	auto_json json_object *fields = json_object_new_object();
	if (!fields)
		return fail_memory(err);
	struct form form = { .fields = fields, .max_fields = max_fields };
	/* The first delimiter needs no line break before it, and "--" follows the last. */
	split(&text, delimiter + strlen("\r\n"), &part);
	while (text.size < 2 || memcmp(text.data, "--", 2) != 0) {
		if (!split(&text, delimiter, &part))
			return fail_invalid(err, "the form ends before its last boundary");
		if (add_part(&form, part, err) < 0)
			return -1;
	}
	*out = json_object_get(fields);
	return 0;
}

static bool has_type(const char *content_type, const char *type)
{
	return is_word((struct bytes){ content_type, strcspn(content_type, ";") }, type);
}

bool form_is_type(const char *content_type)
{
	return has_type(content_type, URLENCODED) || has_type(content_type, MULTIPART);
}

int form_parse(const char *content_type, struct bytes text, int64_t max_fields, json_object **out,
	       struct error *err)
{
	if (has_type(content_type, MULTIPART))
		return parse_multipart(content_type, text, max_fields, out, err);
	return form_parse_urlencoded(text, max_fields, out, err);
}
