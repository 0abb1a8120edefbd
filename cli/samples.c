#include "cli/samples.h"

#include <ctype.h>
#include <string.h>

#include "engine/job.h"
#include "lib/scope.h"
#include "lib/units.h"

#define MAX_ITEMS 4096

static void show_output(const char *label, const struct stage_result *stage)
{
	if (stage->verdict != VERDICT_SKIPPED)
		fprintf(stderr, "--- %s: %s, %.2f s, %lld KiB\n%.4000s%.4000s%s\n", label,
			verdict_names[stage->verdict], (double)stage->cpu_us / US_PER_S,
			(long long)stage->memory_kb,
			buffer_text(&stage->outputs[STREAM_STDOUT].kept),
			buffer_text(&stage->outputs[STREAM_STDERR].kept),
			stage->fault ? stage->fault : "");
}

/* The first X.Y or X.Y.Z in `text`, as three numbers. */
static bool find_version(const char *text, char version[static 64])
{
	for (const char *at = text; *at; at++) {
		char *end;
		if (!isdigit((unsigned char)*at))
			continue;
		long parts[3] = { strtol(at, &end, 10), 0, 0 };
		int count = 1;
		for (; count < 3 && *end == '.' && isdigit((unsigned char)end[1]); count++)
			parts[count] = strtol(end + 1, &end, 10);
		if (count > 1)
			return snprintf(version, 64, "%ld.%ld.%ld", parts[0], parts[1], parts[2]) >
			       0;
		at = end - 1;
	}
	return false;
}

static int ask_version(struct caller *caller, const struct language *language, json_object *fields,
		       struct error *err)
{
	auto_arena struct arena arena = { 0 };
	struct job job = job_default(caller->settings, language);
	job.program.files =
		(struct job_files){ &(struct job_file){ .name = language->default_file }, 1 };
	/* As a compile stage, it has the roomier limits and needs no GPU. */
	struct stage stage = { .program = &job.program,
			       .kind = STAGE_COMPILE,
			       .output = job.output };
	if (json_get_texts(fields, "version_command", MAX_ITEMS, &arena, &stage.command, err) < 0)
		return -1;
	if (!stage.command.count)
		return 0;
	__attribute__((cleanup(stage_result_free))) struct stage_result result = STAGE_SKIPPED;
	if (stage_run(caller, &stage, &result, err) < 0)
		return -1;
	char version[64];
	if (!find_version(buffer_text(&result.outputs[STREAM_STDOUT].kept), version) &&
	    !find_version(buffer_text(&result.outputs[STREAM_STDERR].kept), version)) {
		show_output("version_command", &result);
		return fail(err, "the version_command of %s printed no version", language->id);
	}
	json_add_text(fields, "version", version);
	return 0;
}

static int ask_versions_of(struct caller *caller, const struct language *language,
			   json_object *fields, struct error *err)
{
	if (ask_version(caller, language, fields, err) < 0)
		return -1;
	if (!json_object_object_get(fields, "version"))
		return fail_invalid(err, "%s needs a version_command", language->native_id);
	json_object *dialects = json_object_object_get(fields, "dialects");
	if (!dialects)
		return 0;
	json_object_object_foreach (dialects, dialect, list)
		for (size_t i = 0; i < json_object_array_length(list); i++)
			if (ask_version(caller, language, json_object_array_get_idx(list, i), err) <
			    0)
				return fail_context(err, "%s", dialect);
	return 0;
}

int samples_find_versions(struct caller *caller, const struct manifest *manifest, struct error *err)
{
	json_object *list = json_object_object_get(manifest->json, "languages");
	for (size_t i = 0; i < json_object_array_length(list); i++) {
		json_object *fields = json_object_array_get_idx(list, i);
		const char *id = json_object_get_string(json_object_object_get(fields, "id"));
		const struct language *language = manifest->languages;
		while (language && strcmp(language->native_id, id) != 0)
			language = language->next;
		if (language && ask_versions_of(caller, language, fields, err) < 0)
			return -1;
	}
	return 0;
}

static int read_file(json_object *fields, struct arena *arena, struct job_file *file,
		     struct error *err)
{
	struct strings lines = { 0 };
	struct bytes name = { 0 };
	if (json_get_bytes(fields, "name", &name, err) < 0 ||
	    (name.data && file_name_check(arena, name, &file->name, err) < 0) ||
	    json_get_texts(fields, "lines", MAX_ITEMS, arena, &lines, err) < 0)
		return -1;
	auto_buffer struct buffer text = { 0 };
	for (size_t i = 0; i < lines.count; i++)
		buffer_printf(&text, "%s\n", lines.items[i]);
	file->content = (struct bytes){ arena_printf(arena, "%s", buffer_text(&text)), text.size };
	return file->content.data ? 0 : fail_memory(err);
}

