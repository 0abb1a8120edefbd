#include "cli/webserver/template.h"

#include <assert.h>
#include <limits.h>
#include <string.h>

#include "lib/files.h"
#include "lib/scope.h"
#include "lib/units.h"

#define MAX_DEPTH 8

struct rendering {
	const char *dir, *path; /* of the templates, and of the one being read */
	const struct template_values *values;
	struct buffer *out;
	int depth;
	const struct buffer *list, *item; /* within @*NAME@: that value, and its line for now */
};

static int find_value(const struct template_values *values, const char *name, size_t size)
{
	for (size_t i = 0; i < values->count; i++)
		if (strncmp(values->items[i].name, name, size) == 0 && !values->items[i].name[size])
			return (int)i;
	return -1;
}

struct buffer *template_value(struct template_values *values, const char *name)
{
	int index = find_value(values, name, strlen(name));
	if (index >= 0)
		return &values->items[index].text;
	assert(values->count < TEMPLATE_MAX_VALUES);
	values->items[values->count] = (struct template_value){ .name = name };
	return &values->items[values->count++].text;
}

void template_values_free(struct template_values *values)
{
	while (values->count)
		buffer_free(&values->items[--values->count].text);
}

void template_append_literal(struct buffer *out, const char *text, size_t size)
{
	for (size_t i = 0; i < size; i++)
		buffer_printf(out, strchr(".+*[]", text[i]) ? "\\%c" : "%c", text[i]);
}

/* If `*text` starts with "NAME@", moves past that, sets `value` and returns 1. */
static int take_value(const struct rendering *rendering, const char **text,
		      const struct buffer **value, struct error *err)
{
	size_t size = strspn(*text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789");
	if (!size || (*text)[size] != '@')
		return 0;
	int index = find_value(rendering->values, *text, size);
	if (index < 0)
		return fail(err, "there is no value for @%.*s@", (int)size, *text);
	*value = &rendering->values->items[index].text;
	if (rendering->item && *value == rendering->list)
		*value = rendering->item;
	*text += size + 1;
	return (*value)->failed ? fail_memory(err) : 1;
}

static int substitute(const struct rendering *rendering, const char *line, struct error *err)
{
	struct buffer *out = rendering->out;
	bool is_blank = !*line;
	size_t start = out->size;
	while (*line) {
		const struct buffer *value = NULL;
		char letter = *line++;
		if (letter == '@' && take_value(rendering, &line, &value, err) < 0)
			return -1;
		buffer_append(out, value ? buffer_text(value) : &letter, value ? value->size : 1);
	}
	if (is_blank || (out->size > start && out->data[out->size - 1] != '\n'))
		buffer_append_text(out, "\n");
	return 0;
}

/* Moves `line` past its conditions. Returns 1 if all hold. */
static int check_conditions(const struct rendering *rendering, const char **line, struct error *err)
{
	while (**line == '@' && ((*line)[1] == '?' || (*line)[1] == '!')) {
		bool wants_text = (*line)[1] == '?';
		const struct buffer *value = NULL;
		*line += 2;
		if (take_value(rendering, line, &value, err) < 0)
			return -1;
		if (!value)
			return fail(err, "a condition has no name");
		if (wants_text != (value->size > 0))
			return 0;
	}
	return 1;
}

/* NOLINTBEGIN(misc-no-recursion): MAX_DEPTH bounds it */
static int render_file(struct rendering rendering, const char *name, size_t name_size,
		       struct error *err);

static int render_once(const struct rendering *rendering, const char *line, struct error *err)
{
	if (strncmp(line, "@<", 2) == 0)
		return render_file(*rendering, line + 2, strcspn(line + 2, "@"), err);
	return substitute(rendering, line, err) < 0 ? fail_context(err, "%s", rendering->path) : 0;
}

static int render_repeated(struct rendering rendering, const char *line, struct error *err)
{
	const struct buffer *list = NULL;
	if (take_value(&rendering, &line, &list, err) < 0)
		return fail_context(err, "%s", rendering.path);
	if (!list)
		return fail(err, "%s: a repetition has no name", rendering.path);
	for (const char *rest = buffer_text(list); *rest; rest += *rest == '\n') {
		auto_buffer struct buffer item = { 0 };
		size_t size = strcspn(rest, "\n");
		buffer_append(&item, rest, size);
		rendering.list = list;
		rendering.item = &item;
		if (render_once(&rendering, line, err) < 0)
			return -1;
		rest += size;
	}
	return 0;
}

static int render_file(struct rendering rendering, const char *name, size_t name_size,
		       struct error *err)
{
	char path[PATH_MAX];
	snprintf(path, sizeof path, "%s/%.*s", rendering.dir, (int)name_size, name);
	rendering.path = path;
	if (++rendering.depth > MAX_DEPTH)
		return fail(err, "%s includes itself", path);
	auto_buffer struct buffer text = { 0 };
	if (file_read(AT_FDCWD, path, MIB, &text, err) < 0)
		return -1;
	for (char *rest = text.data; rest && *rest;) {
		const char *line = strsep(&rest, "\n");
		int holds = check_conditions(&rendering, &line, err);
		if (holds < 0)
			return fail_context(err, "%s", path);
		if (holds &&
		    (strncmp(line, "@*", 2) == 0 ? render_repeated(rendering, line + 2, err)
						 : render_once(&rendering, line, err)) < 0)
			return -1;
	}
	return rendering.out->failed ? fail_memory(err) : 0;
}
/* NOLINTEND(misc-no-recursion) */

int template_render(const char *dir, const char *name, const struct template_values *values,
		    struct buffer *out, struct error *err)
{
	struct rendering rendering = { .dir = dir, .values = values, .out = out };
	return render_file(rendering, name, strlen(name), err);
}
