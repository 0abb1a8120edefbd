/* XML as a tree of JSON values.
 * Trust: the text is a stranger's. Depth and elements are bounded, a document that declares an
 * entity is refused, and nothing outside it is read. */
#pragma once

#include "engine/problems/package/package.h"
#include "lib/json/json.h"

/* Gives the root element, which the caller releases. An error starts with "line N: ". An element is
 * {"name", "line", "attributes": {NAME: TEXT}, "text", "children": [ELEMENT]}, and its text has no
 * white space at either end. The yaml_get_ functions can read numbers from its attributes. */
[[nodiscard]] int xml_to_json(struct bytes text, json_object **out, struct error *err);
/* An error starts with the file's path. */
[[nodiscard]] int package_read_xml(struct package *package, struct package_file *file,
				   json_object **out, struct error *err);

/* Each of these takes a NULL element, and then finds nothing. */

/* Follows a path of names, such as "assets/checker/source", by the first child of each name. */
json_object *xml_child(json_object *element, const char *path);
/* The next child of that name, or of any if `name` is NULL. Start with `*index` at 0. */
json_object *xml_next(json_object *element, const char *name, size_t *index);
json_object *xml_attributes(json_object *element);
const char *xml_attribute(json_object *element, const char *name, const char *fallback);
/* "" if there is none. */
const char *xml_name(json_object *element);
const char *xml_text(json_object *element);
int xml_line(json_object *element);
