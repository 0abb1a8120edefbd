#include "fcgi/piston/requirements.h"

#include <string.h>

#include "engine/packages/pip.h"

bool requirements_suit(const struct language *language)
{
	return strcmp(language->id, *language->dialect ? "python" : "python3") == 0;
}

const struct job_file *requirements_file(const struct program *program)
{
	for (size_t i = 1; requirements_suit(program->language) && i < program->files.count; i++)
		if (strcasecmp(program->files.items[i].name, "requirements.txt") == 0)
			return &program->files.items[i];
	return NULL;
}

static int add_to_path(struct arena *arena, struct strings *env, struct error *err)
{
	const char **items = arena_array(arena, env->count + 1, sizeof *items);
	if (!items)
		return fail_memory(err);
	for (size_t i = 0; i < env->count; i++)
		items[i] = env->items[i];
	items[env->count] = "PYTHONPATH=/layer";
	*env = (struct strings){ items, env->count + 1 };
	return 0;
}

int requirements_add(struct job *job, const struct settings *settings, struct arena *arena,
		     struct error *err)
{
	const struct job_file *file = requirements_file(&job->program);
	struct packages *packages = &job->packages;
	if (file && settings->allow_requirements &&
	    requirements_parse(file->content, arena, &packages->names, err) < 0)
		return -1;
	if (!packages->names.count)
		return 0;
	return pip_prepare(packages, settings, PIP_AS_PATH, err) < 0
		       ? -1
		       : add_to_path(arena, &job->program.env, err);
}
