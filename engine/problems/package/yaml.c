#include "engine/problems/package/yaml.h"

#include <math.h>
#include <yaml.h>

#include "lib/scope.h"

#define DEPTH_MAX 32
#define VALUES_MAX 200000
#define DIGITS "0123456789"

struct reader {
	yaml_parser_t parser;
	yaml_event_t event;
	json_object *anchors; /* by name: [the value, how many values it counts for, its depth] */
	int64_t values;
	int deepest;
};

static int next_event(struct reader *reader, struct error *err)
{
	yaml_parser_t *parser = &reader->parser;
	yaml_event_delete(&reader->event);
	if (yaml_parser_parse(parser, &reader->event))
		return 0;
	if (parser->error == YAML_MEMORY_ERROR)
		return fail_memory(err);
	reader->event.start_mark = parser->problem_mark;
	if (parser->error != YAML_READER_ERROR)
		return fail_invalid(err, "%s", parser->problem);
	for (size_t i = 0; i < parser->problem_offset; i++)
		reader->event.start_mark.line += parser->input.string.start[i] == '\n';
	return fail_invalid(err, "%s; the file must be UTF-8", parser->problem);
}

static bool is_one_of(const char *text, const char *words)
{
	char padded[10];
	return !strchr(text, ' ') && snprintf(padded, sizeof padded, " %s ", text) < 10 &&
	       strstr(words, padded);
}

static json_object *as_written(json_object *value, const char *text)
{
	char *copy = value ? strdup(text) : NULL;
	if (copy)
		json_object_set_serializer(value, json_object_userdata_to_json_string, copy,
					   json_object_free_userdata);
	return value;
}

/* YAML 1.1 lets `_` stand between digits. */
static json_object *read_number(const char *text)
{
	char digits[64], *end;
	size_t size = 0;
	if (strlen(text) >= sizeof digits || text[strspn(text, DIGITS "+-._eE")] || *text == '_')
		return NULL;
	for (const char *at = text; *at; at++)
		if (*at != '_')
			digits[size++] = *at;
	digits[size] = '\0';
	errno = 0;
	long long integer = strtoll(digits, &end, 10);
	if (!*end && !errno)
		return as_written(json_object_new_int64(integer), text);
	double number = strtod(digits, &end);
	return !*end && isfinite(number) ? as_written(json_object_new_double(number), text) : NULL;
}

static int read_scalar(const yaml_event_t *event, json_object **out, struct error *err)
{
	const char *text = (const char *)event->data.scalar.value;
	const char *tag = (const char *)event->data.scalar.tag;
	if (strlen(text) != event->data.scalar.length)
		return fail_invalid(err, "a text has a NUL character");
	if (event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
	    (!tag || strcmp(tag, YAML_STR_TAG) != 0)) {
		if (!*text || is_one_of(text, " ~ null Null NULL "))
			return 0;
		bool is_true = is_one_of(text, " true True TRUE yes Yes YES on On ON ");
		if (is_true || is_one_of(text, " false False FALSE no No NO off Off OFF "))
			*out = as_written(json_object_new_boolean(is_true), text);
		else
			*out = read_number(text);
	}
	return *out || (*out = json_object_new_string(text)) ? 0 : fail_memory(err);
}

static int read_value(struct reader *reader, int depth, json_object **out, struct error *err);

/* NOLINTNEXTLINE(misc-no-recursion): DEPTH_MAX bounds it */
static int read_list(struct reader *reader, int depth, json_object *list, struct error *err)
{
	while (next_event(reader, err) == 0) {
		if (reader->event.type == YAML_SEQUENCE_END_EVENT)
			return 0;
		auto_json json_object *item = NULL;
		if (read_value(reader, depth + 1, &item, err) < 0)
			return -1;
		json_add(list, NULL, json_object_get(item));
	}
	return -1;
}

/* A mapping's own keys win over merged ones, and earlier merged ones over later. */
static int merge(json_object *mapping, json_object *others, struct error *err)
{
	bool is_list = json_object_is_type(others, json_type_array);
	for (size_t i = 0; i < (is_list ? json_count(others) : 1); i++) {
		json_object *other = is_list ? json_object_array_get_idx(others, i) : others;
		if (!json_object_is_type(other, json_type_object))
			return fail_invalid(err, "<< takes a mapping, or a list of them");
		json_object_object_foreach (other, key, value)
			if (!json_object_object_get_ex(mapping, key, NULL))
				json_add(mapping, key, json_object_get(value));
	}
	return 0;
}

/* NOLINTNEXTLINE(misc-no-recursion): DEPTH_MAX bounds it */
static int read_pair(struct reader *reader, int depth, json_object *mapping, struct error *err)
{
	if (reader->event.type != YAML_SCALAR_EVENT)
		return fail_invalid(err, "a key must be a text");
	auto_free char *key = strdup((const char *)reader->event.data.scalar.value);
	auto_json json_object *value = NULL;
	json_object *earlier;
	if (!key)
		return fail_memory(err);
	if (next_event(reader, err) < 0 || read_value(reader, depth + 1, &value, err) < 0)
		return -1;
	if (json_object_object_get_ex(mapping, key, &earlier) && !json_object_equal(earlier, value))
		return fail_invalid(err, "the key '%.100s' is given twice", key);
	json_add(mapping, key, json_object_get(value));
	return 0;
}

