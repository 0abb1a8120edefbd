/* CMS's checkers, managers and generators. */
#include "engine/problems/import/cms/cms.h"
#include "lib/scope.h"

#define MAX_NEIGHBOURS 100
#define FIRST_LINE_BYTES 128
#define MAX_PROCESSES 4

bool cms_has_stem(const char *name, const char *const *stems)
{
	for (; *stems; stems++)
		if (strncmp(name, *stems, strlen(*stems)) == 0 &&
		    strrchr(name, '.') == name + strlen(*stems))
			return true;
	return false;
}

/* Those of a folder's files that belong to one program. */
struct found {
	struct package_children folder;
	struct package_file *source, *binary;
	bool has_other_source; /* in no language that is installed */
};

static int find_program(struct draft *draft, const char *folder, const char *const *stems,
			struct found *found, struct error *err)
{
	*found = (struct found){ 0 };
	if (package_list(draft->package, folder, PACKAGE_LEXICOGRAPHIC, &found->folder, err) < 0)
		return -1;
	for (size_t i = 0; i < found->folder.count; i++) {
		struct package_file *file = found->folder.items[i].file;
		if (file && name_is_among(file->name, stems))
			found->binary = file;
		else if (!file || !cms_has_stem(file->name, stems))
			continue;
		else if (!draft_language_of(draft, file->name))
			found->has_other_source = true;
		else if (!found->source)
			found->source = file;
		package_use(file);
	}
	return found->source || found->binary || found->has_other_source;
}

static bool is_library(const struct language *language, const char *name)
{
	return name_ends_with(name, ".h") || name_ends_with(name, ".hpp") ||
	       (language && !language_is_compiled(language) && language_is_source(language, name));
}

static json_object *from_source(struct draft *draft, const struct found *found, struct error *err)
{
	const struct language *language = draft_language_of(draft, found->source->name);
	json_object *program = draft_program(draft, found->source->path, NULL, err);
	for (size_t i = 0; program && i < found->folder.count && i < MAX_NEIGHBOURS; i++) {
		struct package_file *file = found->folder.items[i].file;
		if (!file || !is_library(language, file->name))
			continue;
		draft_add_to_program(program, file, file->name);
		/* CMS's copy of it speaks CMS's convention only then. */
		if (strcmp(file->name, "testlib.h") == 0 && language_is_source(language, "a.cpp"))
			json_add_text(draft_list(program, "compile_args"), NULL, "-DCMS");
	}
	return program;
}

/* The last word of `#!/usr/bin/env python3` or `#!/bin/sh -e` that names a language. */
static const char *find_interpreter(struct draft *draft, char *line)
{
	const char *name = "an unknown language";
	char *rest;
	line[strcspn(line, "\n")] = '\0';
	for (char *word = line + 2; (word = strtok_r(word, " \t\r", &rest)); word = NULL)
		if (*word != '-' && strcmp(name = basename(word), "env") != 0 &&
		    draft_language_named(draft, name))
			break;
	return name;
}

static json_object *from_binary(struct draft *draft, struct package_file *file, struct error *err)
{
	auto_buffer struct buffer start = { 0 };
	if (package_read_start(draft->package, file, FIRST_LINE_BYTES, &start, err) < 0)
		return NULL;
	if (strncmp(buffer_text(&start), "#!", 2) == 0)
		return draft_program(draft, file->path, find_interpreter(draft, start.data), err);
	if (strncmp(buffer_text(&start), "\177ELF", 4) != 0) {
		error_set(err, ERROR_UNSUPPORTED,
			  "%s is no program for Linux, and has no source beside it", file->path);
		return NULL;
	}
	json_object *program = json_object_new_object();
	draft_add_to_program(program, file, file->name);
	json_add_text(draft_list(program, "run_command"), NULL,
		      arena_printf(draft->arena, "./%s", file->name));
	/* One that is not static after all finds the usual libraries there. */
	if (draft_language_named(draft, "cpp"))
		json_add_text(program, "language", "cpp");
	return program;
}

/* Returns 0 if there is no such program. */
static int read_program(struct draft *draft, const char *folder, const char *const *stems,
			json_object **program, struct error *err)
{
	struct found found;
	int status = find_program(draft, folder, stems, &found, err);
	if (status <= 0)
		return status;
	if (!found.source && !found.binary)
		return fail_as(err, ERROR_UNSUPPORTED, "%s/%s is in no language that is installed",
			       folder, stems[0]);
	*program = found.source ? from_source(draft, &found, err)
				: from_binary(draft, found.binary, err);
	return *program ? 1 : -1;
}

static int read_judge(struct draft *draft, const char *name, const char *older,
		      json_object **program, struct error *err)
{
	int status = read_program(draft, "check", NAMES(name), program, err);
	if (status == 0)
		status = read_program(draft, "cor", NAMES(older), program, err);
	if (status > 0)
		json_add_text(*program, "convention", "cms");
	return status;
}

/* Without `user_io`, a stub decides; cms_read_sol sees to that. */
static int read_communication(struct cms *cms, json_object *manager, struct error *err)
{
	static const char *const kinds[] = { "std_io", "fifo_io" };
	int64_t processes = 1;
	int kind = -1;
	if (yaml_get_integer(cms->task, "num_processes", 1, MAX_PROCESSES, &processes, err) < 0 ||
	    json_get_choice(cms->task, "user_io", kinds, COUNT_OF(kinds), &kind, err) < 0)
		return fail_context(err, "task.yaml");
	json_add_int(manager, "processes", processes);
	if (kind >= 0)
		json_add_bool(manager, "fifos", kind);
	return 0;
}

int cms_read_judge(struct cms *cms, struct error *err)
{
	struct draft *draft = cms->draft;
	json_object *program;
	int status = cms->output_only ? 0 : read_judge(draft, "manager", "manager", &program, err);
	cms->has_manager = status > 0;
	if (cms->has_manager)
		return read_communication(cms, json_add(draft->description, "interactor", program),
					  err);
	if (status == 0 && (status = read_judge(draft, "checker", "correttore", &program, err)) > 0)
		json_add(draft_list(draft->description, "checkers"), NULL, program);
	return status < 0 ? -1 : 0;
}

int cms_need_generator(struct cms *cms, struct error *err)
{
	json_object *programs = draft_list(cms->draft->description, "programs"), *program;
	if (json_count(programs))
		return 0;
	int status =
		read_program(cms->draft, "gen", NAMES("generator", "generatore"), &program, err);
	if (status <= 0)
		return status < 0 ? -1 : fail_invalid(err, "gen/ has no generator");
	json_add_text(program, "name", "generator");
	return json_add(programs, NULL, program) ? 0 : fail_memory(err);
}
