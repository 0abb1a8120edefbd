#include "engine/problems/import/dmoj/dmoj.h"

#include "lib/units.h"

#define ROOT_FILE "init.yml"
#define OUTPUT_BYTES (24 * MIB)
#define SUBMISSION "submission.inc"

static const char *recognise_dmoj(const struct package *package, const char *folder)
{
	return package_first_of(package, folder, NAMES(ROOT_FILE));
}

/* DMOJ runs the value of a key that ends in + as Python. */
/* NOLINTNEXTLINE(misc-no-recursion): the depth of YAML is bounded */
static int refuse_code(json_object *value, struct error *err)
{
	for (size_t i = 0; i < json_count(value); i++)
		if (refuse_code(json_object_array_get_idx(value, i), err) < 0)
			return -1;
	if (!json_object_is_type(value, json_type_object))
		return 0;
	json_object_object_foreach (value, key, inner) {
		if (name_ends_with(key, "+"))
			return fail_as(err, ERROR_UNSUPPORTED,
				       "%.50s is Python for DMOJ to run; write out its value", key);
		if (refuse_code(inner, err) < 0)
			return -1;
	}
	return 0;
}

static int open_archive(struct dmoj *dmoj, struct error *err)
{
	struct draft *draft = dmoj->draft;
	const char *name = "";
	if (yaml_get_text(dmoj->root.fields, "archive", &name, err) < 0)
		return -1;
	if (!*name)
		return 0;
	struct package_file *file = draft_need_file(draft, err, "%s", name);
	if (!file || package_unpack(draft->package, file, err) < 0)
		return -1;
	dmoj->archive = arena_printf(draft->arena, "%s/", file->path);
	return dmoj->archive ? 0 : fail_memory(err);
}

/* The submission is compiled behind the header, and with its own `main` out of the way. */
static int include_grader(struct dmoj *dmoj, json_object *fields, const char *extension,
			  json_object *include, struct error *err)
{
	struct arena *arena = dmoj->draft->arena;
	const char *entry_name = NULL, *header_name = NULL;
	bool allows_main = false;
	if (yaml_get_text(fields, "entry", &entry_name, err) < 0 ||
	    yaml_get_text(fields, "header", &header_name, err) < 0 ||
	    json_get_bool(fields, "allow_main", &allows_main, err) < 0)
		return -1;
	if (!entry_name || !header_name)
		return fail_invalid(err, "it needs an entry and a header");
	struct package_file *entry = dmoj_need_file(dmoj, entry_name, err);
	struct package_file *header = entry ? dmoj_need_file(dmoj, header_name, err) : NULL;
	if (!header)
		return -1;
	const char *grader = arena_printf(arena, "signature_grader%s", extension);
	const char *wrapper =
		arena_printf(arena, "#include \"%s\"\n%s#include \"" SUBMISSION "\"\n", header_name,
			     allows_main ? "" : "#define main main_of_the_submission\n");
	if (!grader || !wrapper)
		return fail_memory(err);
	draft_add_to_program(include, entry, grader);
	draft_add_to_program(include, header, header_name);
	json_add_text(draft_add_inline(draft_list(include, "files"), NULL, wrapper), "name",
		      arena_printf(arena, "submission%s", extension));
	json_add_text(include, "entry", grader);
	json_add_text(include, "submission_name", SUBMISSION);
	draft_append_names(include, "compile_args", NAMES("-DSIGNATURE_GRADER"));
	draft_append_names(dmoj->draft->description, "languages", NAMES(extension));
	return 0;
}

static int add_includes(struct dmoj *dmoj, struct error *err)
{
	json_object *grader = json_at(dmoj->root.fields, "signature_grader");
	draft_warn_of_keys(dmoj->draft, grader, ROOT_FILE ": signature_grader",
			   NAMES("entry", "header", "allow_main"));
	for (const char *const *extension = NAMES(".c", ".cpp"); *extension; extension++) {
		json_object *include = draft_append(dmoj->draft->description, "includes");
		draft_append_names(include, "languages", NAMES(*extension));
		draft_append_names(include, "compile_args", NAMES("-DONLINE_JUDGE"));
		if (grader && include_grader(dmoj, grader, *extension, include, err) < 0)
			return fail_context(err, "signature_grader");
	}
	return 0;
}

static int read_settings(struct dmoj *dmoj, struct error *err)
{
	struct draft *draft = dmoj->draft;
	json_object *fields = dmoj->root.fields;
	int64_t output_bytes = OUTPUT_BYTES;
	bool is_unbuffered = false;
	if (yaml_get_integer(fields, "output_limit_length", 1, GIB, &output_bytes, err) < 0 ||
	    json_get_bool(fields, "unbuffered", &is_unbuffered, err) < 0)
		return -1;
	if (!!json_at(fields, "custom_judge") + !!json_at(fields, "signature_grader") +
		    !!json_at(fields, "interactive") >
	    1)
		return fail_invalid(err,
				    "keep one of custom_judge, signature_grader and interactive");
	json_add_int(draft_object(draft->description, "limits"), "output_bytes", output_bytes);
	if (is_unbuffered)
		json_add_bool(draft->description, "unbuffered", true);
	for (const char *const *key = NAMES("hints", "wall_time_factor"); *key; key++)
		if (json_at(fields, *key))
			draft_warn(draft, ROOT_FILE ": %s has no effect", *key);
	return 0;
}

static int import_dmoj(struct draft *draft, struct error *err)
{
	auto_json json_object *fields = NULL, *generators = json_object_new_object();
	struct package_file *file = draft_need_file(draft, err, ROOT_FILE);
	if (!file || package_read_yaml(draft->package, file, &fields, err) < 0)
		return -1;
	struct dmoj dmoj = { .draft = draft, .root = { fields, NULL }, .generators = generators };
	bool failed = refuse_code(fields, err) < 0 || read_settings(&dmoj, err) < 0 ||
		      open_archive(&dmoj, err) < 0 || add_includes(&dmoj, err) < 0 ||
		      dmoj_add_cases(&dmoj, err) < 0 || dmoj_add_checking(&dmoj, err) < 0;
	buffer_free(&dmoj.checked);
	return failed ? fail_context(err, ROOT_FILE) : 0;
}

const struct importer dmoj_importer = { "dmoj", recognise_dmoj, import_dmoj };
