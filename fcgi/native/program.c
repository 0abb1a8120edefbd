#include "fcgi/native/program.h"

#include <stdio.h>

#include "fcgi/native/native.h"

#define MAX_VARIABLES 256

void read_language(struct reader *reader, const struct place *object, const struct catalog *catalog,
		   struct language_choice *choice)
{
	*choice = (struct language_choice){ .version = "latest", .outcome = LOOKUP_NOT_INSTALLED };
	struct place language = place_field(object, "language"),
		     version = place_field(object, "version");
	if (reader_has(reader, &language, json_type_string, true))
		read_text(reader, object, "language", &choice->name);
	read_text(reader, object, "version", &choice->version);
	if (choice->name && !*choice->name)
		reader_fault(reader, &language, "Language is required", "must not be empty");
	if (!*choice->version)
		reader_fault(reader, &version, "Version is required", "must not be empty");
	if (choice->name)
		choice->outcome = catalog_find(catalog, reader->settings, "", choice->name,
					       choice->version, &choice->language, &choice->error);
}

bool check_language(struct http *http, const struct language_choice *choice)
{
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
		json_add_text(details, "installed_version", choice->language->version);
	} else {
		snprintf(error, sizeof error, "Language '%s' is %s.", choice->name,
			 endings[choice->outcome]);
	}
	native_refuse(http, choice->error.kind == ERROR_FORBIDDEN ? 403 : 400, error, details,
		      choice->error.text);
	return false;
}

static void read_file(struct reader *reader, const struct place *place, struct job_file *file)
{
	if (!reader_has(reader, place, json_type_object, true))
		return;
	struct error err;
	struct place name = place_field(place, "name"), content = place_field(place, "content");
	if (reader_has(reader, &name, json_type_string, false) &&
	    file_name_check(reader->arena, json_bytes(name.value), &file->name, &err) < 0)
		reader_adopt(reader, &name, &err);
	if (reader_has(reader, &content, json_type_string, true))
		read_encoded(reader, place, "content",
			     read_encoding(reader, place, "encoding", ENCODING_UTF8),
			     &file->content);
}

void read_files(struct reader *reader, const struct place *object, struct job_files *files)
{
	struct place list = place_field(object, "files");
	files->items = reader_list(reader, &list, reader->settings->max_files, sizeof *files->items,
				   &files->count);
	for (size_t i = 0; i < files->count; i++) {
		struct place item = place_item(&list, i);
		read_file(reader, &item, &files->items[i]);
	}
}

void fault_file_name(struct reader *reader, const struct place *object, size_t index,
		     const struct error *err)
{
	struct place list = place_field(object, "files");
	struct place item = place_item(&list, index);
	struct place name = place_field(&item, "name");
	reader_adopt(reader, &name, err);
}

static void read_program_files(struct reader *reader, const struct place *object,
			       struct program *program)
{
	struct place list = place_field(object, "files");
	int faults_before = reader->faults;
	if (!reader_has(reader, &list, json_type_array, true))
		return;
	if (!json_object_array_length(list.value))
		reader_fault(reader, &list, "At least one file must be provided",
			     "must have at least one file");
	read_files(reader, object, &program->files);
	struct error err;
	size_t culprit;
	if (reader->faults == faults_before && program->language &&
	    program_name_files(program, reader->arena, &culprit, &err) < 0)
		fault_file_name(reader, object, culprit, &err);
}

static void read_env(struct reader *reader, const struct place *object, struct strings *env)
{
	struct place place = place_field(object, "env");
	struct error err;
	if (reader_has(reader, &place, json_type_object, false) &&
	    (json_get_variables(object->value, "env", MAX_VARIABLES, reader->arena, env, &err) <
		     0 ||
	     program_check_arguments(*env, "env", &err) < 0))
		reader_adopt(reader, &place, &err);
}

void read_program(struct reader *reader, const struct place *object, struct program *program)
{
	read_program_files(reader, object, program);
	read_arguments(reader, object, "compile_args", &program->compile_args);
	read_env(reader, object, &program->env);
}
