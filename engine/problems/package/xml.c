#include "engine/problems/package/xml.h"

#include <expat.h>

#define DEPTH_MAX 32
#define VALUES_MAX 200000
#define ELEMENT_VALUES 4

struct reader {
	XML_Parser parser;
	json_object *root;
	json_object *open[DEPTH_MAX];
	struct buffer texts[DEPTH_MAX];
	size_t depth, values;
	const char *fault;
	enum error_kind fault_kind;
};

/* Newer versions of Expat deprecate this for a wider one. No text that we read needs that. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
static unsigned long current_line(XML_Parser parser)
{
	return (unsigned long)XML_GetCurrentLineNumber(parser);
}
#pragma GCC diagnostic pop

static void stop(struct reader *reader, enum error_kind kind, const char *fault)
{
	reader->fault = fault;
	reader->fault_kind = kind;
	XML_StopParser(reader->parser, XML_FALSE);
}

static void start_element(void *context, const char *name, const char **attributes)
{
	struct reader *reader = context;
	reader->values +=
		ELEMENT_VALUES + (size_t)XML_GetSpecifiedAttributeCount(reader->parser) / 2;
	if (reader->depth == DEPTH_MAX || reader->values > VALUES_MAX) {
		stop(reader, ERROR_TOO_MANY, "there are too many elements, or too many levels");
		return;
	}
	json_object *element = json_object_new_object();
	if (reader->depth)
		json_add(json_at(reader->open[reader->depth - 1], "children"), NULL, element);
	else
		reader->root = element;
	reader->open[reader->depth++] = element;
	json_add_text(element, "name", name);
	json_add_int(element, "line", (int64_t)current_line(reader->parser));
	json_object *named = json_add(element, "attributes", json_object_new_object());
	for (; *attributes; attributes += 2)
		json_add_text(named, attributes[0], attributes[1]);
	json_add(element, "children", json_object_new_array());
}

static void end_element(void *context, const char *name)
{
	(void)name;
	struct reader *reader = context;
	if (reader->fault)
		return;
	struct buffer *text = &reader->texts[--reader->depth];
	json_add_bytes(reader->open[reader->depth], "text", bytes_trim(buffer_bytes(text)),
		       ENCODING_UTF8);
	if (text->failed)
		stop(reader, ERROR_SYSTEM, "out of memory");
	buffer_free(text);
}

static void add_text(void *context, const char *text, int size)
{
	struct reader *reader = context;
	if (reader->depth)
		buffer_append(&reader->texts[reader->depth - 1], text, (size_t)size);
}

/* Entities, and defaults of attributes, could make a small file large. */
static void start_doctype(void *context, const char *name, const char *system_id,
			  const char *public_id, int has_declarations)
{
	(void)name, (void)public_id;
	if (system_id || has_declarations)
		stop(context, ERROR_UNSUPPORTED,
		     "a DOCTYPE with declarations or entities is not read");
}

static int parse(struct reader *reader, struct bytes text, struct error *err)
{
	XML_Parser parser = reader->parser;
	XML_SetUserData(parser, reader);
	XML_SetElementHandler(parser, start_element, end_element);
	XML_SetCharacterDataHandler(parser, add_text);
	XML_SetStartDoctypeDeclHandler(parser, start_doctype);
	if (text.size > PACKAGE_TEXT_MAX)
		return fail_as(err, ERROR_TOO_LARGE, "line 1: the text is too long");
	if (XML_Parse(parser, text.data, (int)text.size, XML_TRUE) == XML_STATUS_OK)
		return 0;
	return fail_as(err, reader->fault ? reader->fault_kind : ERROR_INVALID, "line %lu: %s",
		       current_line(parser),
		       reader->fault ? reader->fault : XML_ErrorString(XML_GetErrorCode(parser)));
}

int xml_to_json(struct bytes text, json_object **out, struct error *err)
{
	struct reader reader = { .parser = XML_ParserCreate(NULL) };
	if (!reader.parser)
		return fail_memory(err);
	int status = parse(&reader, text, err);
	XML_ParserFree(reader.parser);
	for (size_t i = 0; i < DEPTH_MAX; i++)
		buffer_free(&reader.texts[i]);
	*out = status < 0 ? NULL : json_object_get(reader.root);
	json_object_put(reader.root);
	return status;
}

int package_read_xml(struct package *package, struct package_file *file, json_object **out,
		     struct error *err)
{
	char *text;
	if (package_read_text(package, file, &text, err) < 0)
		return -1;
	return xml_to_json(text_bytes(text), out, err) < 0 ? fail_context(err, "%s", file->path)
							   : 0;
}

static json_object *next_named(json_object *element, struct bytes name, size_t *index)
{
	json_object *children = json_object_object_get(element, "children");
	while (*index < json_count(children)) {
		json_object *child = json_object_array_get_idx(children, (*index)++);
		const char *own = xml_name(child);
		if (!name.data || (strncmp(own, name.data, name.size) == 0 && !own[name.size]))
			return child;
	}
	return NULL;
}

json_object *xml_next(json_object *element, const char *name, size_t *index)
{
	return next_named(element, name ? text_bytes(name) : (struct bytes){ 0 }, index);
}

json_object *xml_child(json_object *element, const char *path)
{
	for (size_t size; *path; path += size + (path[size] == '/')) {
		size = strcspn(path, "/");
		element = next_named(element, (struct bytes){ path, size }, &(size_t){ 0 });
	}
	return element;
}

json_object *xml_attributes(json_object *element)
{
	return json_object_object_get(element, "attributes");
}

const char *xml_attribute(json_object *element, const char *name, const char *fallback)
{
	json_object *value = json_object_object_get(xml_attributes(element), name);
	return value ? json_object_get_string(value) : fallback;
}

const char *xml_name(json_object *element)
{
	return json_text_at(element, "name", "");
}

const char *xml_text(json_object *element)
{
	return json_text_at(element, "text", "");
}

int xml_line(json_object *element)
{
	return json_object_get_int(json_object_object_get(element, "line"));
}