static int read_job(const struct caller *caller, const struct manifest *manifest,
		    json_object *sample, struct arena *arena, struct job *job, struct error *err)
{
	const char *id = "", *dialect = "";
	json_object *list = NULL;
	if (json_get_text(sample, "language", &id, err) < 0 ||
	    json_get_text(sample, "dialect", &dialect, err) < 0 ||
	    json_get(sample, "files", json_type_array, &list, err) < 0)
		return -1;
	const struct language *language = manifest->languages;
	while (language &&
	       (strcmp(language->dialect, dialect) != 0 || !language_is_named(language, id)))
		language = language->next;
	if (!language || !list || !json_object_array_length(list))
		return fail_invalid(err, "it needs files, and a language that the manifest has");
	*job = job_default(caller->settings, language);
	struct job_files *files = &job->program.files;
	files->count = json_object_array_length(list);
	files->items = arena_array(arena, files->count, sizeof *files->items);
	if (!files->items)
		return fail_memory(err);
	for (size_t i = 0; i < files->count; i++)
		if (read_file(json_object_array_get_idx(list, i), arena, &files->items[i], err) < 0)
			return -1;
	size_t culprit;
	if (json_get_bytes(sample, "stdin", &job->input, err) < 0 ||
	    json_get_texts(sample, "args", MAX_ITEMS, arena, &job->args, err) < 0)
		return -1;
	return program_name_files(&job->program, arena, &culprit, err);
}

static bool mentions(const struct stage_result *stage, const char *text)
{
	return strstr(buffer_text(&stage->outputs[STREAM_STDOUT].kept), text) ||
	       strstr(buffer_text(&stage->outputs[STREAM_STDERR].kept), text);
}

static int check_result(json_object *sample, const struct job_result *result, struct error *err)
{
	int verdict = VERDICT_OK;
	const char *output = NULL, *message = "";
	if (json_get_choice(sample, "verdict", verdict_names, VERDICT_COUNT, &verdict, err) < 0 ||
	    json_get_text(sample, "stdout", &output, err) < 0 ||
	    json_get_text(sample, "message", &message, err) < 0)
		return -1;
	if ((int)result->verdict != verdict)
		return fail(err, "its verdict is %s, not %s", verdict_names[result->verdict],
			    verdict_names[verdict]);
	if (output && strcmp(buffer_text(&result->run.outputs[STREAM_STDOUT].kept), output) != 0)
		return fail(err, "its output is not '%s'", output);
	if (!mentions(&result->build.compile, message) && !mentions(&result->run, message))
		return fail(err, "its output lacks '%s'", message);
	return 0;
}

static int check_sample(struct caller *caller, const struct manifest *manifest, json_object *sample,
			struct error *err)
{
	auto_arena struct arena arena = { 0 };
	auto_job_result struct job_result result = JOB_RESULT_EMPTY;
	struct job job;
	if (read_job(caller, manifest, sample, &arena, &job, err) < 0)
		return -1;
	int status = job_run(caller, &job, &result, err);
	/* Nothing is read ahead yet, so the first try also pays for decompressing the toolchain. */
	if (status == 0 && check_result(sample, &result, err) < 0 &&
	    (result.build.compile.verdict >= VERDICT_TIME_LIMIT ||
	     result.verdict >= VERDICT_TIME_LIMIT)) {
		job_result_free(&result);
		status = job_run(caller, &job, &result, err);
	}
	/* A bundle for a GPU can be built on a host without one, and checked as far as compiling.
	 */
	if (status < 0)
		return manifest->gpu && err->kind == ERROR_INVALID && err->errnum == ENODEV ? 0
											    : -1;
	if (check_result(sample, &result, err) == 0)
		return 0;
	show_output("compile", &result.build.compile);
	show_output("run", &result.run);
	return -1;
}

int samples_check(struct caller *caller, const struct manifest *manifest, json_object *samples,
		  struct error *err)
{
	if (!json_object_is_type(samples, json_type_array) || !json_object_array_length(samples))
		return fail_invalid(err, "samples.json must list at least one sample");
	for (size_t i = 0; i < json_object_array_length(samples); i++) {
		json_object *sample = json_object_array_get_idx(samples, i);
		const char *name = "";
		if (json_get_text(sample, "name", &name, err) < 0 ||
		    check_sample(caller, manifest, sample, err) < 0)
			return fail_context(err, "sample %zu, '%s'", i + 1, name);
	}
	return 0;
}
