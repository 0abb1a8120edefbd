#include "fcgi/fusion/datasets/task.h"

#include <stdio.h>

#include "fcgi/fusion/datasets/extract.h"
#include "fcgi/fusion/datasets/submit.h"
#include "fcgi/fusion/harness.h"

#define MAX_CUSTOM_VALUES 100000

/* Moves `path` past its first name, and to NULL after its last. */
static void next_name(const char **path, char name[static 64])
{
	size_t size = strcspn(*path, ".");
	snprintf(name, 64, "%.*s", (int)size, *path);
	*path = (*path)[size] ? *path + size + 1 : NULL;
}

json_object *json_at(json_object *object, const char *path)
{
	for (char name[64]; path; object = json_object_object_get(object, name))
		next_name(&path, name);
	return object;
}

void json_put_at(json_object *object, const char *path, json_object *value)
{
	char name[64];
	for (next_name(&path, name); path; next_name(&path, name)) {
		json_object *inner = json_object_object_get(object, name);
		object = json_object_is_type(inner, json_type_object)
				 ? inner
				 : json_add(object, name, json_object_new_object());
	}
	json_add(object, name, value);
}

const char *json_text_at(json_object *object, const char *path, const char *fallback)
{
	json_object *value = json_at(object, path);
	return json_object_is_type(value, json_type_string) ? json_object_get_string(value)
							    : fallback;
}

json_object *task_column(struct task *task, const char *path, json_type type)
{
	json_object *value = json_at(task->row, path);
	if (json_object_is_type(value, type))
		return value;
	scratch_fail(&task->scratch, ERROR_SYSTEM, "the row needs a column %s of type %s", path,
		     json_type_to_name(type));
	return NULL;
}

const char *task_text(struct task *task, const char *path)
{
	json_object *value = task_column(task, path, json_type_string);
	/* Whatever followed would be lost, and it could be a test. */
	if (value && strlen(json_object_get_string(value)) != json_bytes(value).size)
		scratch_fail(&task->scratch, ERROR_SYSTEM, "the row's %s has a null byte", path);
	return value ? json_object_get_string(value) : "";
}

struct strings task_texts(struct task *task, const char *path)
{
	struct strings texts = { 0 };
	struct error err;
	if (task_column(task, path, json_type_array) &&
	    json_get_texts(task->row, path, SIZE_MAX, &task->scratch.arena, &texts, &err) < 0)
		scratch_fail(&task->scratch, ERROR_SYSTEM, "the row's %s", err.text);
	return texts;
}

bool task_wants(const struct task *task, const char *path)
{
	return json_object_get_boolean(json_at(task->config, path));
}

bool task_is_chinese(const struct task *task)
{
	return strcmp(json_text_at(task->config, "locale", ""), "zh") == 0;
}

static struct blocks read_custom_blocks(struct scratch *scratch, struct buffer *printed)
{
	auto_json json_object *list = NULL;
	struct error err;
	if (json_parse(printed, MAX_CUSTOM_VALUES, 2, &list, &err) < 0 ||
	    !json_object_is_type(list, json_type_array)) {
		scratch_fail(scratch, ERROR_SYSTEM, "custom_extract_logic gave no list of blocks");
		return (struct blocks){ 0 };
	}
	size_t count = json_object_array_length(list);
	struct blocks blocks = { scratch_array(scratch, count, sizeof *blocks.items), 0 };
	while (blocks.items && blocks.count < count) {
		json_object *block = json_object_array_get_idx(list, blocks.count);
		blocks.items[blocks.count++] = (struct block){
			.priority = json_object_get_int(json_at(block, "priority")),
			.language = text_join(scratch, json_text_at(block, "language", "")),
			.code = text_join(scratch, json_text_at(block, "code", "")),
		};
	}
	return blocks;
}

/* The logic is the caller's code, so it runs in a box. */
static struct blocks run_custom_logic(struct task *task, const char *logic, const char *text)
{
	auto_json json_object *order = json_object_new_object();
	json_add_text(order, "logic", logic);
	json_add_text(order, "completion", text);
	json_add(order, "tags", blocks_describe_tags());
	struct run_request request = { .id = "python",
				       .code = harness_custom_extract,
				       .input = json_serialise(order),
				       .timeouts_s = { RUN_DEFAULT_TIMEOUT, RUN_DEFAULT_TIMEOUT } };
	auto_run struct run run = RUN_EMPTY;
	if (!submit_run(task, &request, &run))
		return (struct blocks){ 0 };
	struct output *outputs = run.result.run.outputs;
	if (run.result.verdict == VERDICT_OK)
		return read_custom_blocks(&task->scratch, &outputs[STREAM_STDOUT].kept);
	struct bytes said = buffer_bytes(&outputs[STREAM_STDERR].kept);
	scratch_fail(&task->scratch, ERROR_SYSTEM, "custom_extract_logic failed (%s): %s",
		     verdict_names[run.result.verdict],
		     said.data + (said.size > 400 ? said.size - 400 : 0));
	return (struct blocks){ 0 };
}

const char *task_extract(struct task *task, const char *text, const char *target)
{
	const char *logic = json_text_at(task->config, "custom_extract_logic", "");
	struct blocks custom = *logic ? run_custom_logic(task, logic, text) : (struct blocks){ 0 };
	return extract_default(&task->scratch, text, target, custom);
}
