/* Output validators, graders, and the flags of the default validator. */
#include <math.h>

#include "engine/problems/import/kattis/kattis.h"
#include "lib/scope.h"

#define GRADER "grader"
#define VALIDATORS_MAX 16

static void add_command(json_object *program, const char *field, const char *word)
{
	json_add_text(draft_list(program, field), NULL, word);
}

/* The format lets scripts use a C++ compiler and Python together, and no bundle has both. */
static void warn_of_two_languages(struct kattis *kattis, const char *path, json_object *program)
{
	const struct language *chosen =
		draft_language_named(kattis->draft, json_text_at(program, "language", ""));
	json_object *files = json_at(program, "files");
	for (size_t i = 0; chosen && language_is_compiled(chosen) && i < json_count(files); i++)
		if (name_ends_with(json_text_at(json_object_array_get_idx(files, i), "name", ""),
				   ".py"))
			draft_warn(kattis->draft,
				   "the scripts of %.200s run with the tools of %s alone, so they "
				   "cannot start Python",
				   path, chosen->id);
}

/* With CRLF, as Git leaves them on Windows, their #! lines name no interpreter. A binary has NULs,
 * and so stays as it is. */
static void mend_scripts(json_object *program)
{
	json_object *files = json_at(program, "files");
	for (size_t i = 0; i < json_count(files); i++) {
		json_object *file = json_object_array_get_idx(files, i);
		if (name_is_among(json_text_at(file, "name", ""), NAMES("build", "run")))
			json_add_bool(file, "as_text", true);
	}
}

static int check_installed(struct kattis *kattis, const char *path, json_object *program,
			   struct error *err)
{
	const char *language = json_text_at(program, "language", "");
	if (draft_language_named(kattis->draft, language))
		return 0;
	if (strcmp(language, "python2") == 0)
		return fail_as(
			err, ERROR_UNSUPPORTED,
			"%.300s is in Python 2, which is not installed; port it to Python 3, "
			"and say so on its #! line",
			path);
	return fail_as(err, ERROR_UNSUPPORTED,
		       "%.300s is in no language that is installed; it looks like '%.50s'", path,
		       language);
}

static int read_program(struct kattis *kattis, const char *path, json_object *program,
			struct error *err)
{
	struct package *package = kattis->draft->package;
	if (kattis_program(kattis, path, NULL, NULL, program, err) < 0)
		return -1;
	if (!package_first_of(package, path, NAMES("build", "run")))
		return check_installed(kattis, path, program, err);
	json_object_object_del(program, "run_command");
	json_object_object_del(program, "compile_args");
	if (package_find(package, "%s/build", path))
		add_command(program, "build_command", "./build");
	add_command(program, "run_command", "./run");
	mend_scripts(program);
	warn_of_two_languages(kattis, path, program);
	if (strcmp(json_text_at(program, "language", ""), "unknown") != 0)
		return check_installed(kattis, path, program, err);
	json_object_object_del(program, "language");
	return 0;
}

static bool is_no_program(const struct package_child *child)
{
	for (const char *const *ending = NAMES(".h", ".hpp", ".md", ".txt", "README", "LICENSE");
	     child->file && *ending; ending++)
		if (name_ends_with(child->name, *ending))
			return true;
	return kattis_passes_over(child->name);
}

/* A folder named in the singular is one program, and in the plural it holds several. Packages mix
 * the two up, so the only folder in it is a program, and so is the only source with its headers. */
static int find_programs(struct kattis *kattis, const char *folder, struct strings *paths,
			 struct error *err)
{
	struct package *package = kattis->draft->package;
	struct package_children children;
	if (package_list(package, folder, PACKAGE_LEXICOGRAPHIC, &children, err) < 0)
		return -1;
	paths->items = arena_array(kattis->draft->arena, children.count + 1, sizeof *paths->items);
	if (!paths->items)
		return fail_memory(err);
	bool has_files = false;
	for (struct package_child *child = children.items; children.count--; child++)
		if (!is_no_program(child)) {
			paths->items[paths->count++] = child->path;
			has_files |= child->file != NULL;
		}
	if (has_files && (paths->count == 1 || !name_ends_with(folder, "s") ||
			  package_first_of(package, folder, NAMES("build", "run")))) {
		paths->items[0] = folder;
		paths->count = 1;
	}
	return 0;
}

static int add_validator(struct kattis *kattis, const char *path, struct error *err)
{
	json_object *description = kattis->draft->description;
	json_object *program = kattis->is_interactive
				       ? draft_object(description, "interactor")
				       : json_add(draft_list(description, "checkers"), NULL,
						  json_object_new_object());
	json_add_text(program, "convention", "kattis");
	json_add_text(program, "score_file",
		      kattis->validator_scores ? "required"
		      : kattis->is_scoring     ? "optional"
					       : "ignored");
	kattis->has_validator = true;
	return read_program(kattis, path, program, err);
}

