#include "engine/problems/import/hydro/hydro.h"

#include "lib/units.h"

#define CONFIG_FILES NAMES("config.yaml", "config.yml")

/* An export has a problem.yaml of its own, where a Kattis package would have data/. */
static const char *recognise_hydro(const struct package *package, const char *folder)
{
	if (package_first_of(package, folder, NAMES("testdata/")) &&
	    package_first_of(package, folder, NAMES("problem.yaml")) &&
	    !package_first_of(package, folder, NAMES("data/")))
		return "problem.yaml";
	return package_first_of(package, folder, CONFIG_FILES);
}

static int read_export(struct hydro *hydro, struct error *err)
{
	struct draft *draft = hydro->draft;
	auto_json json_object *problem = NULL;
	const char *title = NULL;
	hydro->folder = "testdata/";
	if (package_read_yaml(draft->package, package_find(draft->package, "problem.yaml"),
			      &problem, err) < 0)
		return -1;
	if (yaml_get_text(problem, "title", &title, err) < 0)
		return fail_context(err, "problem.yaml");
	json_add_text(draft->description, "title", title);
	draft_warn_of_keys(draft, problem, "problem.yaml",
			   NAMES("pid", "owner", "title", "tag", "nSubmit", "nAccept", "difficulty",
				 "content", "hidden"));
	package_use_folder(draft->package, "additional_file");
	return 0;
}

static int read_limits(struct hydro *hydro, struct error *err)
{
	int64_t time_ms = 1000, memory_kb = 256 * KIB;
	if (draft_get_ms(hydro->config, "time", 1, &time_ms, err) < 0 ||
	    draft_get_kb(hydro->config, "memory", MIB, &memory_kb, err) < 0)
		return -1;
	json_object *limits = draft_object(hydro->draft->description, "limits");
	json_add_int(limits, "time_ms", time_ms);
	json_add_int(limits, "memory_kb", memory_kb);
	for (const char *const *key = NAMES("time_limit_rate", "memory_limit_rate"); *key; key++)
		if (json_at(hydro->config, *key))
			draft_warn(hydro->draft,
				   "%s: %s has no effect: all languages have the same limits",
				   hydro->config_name, *key);
	return 0;
}

/* Hydro names a language by its extension, and a variant after a dot: cc.cc17. */
static int read_languages(struct hydro *hydro, struct error *err)
{
	struct draft *draft = hydro->draft;
	struct strings names = { 0 };
	if (yaml_get_texts(hydro->config, "langs", draft->arena, &names, err) < 0)
		return -1;
	for (size_t i = 0; i < names.count; i++)
		json_add_text(draft_list(draft->description, "languages"), NULL,
			      arena_printf(draft->arena, ".%.*s", (int)strcspn(names.items[i], "."),
					   names.items[i]));
	return 0;
}

static int read_config(struct hydro *hydro, struct error *err)
{
	draft_warn_of_keys(hydro->draft, hydro->config, hydro->config_name,
			   NAMES("type", "subType", "time", "memory", "filename", "checker_type",
				 "checker", "interactor", "manager", "validator", "num_processes",
				 "user_extra_files", "judge_extra_files", "cases", "subtasks",
				 "langs", "multi_pass", "time_limit_rate", "memory_limit_rate"));
	if (json_at(hydro->config, "redirect"))
		return fail_as(err, ERROR_UNSUPPORTED,
			       "redirect takes the tests from another problem; import that one");
	if (read_limits(hydro, err) < 0 || read_languages(hydro, err) < 0 ||
	    hydro_add_programs(hydro, err) < 0)
		return -1;
	return hydro_add_subtasks(hydro, err);
}

static int import_hydro(struct draft *draft, struct error *err)
{
	struct hydro hydro = { .draft = draft, .folder = "" };
	if (package_has_folder(draft->package, "testdata") &&
	    !package_first_of(draft->package, "", CONFIG_FILES) && read_export(&hydro, err) < 0)
		return -1;
	const char *name = package_first_of(draft->package, hydro.folder, CONFIG_FILES);
	struct package_file *file =
		name ? package_find(draft->package, "%s%s", hydro.folder, name) : NULL;
	auto_json json_object *config = NULL;
	if (package_read_yaml(draft->package, file, &config, err) < 0)
		return -1;
	hydro.config = config;
	hydro.config_name = file ? file->path : "";
	if (read_config(&hydro, err) < 0)
		return file ? fail_context(err, "%s", file->path) : -1;
	return 0;
}

const struct importer hydro_importer = { "hydro", recognise_hydro, import_hydro };
