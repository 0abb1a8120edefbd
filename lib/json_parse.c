/* json-c checks the structure. The scan here does what it would get wrong: it counts values,
 * refuses the tokens and the UTF-8 that json-c lets through, and rewrites escaped surrogate pairs,
 * some of which json-c decodes to U+FFFD. */
#include "lib/json.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>

#include "lib/files.h"
#include "lib/units.h"
#include "lib/utf8.h"

struct scan {
	const char *start, *end; /* `end` points at a NUL, which stops every look ahead */
	const char *from;
	char *to; /* never after `from` */
};

static int fail_syntax(const struct scan *scan, const char *what, struct error *err)
{
	return fail_invalid(err, "not valid JSON: %s at byte %td", what, scan->from - scan->start);
}

static void keep(struct scan *scan, size_t size)
{
	if (scan->to != scan->from)
		memmove(scan->to, scan->from, size);
	scan->to += size;
	scan->from += size;
}

/* The code unit of a \uXXXX escape, or -1. */
static long escaped_unit(const char *text)
{
	if (text[0] != '\\' || text[1] != 'u')
		return -1;
	long unit = 0;
	for (int i = 2; i < 6; i++) {
		int digit = (unsigned char)text[i];
		if (!isxdigit(digit))
			return -1;
		unit = unit * 16 + (isdigit(digit) ? digit - '0' : tolower(digit) - 'a' + 10);
	}
	return unit;
}

static void scan_escape(struct scan *scan, bool *has_nul)
{
	long unit = escaped_unit(scan->from);
	*has_nul |= unit == 0;
	if (unit < 0xd800 || unit > 0xdfff) {
		keep(scan, scan->from + 1 < scan->end ? 2 : 1);
		return;
	}
	long low = unit < 0xdc00 ? escaped_unit(scan->from + 6) : -1;
	if (low < 0xdc00 || low > 0xdfff) {
		scan->to = mempcpy(scan->to, "\xef\xbf\xbd", 3);
		scan->from += 6;
		return;
	}
	long code = 0x10000 + ((unit - 0xd800) << 10) + (low - 0xdc00);
	*scan->to++ = (char)(0xf0 | code >> 18);
	for (int shift = 12; shift >= 0; shift -= 6)
		*scan->to++ = (char)(0x80 | (code >> shift & 0x3f));
	scan->from += 12;
}

static int scan_string(struct scan *scan, struct error *err)
{
	bool has_nul = false;
	keep(scan, 1);
	while (*scan->from != '"') {
		const unsigned char *byte = (const unsigned char *)scan->from;
		size_t size = 0;
		while (byte[size] >= ' ' && byte[size] < 0x80 && byte[size] != '"' &&
		       byte[size] != '\\')
			size++;
		if (!size && *byte >= 0x80)
			size = utf8_character_size(
				(struct bytes){ scan->from, (size_t)(scan->end - scan->from) });
		if (size)
			keep(scan, size);
		else if (*byte == '\\')
			scan_escape(scan, &has_nul);
		else if (scan->from == scan->end)
			return fail_syntax(scan, "the text ends inside a string", err);
		else
			return fail_syntax(scan,
					   *byte < ' ' ? "an unescaped control character"
						       : "invalid UTF-8",
					   err);
	}
	keep(scan, 1);
	/* json-c would cut the key there, and let it replace another field. */
	if (has_nul && scan->from[strspn(scan->from, " \t\r\n")] == ':')
		return fail_syntax(scan, "a NUL in a key", err);
	return 0;
}

/* The length of the number or word that `text` starts with, or 0. */
static size_t scalar_size(const char *text)
{
	static const char digits[] = "0123456789";
	if (!strncmp(text, "true", 4) || !strncmp(text, "null", 4))
		return 4;
	if (!strncmp(text, "false", 5))
		return 5;
	size_t size = *text == '-';
	size_t run = strspn(text + size, digits);
	if (!run || (run > 1 && text[size] == '0'))
		return 0;
	size += run;
	if (text[size] == '.' && isdigit((unsigned char)text[size + 1]))
		size += 1 + strspn(text + size + 1, digits);
	if (text[size] == 'e' || text[size] == 'E') {
		size += text[size + 1] == '+' || text[size + 1] == '-' ? 2 : 1;
		run = strspn(text + size, digits);
		size = run ? size + run : 0;
	}
	return size;
}

static int scan_text(struct scan *scan, int64_t max_values, int64_t max_depth, struct error *err)
{
	int64_t values = 0, depth = 0;
	while (scan->from < scan->end) {
		char first = *scan->from;
		if (first == '"') {
			values++;
			if (scan_string(scan, err) < 0)
				return -1;
		} else if (first && strchr("{}[]:, \t\r\n", first)) {
			bool opens = first == '{' || first == '[';
			values += opens - (first == ':'); /* a key is no value */
			depth += opens - (first == '}' || first == ']');
			keep(scan, 1);
		} else {
			size_t size = scalar_size(scan->from);
			if (!size)
				return fail_syntax(scan, "an unexpected character", err);
			values++;
			keep(scan, size);
		}
		if (depth > max_depth)
			return fail_invalid(err, "the JSON is nested more than %" PRId64 " deep",
					    max_depth);
		if (values > max_values)
			return fail_invalid(err, "the JSON has more than %" PRId64 " values",
					    max_values);
	}
	return 0;
}

int json_parse(struct buffer *text, int64_t max_values, int64_t max_depth, json_object **out,
	       struct error *err)
{
	const char *start = buffer_text(text);
	struct scan scan = { start, start + text->size, start, text->data };
	if (!strncmp(start, "\xef\xbb\xbf", 3))
		scan.from += 3;
	const char *first = scan.from + strspn(scan.from, " \t\r\n");
	if (!text->data || first == scan.end)
		return fail_invalid(err, "not valid JSON: the text is empty");
	if ((*first != '{' && *first != '[') || text->size >= INT_MAX)
		return fail_invalid(err, "not valid JSON: an object or an array is expected");
	if (scan_text(&scan, max_values, max_depth, err) < 0)
		return -1;
	buffer_truncate(text, (size_t)(scan.to - start));

	struct json_tokener *tokener = json_tokener_new_ex((int)max_depth + 1);
	if (!tokener)
		return fail_memory(err);
	json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
	*out = json_tokener_parse_ex(tokener, text->data, (int)text->size + 1);
	enum json_tokener_error error = json_tokener_get_error(tokener);
	scan.from = start + json_tokener_get_parse_end(tokener);
	json_tokener_free(tokener);
	return *out ? 0 : fail_syntax(&scan, json_tokener_error_desc(error), err);
}

int json_parse_file(const char *path, json_object **out, struct error *err)
{
	auto_buffer struct buffer text = { 0 };
	if (file_read(AT_FDCWD, path, 16 * MIB, &text, err) < 0)
		return -1;
	return json_parse(&text, 1000000, 32, out, err) < 0 ? fail_context(err, "%s", path) : 0;
}
