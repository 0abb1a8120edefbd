/* A problem's type, its checker and its other programs. */
#include "engine/problems/import/hydro/hydro.h"
#include "lib/scope.h"

#define TESTLIB "testlib.h"
/* testlib adds this, so that a difference of exactly the tolerance passes. */
#define TESTLIB_SLACK 1e-15
#define SOURCE_BYTES_READ (256 << 10)

/* testlib's own checkers, which Hydro knows by name. */
static const struct standard_checker {
	const char *name, *mode;
	double absolute, relative;
	bool ignores_case;
} standard_checkers[] = {
	{ "wcmp", "tokens", 0, 0, false },	  { "ncmp", "tokens", 0, 0, false },
	{ "icmp", "tokens", 0, 0, false },	  { "hcmp", "tokens", 0, 0, false },
	{ "lcmp", "line_tokens", 0, 0, false },	  { "yesno", "tokens", 0, 0, true },
	{ "nyesno", "tokens", 0, 0, true },	  { "acmp", "tokens", 1.5e-6, 0, false },
	{ "rcmp", "tokens", 1.5e-6, 0, false },	  { "rncmp", "tokens", 1.5e-5, 0, false },
	{ "dcmp", "tokens", 1e-6, 1e-6, false },  { "rcmp4", "tokens", 1e-4, 1e-4, false },
	{ "rcmp6", "tokens", 1e-6, 1e-6, false }, { "rcmp9", "tokens", 1e-9, 1e-9, false },
};

static bool use_standard_checker(struct draft *draft, const char *name)
{
	for (size_t i = 0; i < COUNT_OF(standard_checkers); i++) {
		const struct standard_checker *each = &standard_checkers[i];
		if (strcmp(each->name, name) != 0)
			continue;
		json_object *compare = draft_object(draft->description, "compare");
		json_add_text(compare, "mode", each->mode);
		json_add_bool(compare, "ignore_case", each->ignores_case);
		if (each->absolute > 0)
			json_add(compare, "absolute_tolerance",
				 json_object_new_double(each->absolute + TESTLIB_SLACK));
		if (each->relative > 0)
			json_add(compare, "relative_tolerance",
				 json_object_new_double(each->relative));
		return true;
	}
	return false;
}

static int add_extra_files(struct hydro *hydro, const char *field, json_object *to,
			   struct error *err)
{
	struct strings names = { 0 };
	if (yaml_get_texts(hydro->config, field, hydro->draft->arena, &names, err) < 0)
		return -1;
	if (names.count > PROGRAM_FILES_MAX)
		return fail_as(err, ERROR_TOO_MANY, "%s has more than %d files", field,
			       PROGRAM_FILES_MAX);
	for (size_t i = 0; i < names.count; i++) {
		struct package_file *file =
			draft_need_file(hydro->draft, err, "%s%s", hydro->folder, names.items[i]);
		if (!file)
			return -1;
		if (name_is_among(file->name, NAMES("compile.sh", "execute.sh")))
			return fail_as(err, ERROR_UNSUPPORTED,
				       "%s: %s would replace the language's command, which is not "
				       "supported",
				       field, file->name);
		draft_add_to_program(to, file, file->name);
	}
	return 0;
}

/* Hydro brings its own copy of testlib.h, and we have none. */
static int check_source(struct hydro *hydro, struct package_file *source, json_object *program,
			struct error *err)
{
	struct draft *draft = hydro->draft;
	struct package_file *testlib = package_find(draft->package, "%s" TESTLIB, hydro->folder);
	auto_buffer struct buffer text = { 0 };
	if (package_read_start(draft->package, source, SOURCE_BYTES_READ, &text, err) < 0)
		return -1;
	const char *code = buffer_text(&text);
	if (testlib)
		draft_add_to_program(program, testlib, TESTLIB);
	else if (strstr(code, "\"" TESTLIB "\"") || strstr(code, "<" TESTLIB ">"))
		return fail_as(err, ERROR_UNSUPPORTED,
			       "%s includes " TESTLIB ", which Hydro supplies and we do not; put a "
			       "copy beside it",
			       source->path);
	if (testlib && strstr(code, "<" TESTLIB ">"))
		draft_append_names(program, "compile_args", NAMES("-I."));
	for (const char *const *word = NAMES("HYDRO_", "user_code", "\"score(", "\"status("); *word;
	     word++)
		if (strstr(code, *word))
			draft_warn(draft, "%s seems to use %s, which only Hydro offers",
				   source->path, *word + (**word == '"'));
	return 0;
}

/* It is a name, or `file` and `lang`. */
static const char *program_name(const struct hydro *hydro, const char *field)
{
	json_object *given = json_at(hydro->config, field);
	return json_text_at(given, "file", json_text_at(hydro->config, field, NULL));
}

