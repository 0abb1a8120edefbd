/* problem.yaml, and the order of the parts. */
#include "engine/problems/import/kattis/kattis.h"

#include "lib/scope.h"
#include "lib/units.h"

#define USUAL_MEMORY_KB (2048 * KIB)
#define USUAL_OUTPUT_BYTES (8 * MIB)
#define MOST_OUTPUT_BYTES GIB
#define MOST_PASSES 100

static const char *recognise(const struct package *package, const char *folder)
{
	const char *mark =
		package_first_of(package, folder, NAMES("problem.yaml", "domjudge-problem.ini"));
	/* Hydro's exports have a problem.yaml too. */
	if (mark && package_has_folder(package, "%stestdata", folder) &&
	    !package_has_folder(package, "%sdata", folder))
		return NULL;
	return mark ? mark : package_first_of(package, folder, NAMES("data/secret/"));
}

static int read_version(struct kattis *kattis, json_object *metadata, struct error *err)
{
	const char *version = "legacy";
	if (yaml_get_text(metadata, "problem_format_version", &version, err) < 0)
		return -1;
	kattis->is_legacy = name_is_among(version, NAMES("legacy", "legacy-icpc"));
	if (kattis->is_legacy || name_is_among(version, NAMES("2025-09", "2025-09-draft", "2023-07",
							      "2023-07-draft", "draft")))
		return 0;
	return fail_as(
		err, ERROR_UNSUPPORTED,
		"problem_format_version is '%.50s'; this release reads legacy, 2023-07-draft "
		"and 2025-09",
		version);
}

static int get_known_words(struct kattis *kattis, json_object *metadata, const char *field,
			   const char *const *known, struct strings *words, struct error *err)
{
	if (kattis_get_words(kattis, metadata, field, words, err) < 0)
		return -1;
	for (size_t i = 0; i < words->count; i++)
		if (!name_is_among(words->items[i], known))
			return fail_as(err, ERROR_UNSUPPORTED, "%s has '%.50s', which is not known",
				       field, words->items[i]);
	return 0;
}

/* DOMjudge takes either key in either version. */
static int read_type(struct kattis *kattis, json_object *metadata, struct error *err)
{
	struct strings type = { 0 }, validation = { 0 };
	if (get_known_words(
		    kattis, metadata, "type",
		    NAMES("pass-fail", "scoring", "interactive", "multi-pass", "submit-answer"),
		    &type, err) < 0 ||
	    get_known_words(kattis, metadata, "validation",
			    NAMES("default", "custom", "score", "interactive", "multi-pass"),
			    &validation, err) < 0)
		return -1;
	kattis->is_scoring = words_have(type, "scoring");
	kattis->takes_answers = words_have(type, "submit-answer");
	kattis->is_interactive =
		words_have(type, "interactive") || words_have(validation, "interactive");
	kattis->is_multi_pass =
		words_have(type, "multi-pass") || words_have(validation, "multi-pass");
	kattis->states_validation = validation.count;
	kattis->validator_scores = words_have(validation, "score");
	kattis->wants_validator = words_have(validation, "custom") || kattis->validator_scores ||
				  kattis->is_interactive || kattis->is_multi_pass;
	if (kattis->is_scoring && words_have(type, "pass-fail"))
		return fail_invalid(err, "type cannot be both pass-fail and scoring");
	if (kattis->takes_answers && (kattis->is_interactive || kattis->is_multi_pass))
		return fail_invalid(err, "type submit-answer cannot be interactive or multi-pass");
	if (kattis->validator_scores && !kattis->is_scoring)
		return fail_invalid(err, "validation has 'score', so type must be scoring");
	if (kattis->takes_answers)
		json_add_bool(kattis->draft->description, "output_only", true);
	return 0;
}

static int read_title(struct kattis *kattis, json_object *metadata, struct error *err)
{
	json_object *names = json_at(metadata, "name");
	const char *title = NULL, *field = "name";
	if (json_object_is_type(names, json_type_object)) {
		metadata = names;
		field = "en";
		if (!json_at(names, field) && json_object_object_length(names))
			field = lh_entry_k(lh_table_head(json_object_get_object(names)));
	}
	if (yaml_get_text(metadata, field, &title, err) < 0)
		return metadata == names ? fail_context(err, "name") : -1;
	if (title)
		json_add_text(kattis->draft->description, "title", title);
	return 0;
}

