#include "engine/compile/testlib.h"

static bool contains(struct bytes text, const char *part)
{
	return text.size && memmem(text.data, text.size, part, strlen(part));
}

/* Other programs must not get the header, since nothing may come before a precompiled one. */
static bool has_old_copy(struct job_files files)
{
	for (const struct job_file *file = files.items; file < files.items + files.count; file++)
		if ((strstr(file->name, "testlib") || contains(file->content, "testlib")) &&
		    contains(file->content, "uint64_t") && !contains(file->content, "stdint"))
			return true;
	return false;
}

int testlib_add_header(struct program *program, struct arena *arena, struct error *err)
{
	if (!language_is_source(program->language, "check.cpp") || !has_old_copy(program->files))
		return 0;
	struct strings given = program->compile_args;
	const char **items = arena_array(arena, given.count + 2, sizeof *items);
	if (!items)
		return fail_memory(err);
	items[0] = "-include";
	items[1] = "cstdint";
	for (size_t i = 0; i < given.count; i++)
		items[2 + i] = given.items[i];
	program->compile_args = (struct strings){ items, given.count + 2 };
	return 0;
}