static int add_program(struct hydro *hydro, const char *field, const char *convention,
		       struct error *err)
{
	struct draft *draft = hydro->draft;
	const char *name = program_name(hydro, field);
	if (!name)
		return fail_invalid(err, "%s must name a file", field);
	if (name_ends_with(json_text_at(json_at(hydro->config, field), "lang", ""), "py2"))
		return fail_as(err, ERROR_UNSUPPORTED, "%s is in Python 2, which we do not have",
			       field);
	struct package_file *source = draft_need_file(draft, err, "%s%s", hydro->folder, name);
	json_object *program = source ? draft_program(draft, source->path, NULL, err) : NULL;
	if (!program)
		return -1;
	if (strcmp(field, "checker") == 0)
		json_add(draft_list(draft->description, "checkers"), NULL, program);
	else
		json_add(draft->description, "interactor", program);
	json_add_text(program, "convention", strcmp(convention, "testlib") ? convention : "hydro");
	if (strcmp(convention, "kattis") == 0)
		json_add_text(program, "score_file", "ignored");
	if (add_extra_files(hydro, "judge_extra_files", program, err) < 0)
		return -1;
	return check_source(hydro, source, program, err);
}

static int add_checker(struct hydro *hydro, struct error *err)
{
	struct draft *draft = hydro->draft;
	const char *type = "default", *name = program_name(hydro, "checker");
	if (yaml_get_text(hydro->config, "checker_type", &type, err) < 0)
		return -1;
	if (name_is_among(type, NAMES("testlib", "kattis", "hustoj", "qduoj")))
		return name && use_standard_checker(draft, name)
			       ? 0
			       : add_program(hydro, "checker", type, err);
	if (!name_is_among(type, NAMES("default", "strict", "")))
		return fail_as(
			err, ERROR_UNSUPPORTED,
			"checker_type %.30s is not supported; default, strict, testlib, kattis, "
			"hustoj and qduoj are",
			type);
	bool is_strict = strcmp(type, "strict") == 0;
	json_add_text(draft_object(draft->description, "compare"), "mode",
		      is_strict ? "trimmed" : "lines");
	if (is_strict)
		draft_warn(draft,
			   "checker_type strict lets white space pass at an output's very end");
	if (name)
		draft_warn(draft, "%s: checker has no effect without a checker_type, as in Hydro",
			   hydro->config_name);
	return 0;
}

/* Each copy of the submission gets its index, even if there is only one. */
static int add_manager(struct hydro *hydro, struct error *err)
{
	json_object *description = hydro->draft->description;
	int64_t count = 0;
	if (yaml_get_integer(hydro->config, "num_processes", 1, 1000, &count, err) < 0 ||
	    add_program(hydro, "manager", "cms", err) < 0)
		return -1;
	if (!count)
		return fail_invalid(err, "num_processes is missing");
	json_add_int(json_at(description, "interactor"), "processes", count);
	if (count == 1)
		draft_append_names(description, "args", NAMES("0"));
	return 0;
}

static int add_submitted_answers(struct hydro *hydro, struct error *err)
{
	if (strcmp(json_text_at(hydro->config, "subType", ""), "multi") != 0)
		return fail_as(err, ERROR_UNSUPPORTED,
			       "type submit_answer is supported only with the subType multi");
	json_add_bool(hydro->draft->description, "output_only", true);
	return add_checker(hydro, err);
}

static int add_file_names(struct hydro *hydro, struct error *err)
{
	struct draft *draft = hydro->draft;
	const char *stem = "";
	if (yaml_get_text(hydro->config, "filename", &stem, err) < 0)
		return -1;
	if (*stem) {
		json_add_text(draft->description, "input_file",
			      arena_printf(draft->arena, "%s.in", stem));
		json_add_text(draft->description, "output_file",
			      arena_printf(draft->arena, "%s.out", stem));
	}
	return 0;
}

static void warn_of_other_types_keys(struct hydro *hydro, const char *type)
{
	static const struct {
		const char *key, *type, *other_type;
	} keys[] = {
		{ "interactor", "interactive", "" },
		{ "manager", "communication", "" },
		{ "num_processes", "communication", "" },
		{ "checker", "default", "submit_answer" },
		{ "filename", "default", "submit_answer" },
	};
	for (size_t i = 0; i < COUNT_OF(keys); i++)
		if (json_at(hydro->config, keys[i].key) &&
		    !name_is_among(type, NAMES(keys[i].type, keys[i].other_type)))
			draft_warn(hydro->draft, "%s: %s has no effect, as type is %.30s",
				   hydro->config_name, keys[i].key, type);
}

int hydro_add_programs(struct hydro *hydro, struct error *err)
{
	const char *type = "default";
	if (yaml_get_text(hydro->config, "type", &type, err) < 0)
		return -1;
	if (json_object_get_int(json_at(hydro->config, "multi_pass")) > 1)
		return fail_as(err, ERROR_UNSUPPORTED, "multi_pass is not supported");
	if (json_at(hydro->config, "user_extra_files") &&
	    add_extra_files(hydro, "user_extra_files",
			    draft_append(hydro->draft->description, "includes"), err) < 0)
		return -1;
	warn_of_other_types_keys(hydro, type);
	if (strcmp(type, "default") == 0)
		return add_file_names(hydro, err) < 0 ? -1 : add_checker(hydro, err);
	if (strcmp(type, "interactive") == 0)
		return add_program(hydro, "interactor", "testlib", err);
	if (strcmp(type, "communication") == 0)
		return add_manager(hydro, err);
	if (strcmp(type, "submit_answer") == 0)
		return add_submitted_answers(hydro, err);
	return fail_as(err, ERROR_UNSUPPORTED, "type %.30s is not supported", type);
}