static int read_amounts(struct kattis *kattis, json_object *given, struct error *err)
{
	static const struct {
		const char *key, *field;
		int (*get)(json_object *, const char *, int64_t, int64_t *, struct error *);
		int64_t unit, factor;
	} amounts[] = {
		{ "time_limit", "limits.time_ms", draft_get_ms, 1000, 1 },
		{ "time_resolution", "time_rule.resolution_ms", draft_get_ms, 1000, 1 },
		{ "memory", "limits.memory_kb", draft_get_kb, MIB, 1 },
		{ "output", "limits.output_bytes", draft_get_kb, MIB, KIB },
		{ "code", "limits.source_bytes", draft_get_kb, KIB, KIB },
		{ "compilation_time", "limits.compile_time_ms", draft_get_ms, 1000, 1 },
		{ "compilation_memory", "limits.compile_memory_kb", draft_get_kb, MIB, 1 },
		{ "validation_time", "limits.checker_time_ms", draft_get_ms, 1000, 1 },
		{ "validation_memory", "limits.checker_memory_kb", draft_get_kb, MIB, 1 },
	};
	for (size_t i = 0; i < COUNT_OF(amounts); i++) {
		int64_t amount = 0;
		if (amounts[i].get(given, amounts[i].key, amounts[i].unit, &amount, err) < 0)
			return -1;
		if (amount)
			json_put_at(kattis->draft->description, amounts[i].field,
				    json_object_new_int64(amount * amounts[i].factor));
	}
	return 0;
}

static int read_time_rule(struct kattis *kattis, json_object *given, struct error *err)
{
	double multiplier = kattis->is_legacy ? 5 : 2, too_slow = kattis->is_legacy ? 2 : 1.5;
	json_object *multipliers = NULL;
	if (json_get(given, "time_multipliers", json_type_object, &multipliers, err) < 0 ||
	    yaml_get_number(given, "time_multiplier", 1, 1000, &multiplier, err) < 0 ||
	    yaml_get_number(given, "time_safety_margin", 1, 1000, &too_slow, err) < 0 ||
	    yaml_get_number(multipliers, "ac_to_time_limit", 1, 1000, &multiplier, err) < 0 ||
	    yaml_get_number(multipliers, "time_limit_to_tle", 1, 1000, &too_slow, err) < 0)
		return -1;
	draft_warn_of_keys(kattis->draft, multipliers, "problem.yaml: limits: time_multipliers",
			   NAMES("ac_to_time_limit", "time_limit_to_tle"));
	json_object *rule = draft_object(kattis->draft->description, "time_rule");
	json_add(rule, "multiplier", json_object_new_double(multiplier));
	json_add(rule, "too_slow", json_object_new_double(too_slow));
	return 0;
}

static int read_limits(struct kattis *kattis, json_object *metadata, struct error *err)
{
	struct draft *draft = kattis->draft;
	json_object *given = NULL;
	int64_t passes = 2;
	if (json_get(metadata, "limits", json_type_object, &given, err) < 0)
		return -1;
	json_add_int(draft_object(draft->description, "limits"), "memory_kb", USUAL_MEMORY_KB);
	if (read_amounts(kattis, given, err) < 0 || read_time_rule(kattis, given, err) < 0 ||
	    yaml_get_integer(given, "validation_passes", 1, MOST_PASSES, &passes, err) < 0)
		return fail_context(err, "limits");
	if (kattis->is_multi_pass)
		json_add_int(draft->description, "passes", passes);
	else if (json_at(given, "validation_passes"))
		draft_warn(draft, "problem.yaml: limits: validation_passes has no effect, as the "
				  "problem is not multi-pass");
	if (json_at(given, "validation_output"))
		draft_warn(draft, "problem.yaml: limits: validation_output has no effect; a "
				  "validator has the server's limits on output and files");
	draft_warn_of_keys(draft, given, "problem.yaml: limits",
			   NAMES("time_limit", "time_resolution", "time_multipliers",
				 "time_multiplier", "time_safety_margin", "memory", "output",
				 "code", "compilation_time", "compilation_memory",
				 "validation_time", "validation_memory", "validation_output",
				 "validation_passes"));
	return 0;
}

/* The key was called `scoring` for a while. */
static int read_grading(struct kattis *kattis, json_object *metadata, struct error *err)
{
	static const char *const objectives[] = { "max", "min" };
	const char *key = json_at(metadata, "scoring") ? "scoring" : "grading";
	int objective = 0;
	if (json_get(metadata, key, json_type_object, &kattis->grading, err) < 0)
		return -1;
	if (json_get_choice(kattis->grading, "objective", objectives, 2, &objective, err) < 0)
		return fail_context(err, "%s", key);
	kattis->minimises = objective && kattis->is_scoring;
	draft_warn_of_keys(kattis->draft, kattis->grading, "problem.yaml: grading",
			   NAMES("objective", "show_test_data_groups", "accept_score",
				 "reject_score", "range", "on_reject"));
	return 0;
}

