#include "fcgi/native/program.h"

#include <ctype.h>
#include <stdio.h>

#include "fcgi/native/native.h"

#define MAX_VARIABLES 256

void check_arguments(struct reader *reader, const struct place *list, [[maybe_unused]] void *target)
{
	struct strings texts = {
		reader_allocate(reader, json_count(list->value), sizeof *texts.items), 0
	};
	for (size_t i = 0; texts.items && i < json_count(list->value); i++) {
		json_object *item = json_object_array_get_idx(list->value, i);
		if (json_object_is_type(item, json_type_string))
			texts.items[texts.count++] = json_object_get_string(item);
	}
	if (program_arguments_fault(texts))
		fault_named_rule(reader, list, program_arguments_fault(texts));
}

void decode_field(struct reader *reader, const struct place *place, enum encoding encoding,
		  struct bytes *bytes)
{
	char rule[32];
	snprintf(rule, sizeof rule, "is not valid %s", encoding_names[encoding]);
	if (!encoding_decode(reader->arena, encoding, *bytes, bytes))
		fault_rule(reader, place, NULL, rule);
}

void read_file_name(struct reader *reader, const struct place *place, const char **name)
{
	struct error err;
	if (file_name_check(reader->arena, json_bytes(place->value), name, &err) < 0)
		fault_sentence(reader, place, &err);
}

void fault_file_name(struct reader *reader, const struct place *list, size_t index,
		     const struct error *err)
{
	struct place item = place_item(list, index);
	struct place name = place_field(&item, "name");
	fault_sentence(reader, &name, err);
}

static void name_file(struct reader *reader, const struct place *place, void *file)
{
	read_file_name(reader, place, &((struct job_file *)file)->name);
}

static void decode_content(struct reader *reader, const struct place *place, void *file)
{
	static const struct field fields[] = { ENCODING_FIELD("encoding", WHOLE_ITEM), FIELDS_END };
	enum encoding encoding = ENCODING_UTF8;
	reader_read(reader, place->parent, fields, &encoding);
	decode_field(reader, place, encoding, &((struct job_file *)file)->content);
}

static const struct field file_fields[] = {
	{ "name", FIELD_BYTES, .then = name_file },
	{ "content", FIELD_BYTES, REQUIRED, AT(struct job_file, content), .then = decode_content },
	FIELDS_END,
};

const struct field file_item = { .type = FIELD_OBJECT, .flags = REQUIRED, .members = file_fields };

static void find_language(struct reader *reader, const struct place *object, void *target)
{
	struct program_request *request = target;
	struct language_choice *choice = &request->choice;
	struct place language = place_field(object, "language"),
		     version = place_field(object, "version");
	if (!choice->version)
		choice->version = "latest";
	if (choice->name && !*choice->name)
		fault_rule(reader, &language, "Language is required", "must not be empty");
	if (!*choice->version)
		fault_rule(reader, &version, "Version is required", "must not be empty");
	if (choice->name)
		choice->outcome =
			catalog_find(reader->catalog, reader->settings, "", choice->name,
				     choice->version, &request->program.language, &choice->error);
}

static int check_outputs(struct job_files files, size_t *culprit, struct error *err)
{
	for (*culprit = 0; *culprit < files.count; ++*culprit)
		if (!files.items[*culprit].name)
			return fail_invalid(err, "The problem takes outputs, not a program, so "
						 "each file needs a name");
	return files_check(files, culprit, err);
}

static void name_files(struct reader *reader, const struct place *list, void *target)
{
	struct program_request *request = target;
	struct program *program = &request->program;
	struct error err;
	size_t culprit;
	if (!program->files.count)
		fault_rule(reader, list, "At least one file must be provided",
			   "must have at least one file");
	else if (place_is_sound(reader, list) && program->language &&
		 (request->has_outputs
			  ? check_outputs(program->files, &culprit, &err)
			  : program_name_files(program, reader->arena, &culprit, &err)) < 0)
		fault_file_name(reader, list, culprit, &err);
}

