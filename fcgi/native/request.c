#include "fcgi/native/request.h"

#include "fcgi/native/judging.h"
#include "fcgi/native/native.h"

static void read_limits(struct reader *reader, const struct place *body, struct program *program)
{
	static const char *const timeouts[] = { "compile_timeout", "run_timeout" };
	static const char *const memories[] = { "compile_memory_limit", "run_memory_limit" };
	for (int kind = 0; kind < STAGE_KIND_COUNT; kind++) {
		struct limit_range timeout =
			limit_timeout_ms(reader->settings, program->language, kind);
		struct limit_range memory =
			limit_memory_kb(reader->settings, program->language, kind);
		limits_set_timeout(&program->limits[kind],
				   read_limit(reader, body, timeouts[kind], timeout));
		program->limits[kind].memory_kb = read_limit(reader, body, memories[kind], memory);
	}
}

static void read_fetch(struct reader *reader, const struct place *body, struct strings *fetch)
{
	struct place list = place_field(body, "fetch_files");
	fetch->items = reader_list(reader, &list, reader->settings->max_files, sizeof *fetch->items,
				   &fetch->count);
	for (size_t i = 0; i < fetch->count; i++) {
		struct place item = place_item(&list, i);
		struct error err;
		if (reader_has(reader, &item, json_type_string, true) &&
		    file_name_check(reader->arena, json_bytes(item.value), &fetch->items[i], &err) <
			    0)
			reader_adopt(reader, &item, &err);
	}
}

static void read_output_rules(struct reader *reader, const struct place *body,
			      struct native_request *request)
{
	const struct settings *settings = reader->settings;
	request->output_encoding = read_encoding(reader, body, "output_encoding", ENCODING_UTF8);
	request->job.output.keep_bytes =
		read_limit(reader, body, "output_limit",
			   limit_range(settings, &settings->default_output_bytes,
				       &settings->max_output_bytes, 0));
}

bool native_read_request(struct http *http, struct native_request *request)
{
	struct reader reader = { .arena = &http->arena, .settings = http->caller.settings };
	struct place body = { .value = http->body };
	struct language_choice choice;
	read_language(&reader, &body, http->catalog, &choice);

	struct job *job = &request->job;
	*job = job_default(reader.settings, choice.language);
	read_program(&reader, &body, &job->program);
	request->input_encoding = read_encoding(&reader, &body, "stdin_encoding", ENCODING_UTF8);
	read_encoded(&reader, &body, "stdin", request->input_encoding, &job->input);
	read_arguments(&reader, &body, "args", &job->args);
	read_limits(&reader, &body, &job->program);
	read_fetch(&reader, &body, &job->fetch);
	read_output_rules(&reader, &body, request);
	struct checker_languages checkers;
	read_judging(&reader, &body, http->catalog, request, &checkers);

	if (!reader.faults)
		return check_language(http, &choice) && check_language(http, &checkers.checker) &&
		       check_language(http, &checkers.interactor);
	native_refuse(http, reader.first.kind == ERROR_INVALID ? 400 : 500, "Invalid payload",
		      reader.details, reader.first.text);
	return false;
}
