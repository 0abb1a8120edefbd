/* CMS's tasks, in the Italian layout. */
#include "engine/problems/import/cms/cms.h"

#include <fnmatch.h>

#include "lib/scope.h"
#include "lib/units.h"

#define OUTPUT_ONLY_TIME_MS 1000 /* nothing runs under it, but a problem must have one */

static const char *const *const judging_keys =
	NAMES("name", "nome_breve", "title", "nome", "time_limit", "timeout", "memory_limit",
	      "memlimit", "n_input", "infile", "outfile", "score_type", "score_type_parameters",
	      "total_value", "output_only", "num_processes", "user_io", "output_only_testcases",
	      "output_optional_testcases", "primary_language", "version");

/* A public test shows its outcome, which every test does here. Its data stays secret. */
static const char contest_keys[] = "@(token_*|m@(ax|in)_@(submission|user_test)_@(number|interval)|"
				   "public_testcases|risultati|feedback_level|score_mode|"
				   "score_precision)";

static void warn_of_keys(struct cms *cms)
{
	auto_buffer struct buffer names = { 0 };
	json_object_object_foreach (cms->task, key, value) {
		if (strlen(key) < 40 && fnmatch(contest_keys, key, FNM_EXTMATCH) == 0)
			buffer_printf(&names, "%s%s", names.size ? ", " : "", key);
		else if (!name_is_among(key, judging_keys))
			draft_warn(cms->draft,
				   "task.yaml: the key '%.100s' is not known, and has no effect",
				   key);
	}
	if (names.size)
		draft_warn(cms->draft,
			   "task.yaml: these are for a contest's site, and have no effect: %s",
			   buffer_text(&names));
}

/* The first of two names for a key that is there. */
static const char *key_of(const struct cms *cms, const char *name, const char *older)
{
	return json_object_object_get(cms->task, name) || !json_object_object_get(cms->task, older)
		       ? name
		       : older;
}

static int read_names(struct cms *cms, struct error *err)
{
	if (yaml_get_text(cms->task, key_of(cms, "name", "nome_breve"), &cms->name, err) < 0)
		return -1;
	if (!cms->name || !*cms->name)
		return fail_invalid(err, "name is required");
	const char *title = cms->name = arena_printf(cms->draft->arena, "%s", cms->name);
	if (!title)
		return fail_memory(err);
	if (yaml_get_text(cms->task, key_of(cms, "title", "nome"), &title, err) < 0)
		return -1;
	json_add_text(cms->draft->description, "title", title);
	return 0;
}

static int read_limits(struct cms *cms, struct error *err)
{
	struct draft *draft = cms->draft;
	json_object *limits = draft_object(draft->description, "limits");
	int64_t time_ms = 0, memory_kb = 0;
	if (cms->output_only) {
		json_add_int(limits, "time_ms", OUTPUT_ONLY_TIME_MS);
		return 0;
	}
	if (draft_get_ms(cms->task, key_of(cms, "time_limit", "timeout"), 1000, &time_ms, err) <
		    0 ||
	    draft_get_kb(cms->task, key_of(cms, "memory_limit", "memlimit"), MIB, &memory_kb, err) <
		    0)
		return -1;
	if (time_ms)
		json_add_int(limits, "time_ms", time_ms);
	if (memory_kb)
		json_add_int(limits, "memory_kb", memory_kb);
	else if (!draft->options->memory_kb)
		draft_warn(draft, "task.yaml states no memory limit, so it is 256 MiB");
	return 0;
}

static int read_stream(struct cms *cms, const char *key, const char *usual, const char *field,
		       struct error *err)
{
	const char *name = json_object_object_get_ex(cms->task, key, NULL) ? "" : usual;
	if (yaml_get_text(cms->task, key, &name, err) < 0)
		return -1;
	if (*name && !cms->output_only && !cms->has_manager)
		json_add_text(cms->draft->description, field, name);
	return 0;
}

static int refuse_mixed_task(struct cms *cms, struct error *err)
{
	const char *required = "", *optional = "";
	if (yaml_get_text(cms->task, "output_only_testcases", &required, err) < 0 ||
	    yaml_get_text(cms->task, "output_optional_testcases", &optional, err) < 0)
		return -1;
	if (*required)
		return fail_as(err, ERROR_UNSUPPORTED, "output_only_testcases is not supported");
	if (*optional)
		draft_warn(cms->draft, "task.yaml: output_optional_testcases has no effect: the "
				       "program runs on every test");
	return 0;
}

static int read_task(struct cms *cms, struct error *err)
{
	json_object *description = cms->draft->description;
	warn_of_keys(cms);
	if (json_get_bool(cms->task, "output_only", &cms->output_only, err) < 0 ||
	    read_names(cms, err) < 0 || read_limits(cms, err) < 0 ||
	    refuse_mixed_task(cms, err) < 0)
		return fail_context(err, "task.yaml");
	if (cms->output_only)
		json_add_bool(description, "output_only", true);
	json_add_text(draft_object(description, "compare"), "mode", "line_tokens");
	if (cms_read_judge(cms, err) < 0)
		return -1;
	if (read_stream(cms, "infile", "input.txt", "input_file", err) < 0 ||
	    read_stream(cms, "outfile", "output.txt", "output_file", err) < 0)
		return fail_context(err, "task.yaml");
	if (cms_read_gen(cms, err) < 0 || cms_read_scoring(cms, err) < 0)
		return -1;
	return cms_read_sol(cms, err);
}

static int import(struct draft *draft, struct error *err)
{
	struct cms cms = { .draft = draft };
	struct package_file *file = draft_need_file(draft, err, "task.yaml");
	if (!file || package_read_yaml(draft->package, file, &cms.task, err) < 0)
		return -1;
	for (const char *const *folder = NAMES("att", "gen", "sol", "statement", "testo"); *folder;
	     folder++)
		package_use_folder(draft->package, *folder);
	int status = read_task(&cms, err);
	json_object_put(cms.task);
	json_object_put(cms.recipes);
	json_object_put(cms.subtasks);
	return status;
}

static const char *recognise(const struct package *package, const char *folder)
{
	return package_first_of(package, folder, NAMES("task.yaml"));
}

const struct importer cms_importer = { "cms", recognise, import };