/* NOLINTNEXTLINE(misc-no-recursion): DEPTH_MAX bounds it */
static int read_mapping(struct reader *reader, int depth, json_object *mapping, struct error *err)
{
	for (;;) {
		if (next_event(reader, err) < 0)
			return -1;
		if (reader->event.type == YAML_MAPPING_END_EVENT)
			break;
		if (read_pair(reader, depth, mapping, err) < 0)
			return -1;
	}
	auto_json json_object *others = json_object_get(json_object_object_get(mapping, "<<"));
	json_object_object_del(mapping, "<<");
	return others ? merge(mapping, others, err) : 0;
}

/* Whoever walks the tree meets an alias's values each time, so they count each time. */
static int count_values(struct reader *reader, int64_t count, int depth, struct error *err)
{
	reader->deepest = depth > reader->deepest ? depth : reader->deepest;
	if ((reader->values += count) > VALUES_MAX || depth > DEPTH_MAX)
		return fail_as(err, ERROR_TOO_MANY, "there are more than %d values or %d levels",
			       VALUES_MAX, DEPTH_MAX);
	return 0;
}

static int read_alias(struct reader *reader, int depth, json_object **out, struct error *err)
{
	const char *name = (const char *)reader->event.data.alias.anchor;
	json_object *anchor = json_object_object_get(reader->anchors, name);
	if (!anchor)
		return fail_invalid(err, "the alias *%.100s has no anchor before it", name);
	*out = json_object_get(json_object_array_get_idx(anchor, 0));
	return count_values(reader, json_object_get_int64(json_object_array_get_idx(anchor, 1)),
			    depth + json_object_get_int(json_object_array_get_idx(anchor, 2)), err);
}

/* NOLINTNEXTLINE(misc-no-recursion): DEPTH_MAX bounds it */
static int read_node(struct reader *reader, int depth, json_object **out, struct error *err)
{
	const yaml_event_t *event = &reader->event;
	bool is_scalar = event->type == YAML_SCALAR_EVENT;
	if (count_values(reader, 1 + (is_scalar ? (int64_t)event->data.scalar.length / 64 : 0),
			 depth, err) < 0)
		return -1;
	if (is_scalar)
		return read_scalar(event, out, err);
	bool is_list = event->type == YAML_SEQUENCE_START_EVENT;
	if (!(*out = is_list ? json_object_new_array() : json_object_new_object()))
		return fail_memory(err);
	return (is_list ? read_list : read_mapping)(reader, depth, *out, err);
}

/* Reads the value that starts with the present event. The caller releases `out` in any case. */
/* NOLINTNEXTLINE(misc-no-recursion): DEPTH_MAX bounds it */
static int read_value(struct reader *reader, int depth, json_object **out, struct error *err)
{
	const yaml_event_t *event = &reader->event;
	if (event->type == YAML_ALIAS_EVENT)
		return read_alias(reader, depth, out, err);
	const yaml_char_t *anchor = event->type == YAML_SCALAR_EVENT ? event->data.scalar.anchor
				    : event->type == YAML_SEQUENCE_START_EVENT
					    ? event->data.sequence_start.anchor
					    : event->data.mapping_start.anchor;
	auto_free char *name = anchor ? strdup((const char *)anchor) : NULL;
	int64_t before = reader->values;
	if (read_node(reader, depth, out, err) < 0)
		return -1;
	if (name) {
		json_object *record = json_add(reader->anchors, name, json_object_new_array());
		json_add(record, NULL, json_object_get(*out));
		json_add_int(record, NULL, reader->values - before);
		json_add_int(record, NULL, reader->deepest - depth);
	}
	return 0;
}

/* A last `---` starts an empty document, which says nothing. */
static int read_documents(struct reader *reader, json_object **out, struct error *err)
{
	while (next_event(reader, err) == 0) {
		if (reader->event.type == YAML_STREAM_END_EVENT)
			return 0;
		if (reader->event.type != YAML_DOCUMENT_START_EVENT)
			continue;
		auto_json json_object *value = NULL;
		if (next_event(reader, err) < 0 || read_value(reader, 0, &value, err) < 0)
			return -1;
		if (value && *out)
			return fail_invalid(err, "there is a second document");
		*out = *out ? *out : json_object_get(value);
	}
	return -1;
}

int yaml_to_json(struct bytes text, json_object **out, struct error *err)
{
	auto_json json_object *anchors = json_object_new_object(), *value = NULL;
	struct reader reader = { .anchors = anchors };
	if (!anchors || !yaml_parser_initialize(&reader.parser))
		return fail_memory(err);
	yaml_parser_set_input_string(&reader.parser, (const unsigned char *)text.data, text.size);
	int status = read_documents(&reader, &value, err);
	if (status < 0)
		error_prepend(err, "line %zu", reader.event.start_mark.line + 1);
	yaml_event_delete(&reader.event);
	yaml_parser_delete(&reader.parser);
	*out = status < 0 ? NULL : json_object_get(value);
	return status;
}

int package_read_yaml(struct package *package, struct package_file *file, json_object **out,
		      struct error *err)
{
	auto_json json_object *value = NULL;
	char *text;
	if (file && package_read_text(package, file, &text, err) < 0)
		return -1;
	if (file && yaml_to_json(text_bytes(text), &value, err) < 0)
		return fail_context(err, "%s", file->path);
	if (value && !json_object_is_type(value, json_type_object))
		return fail_invalid(err, "%s must hold keys with their values", file->path);
	*out = value ? json_object_get(value) : json_object_new_object();
	return *out ? 0 : fail_memory(err);
}