int kattis_add_validators(struct kattis *kattis, struct error *err)
{
	struct package *package = kattis->draft->package;
	bool has_one = package_has_folder(package, "output_validator");
	const char *folder = has_one ? "output_validator" : "output_validators";
	struct strings paths = { 0 };
	if (has_one && package_has_folder(package, "output_validators"))
		return fail_invalid(err, "the package has both output_validator/ and "
					 "output_validators/; remove one");
	if (find_programs(kattis, folder, &paths, err) < 0)
		return -1;
	if (kattis->wants_validator && !paths.count)
		return fail_invalid(err, "problem.yaml asks for an output validator, and there is "
					 "none in output_validator/ or output_validators/");
	/* DOMjudge uses one that it finds. */
	bool is_implied = kattis->is_domjudge && !kattis->states_validation;
	if (paths.count && kattis->is_legacy && !kattis->wants_validator && !is_implied) {
		draft_warn(kattis->draft,
			   "%s/ is not used, as problem.yaml does not say `validation: custom`",
			   folder);
		paths.count = 0;
	}
	size_t most = kattis->is_interactive || kattis->is_multi_pass ? 1 : VALIDATORS_MAX;
	if (paths.count > most)
		return fail_invalid(err, "%s/ has %zu programs, and this problem can have %zu",
				    folder, paths.count, most);
	for (size_t i = 0; i < paths.count; i++)
		if (add_validator(kattis, paths.items[i], err) < 0)
			return -1;
	if (kattis_set_flags(kattis, (struct strings){ 0 }, kattis->draft->description, err) < 0)
		return fail_context(err, "problem.yaml: validator_flags");
	return 0;
}

const char *kattis_add_grader(struct kattis *kattis, struct error *err)
{
	json_object *description = kattis->draft->description;
	struct strings paths = { 0 };
	if (json_at(description, "programs"))
		return GRADER;
	if (find_programs(kattis, "graders", &paths, err) < 0)
		return NULL;
	if (paths.count != 1) {
		error_set(err, ERROR_INVALID,
			  "grading is custom, so graders/ must have one program, not %zu",
			  paths.count);
		return NULL;
	}
	json_object *program =
		json_add(draft_list(description, "programs"), NULL, json_object_new_object());
	json_add_text(program, "name", GRADER);
	return read_program(kattis, paths.items[0], program, err) < 0 ? NULL : GRADER;
}

static int set_tolerance(json_object *compare, const char *flag, const char *text,
			 struct error *err)
{
	char *end;
	double tolerance = strtod(text, &end);
	if (end == text || *end || !isfinite(tolerance) || tolerance < 0)
		return fail_invalid(err, "%s needs a number such as 1e-6, not '%.50s'", flag, text);
	if (strcmp(flag, "float_relative_tolerance") != 0)
		json_add(compare, "absolute_tolerance", json_object_new_double(tolerance));
	if (strcmp(flag, "float_absolute_tolerance") != 0)
		json_add(compare, "relative_tolerance", json_object_new_double(tolerance));
	return 0;
}

static int read_default_flags(struct strings flags, json_object *compare, struct error *err)
{
	for (size_t i = 0; i < flags.count; i++) {
		const char *flag = flags.items[i];
		if (strcmp(flag, "case_sensitive") == 0)
			json_add_bool(compare, "ignore_case", false);
		else if (strcmp(flag, "space_change_sensitive") == 0)
			json_add_text(compare, "mode", "spaced_tokens");
		else if (!name_is_among(flag, NAMES("float_tolerance", "float_absolute_tolerance",
						    "float_relative_tolerance")))
			return fail_invalid(err, "the default validator has no flag '%.50s'", flag);
		else if (set_tolerance(compare, flag, i + 1 < flags.count ? flags.items[i + 1] : "",
				       err) < 0)
			return -1;
		else
			i++;
	}
	return 0;
}

int kattis_set_flags(struct kattis *kattis, struct strings flags, json_object *target,
		     struct error *err)
{
	for (size_t i = 0; i < kattis->validator_flags.count; i++)
		if (draft_count_copy(kattis->draft,
				     DRAFT_TEXT_BYTES + strlen(kattis->validator_flags.items[i]),
				     err) < 0)
			return -1;
	if (kattis->has_validator) {
		json_add_texts(target, "checker_args", kattis->validator_flags);
		for (size_t i = 0; i < flags.count; i++)
			json_add_text(json_at(target, "checker_args"), NULL, flags.items[i]);
		return 0;
	}
	json_object *compare = json_add(target, "compare", json_object_new_object());
	json_add_text(compare, "mode", "tokens");
	json_add_bool(compare, "ignore_case", true);
	return read_default_flags(kattis->validator_flags, compare, err) < 0
		       ? -1
		       : read_default_flags(flags, compare, err);
}