static int read_languages(struct kattis *kattis, json_object *metadata, struct error *err)
{
	struct strings codes = { 0 };
	if (kattis_get_words(kattis, metadata, "languages", &codes, err) < 0)
		return -1;
	if (!codes.count || words_have(codes, "all"))
		return 0;
	bool any_installed = false;
	for (size_t i = 0; i < codes.count; i++) {
		const char *name = kattis_language(codes.items[i]);
		json_add_text(draft_list(kattis->draft->description, "languages"), NULL, name);
		any_installed |= draft_language_named(kattis->draft, name) != NULL;
	}
	if (!any_installed)
		draft_warn(kattis->draft, "problem.yaml: none of its languages is installed");
	return 0;
}

static int warn_of_the_rest(struct draft *draft, json_object *metadata, struct error *err)
{
	bool may_write = true;
	if (json_get_bool(metadata, "allow_file_writing", &may_write, err) < 0)
		return -1;
	if (!may_write)
		draft_warn(draft,
			   "problem.yaml: allow_file_writing has no effect; a submission may "
			   "write files, which last for one test");
	if (json_at(metadata, "embargo_until"))
		draft_warn(draft, "problem.yaml: embargo_until has no effect; the problem can be "
				  "used and shared at once");
	draft_warn_of_keys(draft, metadata, "problem.yaml",
			   NAMES("problem_format_version", "type", "name", "uuid", "version",
				 "author", "credits", "source", "source_url", "license",
				 "rights_owner", "embargo_until", "keywords", "limits", "languages",
				 "allow_file_writing", "constants", "validation", "validator_flags",
				 "grading", "scoring"));
	return 0;
}

static int read_metadata(struct kattis *kattis, json_object *metadata, struct error *err)
{
	if (read_version(kattis, metadata, err) < 0 || read_type(kattis, metadata, err) < 0 ||
	    read_title(kattis, metadata, err) < 0 || read_limits(kattis, metadata, err) < 0 ||
	    read_grading(kattis, metadata, err) < 0 || read_languages(kattis, metadata, err) < 0 ||
	    kattis_read_constants(kattis, metadata, err) < 0 ||
	    kattis_get_words(kattis, metadata, "validator_flags", &kattis->validator_flags, err) <
		    0 ||
	    warn_of_the_rest(kattis->draft, metadata, err) < 0)
		return fail_context(err, "problem.yaml");
	return 0;
}

/* They are for people, or for making the package. */
static void pass_over_folders(struct draft *draft)
{
	for (const char *const *folder =
		     NAMES("statement", "problem_statement", "solution", "problem_slide",
			   "attachments", "generators", "input_validators",
			   "input_format_validators", "answer_validators", "input_visualizer",
			   "output_visualizer", "data/invalid_input", "data/invalid_answer",
			   "data/invalid_output", "data/valid_output", "testdata_tools");
	     *folder; folder++)
		package_use_folder(draft->package, *folder);
	if (package_has_folder(draft->package, "static_validator"))
		draft_warn(draft, "static_validator/ is not run");
}

static void assume_limits(const struct kattis *kattis)
{
	json_object *limits = json_at(kattis->draft->description, "limits");
	/* A description needs one, even if nothing runs. */
	if (kattis->takes_answers && !json_at(limits, "time_ms"))
		json_add_int(limits, "time_ms", 1000);
	/* The usual limit must not fail the package's own answers. */
	if (!json_at(limits, "output_bytes"))
		json_add_int(limits, "output_bytes",
			     least(greatest(USUAL_OUTPUT_BYTES, 2 * kattis->largest_answer),
				   MOST_OUTPUT_BYTES));
}

static int import(struct draft *draft, struct error *err)
{
	struct kattis kattis = { .draft = draft,
				 .is_domjudge = domjudge_has_files(draft->package) };
	auto_json json_object *metadata = NULL;
	if (kattis_read_yaml(&kattis, package_find(draft->package, "problem.yaml"), false,
			     &metadata, err) < 0)
		return -1;
	bool failed = read_metadata(&kattis, metadata, err) < 0 ||
		      kattis_add_validators(&kattis, err) < 0 ||
		      domjudge_read_settings(&kattis, err) < 0 ||
		      kattis_add_data(&kattis, err) < 0 || kattis_add_includes(&kattis, err) < 0 ||
		      kattis_add_submissions(&kattis, err) < 0;
	json_object_put(kattis.constants);
	if (failed)
		return -1;
	if (kattis.grading && !kattis.has_legacy_groups)
		draft_warn(draft, "problem.yaml: grading and scoring have no effect on the groups "
				  "of 2025-09");
	assume_limits(&kattis);
	pass_over_folders(draft);
	return 0;
}

const struct importer kattis_importer = { "kattis", recognise, import };