/* Chadbox's tree has no node for a variable, so a fault is listed under `env`. */
static bool check_variable(struct reader *reader, const struct place *env, const char *name,
			   json_object *value)
{
	char rest[160];
	if (!*name || strchr(name, '='))
		snprintf(rest, sizeof rest, " has the name '%.80s', which is empty or has '='",
			 name);
	else if (!json_object_is_type(value, json_type_string) ||
		 memchr(json_bytes(value).data, '\0', json_bytes(value).size))
		snprintf(rest, sizeof rest, ".%.80s must be a string without null bytes", name);
	else
		return true;
	char detail[sizeof rest + 8];
	snprintf(detail, sizeof detail, "env%s", rest);
	reader_refuse(reader, env, detail, "%s%s", place_path(reader, env), rest);
	return false;
}

static void read_env(struct reader *reader, const struct place *place, void *target)
{
	struct strings *env = &((struct program_request *)target)->program.env;
	size_t count = (size_t)json_object_object_length(place->value);
	if (count > MAX_VARIABLES) {
		fault_named_rule(reader, place, "must have at most 256 items");
		return;
	}
	if (!(env->items = reader_allocate(reader, count, sizeof *env->items)))
		return;
	json_object_object_foreach (place->value, name, value) {
		size_t size = strlen(name) + 1 + json_bytes(value).size + 1;
		char *variable = check_variable(reader, place, name, value)
					 ? reader_allocate(reader, size, 1)
					 : NULL;
		if (!variable)
			return;
		snprintf(variable, size, "%s=%s", name, json_object_get_string(value));
		env->items[env->count++] = variable;
	}
	if (program_arguments_fault(*env))
		fault_named_rule(reader, place, program_arguments_fault(*env));
}

/* A client may send the same fields for every language, so one with no compiler passes. */
static void check_compile_args(struct reader *reader, const struct place *place, void *target)
{
	const struct program *program = &((struct program_request *)target)->program;
	if (program->compile_args.count && program->language &&
	    language_is_compiled(program->language) &&
	    !language_takes_arguments(program->language, STAGE_COMPILE))
		fault_named_rule(reader, place,
				 "must be empty, as this language's compiler takes none");
	else
		check_arguments(reader, place, target);
}

const struct field program_fields[] = {
	{ "language", FIELD_TEXT, REQUIRED, AT(struct program_request, choice.name) },
	{ "version", FIELD_TEXT, AT(struct program_request, choice.version) },
	{ .then = find_language },
	FILES_FIELD(.flags = REQUIRED, AT(struct program_request, program.files),
		    .then = name_files),
	ARGUMENTS_FIELD("compile_args", check_compile_args,
			AT(struct program_request, program.compile_args)),
	{ "env", FIELD_OBJECT, .then = read_env },
	FIELDS_END,
};

bool check_language(struct http *http, const struct program_request *request)
{
	const struct language_choice *choice = &request->choice;
	static const char *const endings[] = {
		[LOOKUP_DISABLED] = "disabled by server policy",
		[LOOKUP_NOT_ALLOWED] = "not in the allowed runtime list",
		[LOOKUP_NOT_INSTALLED] = "not installed",
	};
	if (choice->outcome == LOOKUP_FOUND)
		return true;
	if (!native_check_language_name(http, choice->name))
		return false;
	char error[160] = "VERSION_NOT_INSTALLED";
	json_object *details = NULL;
	if (choice->outcome == LOOKUP_NO_SUCH_VERSION) {
		details = json_object_new_object();
		json_add_text(details, "language", choice->name);
		json_add_text(details, "version", choice->version);
		json_add_text(details, "installed_version", request->program.language->version);
	} else {
		snprintf(error, sizeof error, "Language '%s' is %s.", choice->name,
			 endings[choice->outcome]);
	}
	native_refuse(http, choice->error.kind == ERROR_FORBIDDEN ? 403 : 400, error, details,
		      choice->error.text);
	return false;
}
