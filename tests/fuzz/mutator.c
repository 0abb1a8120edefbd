/* Most changes to the bytes of JSON only break its syntax. So most mutations here pick a line that
 * is a JSON object, and change one value in it. Only libFuzzer's build has this file. */
#include "tests/fuzz/fuzz.h"

#define MAX_NODES 512

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

/* A value, and where it is: in a field of an object, or else at an index of an array. */
struct node {
	json_object *parent, *value;
	const char *field;
	size_t index;
};

struct nodes {
	struct node items[MAX_NODES];
	size_t count;
};

static size_t below(unsigned *seed, size_t bound)
{
	return (size_t)rand_r(seed) % bound;
}

/* NOLINTNEXTLINE(misc-no-recursion): the parser bounds the depth. */
static void gather(struct nodes *nodes, struct node node)
{
	if (node.parent && nodes->count < MAX_NODES)
		nodes->items[nodes->count++] = node;
	if (json_object_is_type(node.value, json_type_object)) {
		json_object_object_foreach (node.value, field, value)
			gather(nodes, (struct node){ node.value, value, field, 0 });
	} else if (json_object_is_type(node.value, json_type_array)) {
		for (size_t i = 0; i < json_object_array_length(node.value); i++)
			gather(nodes,
			       (struct node){ node.value, json_object_array_get_idx(node.value, i),
					      NULL, i });
	}
}

/* libFuzzer's own mutation, which knows the dictionary and the words that were compared. */
static json_object *mutated_text(struct bytes text)
{
	auto_buffer struct buffer copy = { 0 };
	buffer_append(&copy, text.data, text.size);
	size_t room = text.size + 300;
	require(buffer_reserve(&copy, room));
	size_t size = LLVMFuzzerMutate((uint8_t *)copy.data, text.size, room);
	auto_json json_object *list = json_object_new_array();
	json_add_bytes(list, NULL, (struct bytes){ copy.data, size }, ENCODING_UTF8);
	return json_object_get(json_object_array_get_idx(list, 0));
}

static json_object *copy_of(json_object *value)
{
	json_object *copy = NULL;
	if (value)
		json_object_deep_copy(value, &copy, NULL);
	return copy;
}

static json_object *odd_value(unsigned *seed)
{
	static const char values[] =
		"[null,true,false,0,1,-1,2,0.5,1e-9,1000,65537,2147483648,9223372036854775807,"
		"-9223372036854775808,18446744073709551616,1e999,-1e999,\"\",\"\\u0000\",\"nan\","
		"[],{},[null],[\"\"],[{}],[[]],{\"\":null}]";
	auto_json json_object *list = fuzz_json(text_bytes(values));
	return copy_of(
		json_object_array_get_idx(list, below(seed, json_object_array_length(list))));
}

static json_object *new_value(const struct nodes *nodes, json_object *old, unsigned *seed)
{
	if (json_object_is_type(old, json_type_string) && below(seed, 4))
		return mutated_text(json_bytes(old));
	return below(seed, 2) ? odd_value(seed)
			      : copy_of(nodes->items[below(seed, nodes->count)].value);
}

static void add_sibling(const struct node *node, json_object *value, unsigned *seed)
{
	auto_json json_object *field =
		node->field ? mutated_text(text_bytes(below(seed, 2) ? node->field : "")) : NULL;
	json_add(node->parent, json_object_get_string(field), value);
}

static void change(const struct nodes *nodes, unsigned *seed)
{
	const struct node *node = &nodes->items[below(seed, nodes->count)];
	size_t kind = below(seed, 8);
	if (kind == 0 && node->field)
		json_object_object_del(node->parent, node->field);
	else if (kind == 0)
		json_object_array_del_idx(node->parent, node->index, 1);
	else if (kind == 1)
		add_sibling(node, copy_of(node->value), seed);
	else if (kind == 2)
		add_sibling(node, new_value(nodes, node->value, seed), seed);
	else if (node->field)
		json_add(node->parent, node->field, new_value(nodes, node->value, seed));
	else
		json_object_array_put_idx(node->parent, node->index,
					  new_value(nodes, node->value, seed));
}

/* One of the lines that start with a brace, or an empty one. */
static struct bytes pick_line(struct bytes input, unsigned *seed)
{
	struct bytes picked = { input.data, 0 };
	for (size_t count = 0; input.size;) {
		struct bytes line = take_until(&input, '\n');
		if (line.size && *line.data == '{' && !below(seed, ++count))
			picked = line;
	}
	return picked;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
	struct bytes line = pick_line((struct bytes){ (const char *)data, size }, &seed);
	auto_json json_object *json = below(&seed, 4) ? fuzz_json(line) : NULL;
	struct nodes nodes;
	nodes.count = 0;
	gather(&nodes, (struct node){ .value = json });
	if (!nodes.count)
		return LLVMFuzzerMutate(data, size, max_size);
	change(&nodes, &seed);
	struct bytes text = json_serialise(json);
	size_t start = (size_t)(line.data - (const char *)data), end = start + line.size;
	if (size - line.size + text.size > max_size)
		return LLVMFuzzerMutate(data, size, max_size);
	memmove(data + start + text.size, data + end, size - end);
	memcpy(data + start, text.data, text.size);
	return size - line.size + text.size;
}
