#include "engine/problems/description/node.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#define MAX_TEXTS 10000

void node_check(const struct node *node, int status, const struct error *err)
{
	struct reading *reading = node->reading;
	if (status >= 0 || reading->failed)
		return;
	reading->failed = true;
	*reading->err = *err;
	for (; node->parent; node = node->parent) {
		struct error rest = *reading->err;
		if (node->name)
			error_set(reading->err, rest.kind, "%s.%s", node->name, rest.text);
		else
			error_set(reading->err, rest.kind, "%s[%zu].%s", node->parent->name,
				  node->index, rest.text);
		node = node->name ? node : node->parent;
	}
}

void node_refuse(const struct node *node, const char *format, ...)
{
	struct error err = { .kind = ERROR_INVALID };
	va_list args;
	va_start(args, format);
	vsnprintf(err.text, sizeof err.text, format, args);
	va_end(args);
	node_check(node, -1, &err);
}

void node_require(const struct node *node, const char *name)
{
	if (!node_has(node, name))
		node_refuse(node, "%s is required", name);
}

static bool is_among(const char *name, const char *names)
{
	for (size_t size; (size = strcspn(names, " ")); names += size + (names[size] == ' '))
		if (strncmp(name, names, size) == 0 && !name[size])
			return true;
	return false;
}

void node_allow(const struct node *node, const char *names)
{
	if (!node->json)
		return;
	json_object_object_foreach (node->json, name, value)
		if (value && !is_among(name, names))
			node_refuse(node, "%.80s is not a field here", name);
}

void *node_allocate(const struct node *node, size_t count, size_t size)
{
	struct reading *reading = node->reading;
	void *room = reading->failed ? NULL : arena_array(reading->arena, count, size);
	if (!room && !reading->failed)
		error_set(reading->err, ERROR_SYSTEM, "out of memory");
	reading->failed |= !room;
	return room;
}

static struct node child(const struct node *node, const char *name, json_type type)
{
	struct error err;
	struct node found = { node->reading, NULL, node, name, 0 };
	node_check(node, json_get(node->json, name, type, &found.json, &err), &err);
	return found;
}

struct node node_object(const struct node *node, const char *name)
{
	return child(node, name, json_type_object);
}

struct node node_list(const struct node *node, const char *name, size_t most)
{
	struct node list = child(node, name, json_type_array);
	if (json_count(list.json) > most) {
		node_refuse(node, "%s must have at most %zu items", name, most);
		list.json = NULL;
	}
	return list;
}

struct node node_item(const struct node *list, size_t index)
{
	json_object *json = json_object_array_get_idx(list->json, index);
	if (!json_object_is_type(json, json_type_object)) {
		node_refuse(list->parent, "%s[%zu] must be an object", list->name, index);
		json = NULL;
	}
	return (struct node){ list->reading, json, list, NULL, index };
}

void node_text(const struct node *node, const char *name, const char **out)
{
	struct error err;
	node_check(node, json_get_text(node->json, name, out, &err), &err);
}

void node_texts(const struct node *node, const char *name, struct strings *out)
{
	struct error err;
	node_check(node,
		   json_get_texts(node->json, name, MAX_TEXTS, node->reading->arena, out, &err),
		   &err);
}

void node_arguments(const struct node *node, const char *name, struct strings *out)
{
	node_texts(node, name, out);
	const char *fault = node_has(node, name) ? program_arguments_fault(*out) : NULL;
	if (fault)
		node_refuse(node, "%s %s", name, fault);
}

void node_file_name(const struct node *node, const char *name, const char **out)
{
	const char *text = NULL;
	struct error err;
	node_text(node, name, &text);
	if (text && file_name_check(node->reading->arena, text_bytes(text), out, &err) < 0)
		node_check(node, fail_context(&err, "%s '%.80s'", name, text), &err);
}

void node_flag(const struct node *node, const char *name, bool *out)
{
	struct error err;
	node_check(node, json_get_bool(node->json, name, out, &err), &err);
}

int node_choice(const struct node *node, const char *name, const char *const *names, size_t count,
		int fallback)
{
	struct error err;
	node_check(node, json_get_choice(node->json, name, names, count, &fallback, &err), &err);
	return fallback;
}

void node_number(const struct node *node, const char *name, double least, double most, double *out)
{
	struct error err;
	double number = 0;
	int found = json_get_number(node->json, name, &number, &err);
	node_check(node, found, &err);
	if (found > 0 && (number < least || number > most))
		node_refuse(node, "%s must be from %g to %g", name, least, most);
	else if (found > 0)
		*out = number;
}

void node_integer(const struct node *node, const char *name, int64_t least, int64_t most,
		  int64_t *out)
{
	json_object *json = child(node, name, json_type_int).json;
	int64_t number = json_object_get_int64(json);
	if (json && (number < least || number > most))
		node_refuse(node, "%s must be from %" PRId64 " to %" PRId64, name, least, most);
	else if (json)
		*out = number;
}

static double bound(json_object *json, double absent)
{
	if (!json)
		return absent;
	return json_object_is_type(json, json_type_int) ||
			       json_object_is_type(json, json_type_double)
		       ? json_number(json)
		       : NAN;
}

void node_bounds(const struct node *node, const char *name, double *least, double *most)
{
	json_object *list = child(node, name, json_type_array).json;
	if (!list)
		return;
	*least = bound(json_object_array_get_idx(list, 0), -INFINITY);
	*most = bound(json_object_array_get_idx(list, 1), INFINITY);
	if (json_count(list) != 2 || !(*least <= *most))
		node_refuse(node, "%s must be [least, most]", name);
}
