#include "fcgi/judge0/view.h"

#include "fcgi/judge0/limits.h"
#include "fcgi/judge0/status.h"
#include "lib/json/stream.h"
#include "lib/scope.h"
#include "lib/units.h"

#define BASE64_LINE_SIZE 60
#define USUAL_FIELDS 8
#define NO_PART (-1)
/* Far more than submission.h describes. */
#define MAX_STORED_VALUES 1000
#define MAX_STORED_DEPTH 8

enum form {
	AS_STORED,
	AS_CONTENT,
	AS_BASE64,
	AS_SECONDS,
	AS_TOKEN,
	AS_STATUS,
	AS_STATUS_ID,
	AS_LANGUAGE,
	AS_LANGUAGE_ID,
	AS_CREATED,
	AS_FINISHED,
};

/* The usual ones come first. */
static const struct shown_field {
	const char *name;
	int part;
	enum form form;
} fields[] = {
	{ "stdout", JOB_RESULT, AS_CONTENT },
	{ "time", JOB_RESULT, AS_SECONDS },
	{ "memory", JOB_RESULT, AS_STORED },
	{ "stderr", JOB_RESULT, AS_CONTENT },
	{ "token", NO_PART, AS_TOKEN },
	{ "compile_output", JOB_RESULT, AS_CONTENT },
	{ "message", JOB_RESULT, AS_CONTENT },
	{ "status", NO_PART, AS_STATUS },
	{ "status_id", NO_PART, AS_STATUS_ID },
	{ "exit_code", JOB_RESULT, AS_STORED },
	{ "exit_signal", JOB_RESULT, AS_STORED },
	{ "wall_time", JOB_RESULT, AS_SECONDS },
	{ "created_at", NO_PART, AS_CREATED },
	{ "finished_at", NO_PART, AS_FINISHED },
	{ "language", NO_PART, AS_LANGUAGE },
	{ "language_id", NO_PART, AS_LANGUAGE_ID },
	{ "source_code", JOB_REQUEST, AS_CONTENT },
	{ "stdin", JOB_REQUEST, AS_CONTENT },
	{ "expected_output", JOB_REQUEST, AS_CONTENT },
	{ "additional_files", JOB_REQUEST, AS_BASE64 },
	{ "compiler_options", JOB_REQUEST, AS_STORED },
	{ "command_line_arguments", JOB_REQUEST, AS_STORED },
	{ "callback_url", JOB_REQUEST, AS_STORED },
	{ "cpu_time_limit", JOB_REQUEST, AS_SECONDS },
	{ "cpu_extra_time", JOB_REQUEST, AS_SECONDS },
	{ "wall_time_limit", JOB_REQUEST, AS_SECONDS },
	{ "memory_limit", JOB_REQUEST, AS_STORED },
	{ "stack_limit", JOB_REQUEST, AS_STORED },
	{ "max_processes_and_or_threads", JOB_REQUEST, AS_STORED },
	{ "max_file_size", JOB_REQUEST, AS_STORED },
	{ "number_of_runs", JOB_REQUEST, AS_STORED },
	{ "enable_per_process_and_thread_time_limit", JOB_REQUEST, AS_STORED },
	{ "enable_per_process_and_thread_memory_limit", JOB_REQUEST, AS_STORED },
	{ "redirect_stderr_to_stdout", JOB_REQUEST, AS_STORED },
	{ "enable_network", JOB_REQUEST, AS_STORED },
};

static uint64_t bit(size_t index)
{
	return UINT64_C(1) << index;
}

static uint64_t fields_named(const char *name, size_t size)
{
	for (size_t i = 0; i < COUNT_OF(fields); i++)
		if (strlen(fields[i].name) == size && memcmp(fields[i].name, name, size) == 0)
			return bit(i);
	return size == 1 && *name == '*' ? bit(COUNT_OF(fields)) - 1 : 0;
}

int judge0_read_view(const char *names, bool is_base64, struct judge0_view *view, struct error *err)
{
	auto_buffer struct buffer invalid = { 0 };
	*view = (struct judge0_view){ .is_base64 = is_base64 };
	for (size_t size; (size = settings_next_item(&names)); names += size) {
		uint64_t named = fields_named(names, size);
		view->fields |= named;
		if (!named && invalid.size < sizeof err->text)
			buffer_printf(&invalid, "%s%.*s", invalid.size ? ", " : "",
				      (int)least((int64_t)size, 100), names);
	}
	if (invalid.size || invalid.failed)
		return fail_invalid(err, "invalid fields: [%.480s]", buffer_text(&invalid));
	if (!view->fields)
		view->fields = bit(USUAL_FIELDS) - 1;
	return 0;
}

bool judge0_view_needs(struct judge0_view view, enum job_part part)
{
	for (size_t i = 0; i < COUNT_OF(fields); i++)
		if (view.fields & bit(i) && fields[i].part == (int)part)
			return true;
	return false;
}

json_object *judge0_language_json(const char *label)
{
	char *name;
	json_object *language = json_object_new_object();
	json_add_int(language, "id", strtoll(label, &name, 10));
	json_add_text(language, "name", name + strspn(name, " "));
	return language;
}

/* As Ruby writes base64. */
static bool break_lines(struct arena *arena, struct bytes text, struct bytes *out)
{
	char *end = arena_array(arena, text.size + text.size / BASE64_LINE_SIZE + 1, 1);
	*out = (struct bytes){ end, 0 };
	for (size_t at = 0; end && at < text.size; at += BASE64_LINE_SIZE) {
		size_t size = (size_t)least((int64_t)(text.size - at), BASE64_LINE_SIZE);
		end = mempcpy(end, text.data + at, size);
		*end++ = '\n';
		out->size += size + 1;
	}
	return end != NULL;
}

static bool add_stored(json_object *reply, const struct shown_field *field, json_object *value,
		       bool is_base64, struct arena *arena)
{
	char text[32];
	struct bytes content;
	if (!value || field->form == AS_STORED)
		json_add(reply, field->name, json_object_get(value));
	else if (field->form == AS_SECONDS)
		json_add_text(reply, field->name,
			      judge0_seconds(json_object_get_int64(value), text));
	else if (is_base64 || field->form == AS_BASE64
			 ? break_lines(arena, json_bytes(value), &content)
			 : encoding_decode(arena, ENCODING_BASE64, json_bytes(value), &content))
		json_lend_bytes(reply, field->name, content, ENCODING_UTF8);
	else
		return false;
	return true;
}

static void add_from_job(json_object *reply, const struct shown_field *field,
			 const struct stored_job *job)
{
	const char *name = field->name;
	if (field->form == AS_TOKEN)
		json_add_text(reply, name, job->id);
	else if (field->form == AS_STATUS)
		json_add(reply, name, judge0_status_json(judge0_status_of(job)));
	else if (field->form == AS_STATUS_ID)
		json_add_int(reply, name, judge0_status_of(job));
	else if (field->form == AS_LANGUAGE)
		json_add(reply, name, judge0_language_json(job->language));
	else if (field->form == AS_LANGUAGE_ID)
		json_add_int(reply, name, strtoll(job->language, NULL, 10));
	else
		json_add_time(reply, name,
			      field->form == AS_CREATED ? job->created_ms : job->finished_ms);
}

static int parse_part(struct buffer *text, json_object **part, struct error *err)
{
	int status =
		text->size ? json_parse(text, MAX_STORED_VALUES, MAX_STORED_DEPTH, part, err) : 0;
	buffer_free(text);
	if (status < 0)
		err->kind = ERROR_SYSTEM;
	return status < 0 ? fail_context(err, "read a stored submission") : 0;
}

json_object *judge0_render(struct judge0_view view, const struct stored_job *job,
			   struct buffer parts[static 2], struct arena *arena, struct error *err)
{
	auto_json json_object *request = NULL;
	auto_json json_object *result = NULL;
	auto_json json_object *reply = json_object_new_object();
	if (parse_part(&parts[JOB_REQUEST], &request, err) < 0 ||
	    parse_part(&parts[JOB_RESULT], &result, err) < 0)
		return NULL;
	bool is_whole = reply != NULL;
	for (size_t i = 0; i < COUNT_OF(fields); i++) {
		const struct shown_field *field = &fields[i];
		json_object *part = field->part == JOB_REQUEST ? request : result;
		if (view.fields & bit(i) && field->part == NO_PART)
			add_from_job(reply, field, job);
		else if (view.fields & bit(i))
			is_whole &= add_stored(reply, field, json_at(part, field->name),
					       view.is_base64, arena);
	}
	if (!is_whole)
		error_set(err, ERROR_SYSTEM, "cannot decode a stored submission");
	return is_whole ? json_object_get(reply) : NULL;
}
