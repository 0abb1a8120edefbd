#include "fcgi/judge0/submission.h"

#include "lib/json/stream.h"

const char *const judge0_content_names[CONTENT_COUNT] = {
	[CONTENT_SOURCE] = "source_code",
	[CONTENT_STDIN] = "stdin",
	[CONTENT_EXPECTED] = "expected_output",
	[CONTENT_ZIP] = "additional_files",
};

const char *const judge0_switch_names[SWITCH_COUNT] = {
	[SWITCH_PER_PROCESS_TIME] = "enable_per_process_and_thread_time_limit",
	[SWITCH_PER_PROCESS_MEMORY] = "enable_per_process_and_thread_memory_limit",
	[SWITCH_REDIRECT] = "redirect_stderr_to_stdout",
	[SWITCH_NETWORK] = "enable_network",
};

const char *const judge0_words_names[STAGE_KIND_COUNT] = {
	[STAGE_COMPILE] = "compiler_options",
	[STAGE_RUN] = "command_line_arguments",
};

static bool append_piece(void *out, struct bytes piece)
{
	buffer_append(out, piece.data, piece.size);
	return !((struct buffer *)out)->failed;
}

int judge0_write_json(json_object *value, struct buffer *out, struct error *err)
{
	bool is_written = value && json_stream(value, append_piece, out);
	json_object_put(value);
	return is_written ? 0 : fail_memory(err);
}

int judge0_write_submission(const struct judge0_submission *submission, struct buffer *out,
			    struct error *err)
{
	json_object *request = json_object_new_object();
	json_add_int(request, "language_id", submission->language_id);
	for (int i = 0; i < CONTENT_COUNT; i++)
		if (submission->contents[i].data)
			json_lend_bytes(request, judge0_content_names[i], submission->contents[i],
					ENCODING_BASE64);
	for (int i = 0; i < STAGE_KIND_COUNT; i++)
		if (submission->words[i])
			json_add_text(request, judge0_words_names[i], submission->words[i]);
	if (submission->callback_url)
		json_add_text(request, "callback_url", submission->callback_url);
	for (int i = 0; i < JUDGE0_LIMIT_COUNT; i++)
		json_add_int(request, judge0_limit_rules[i].name, submission->limits[i]);
	for (int i = 0; i < SWITCH_COUNT; i++)
		json_add_bool(request, judge0_switch_names[i], submission->switches[i]);
	return judge0_write_json(request, out, err);
}

int judge0_load_submission(json_object *request, struct arena *arena,
			   struct judge0_submission *submission, struct error *err)
{
	*submission = (struct judge0_submission){
		.language_id = json_object_get_int64(json_at(request, "language_id")),
		.callback_url = json_text_at(request, "callback_url", NULL),
	};
	for (int i = 0; i < CONTENT_COUNT; i++) {
		json_object *text = json_at(request, judge0_content_names[i]);
		if (text && !encoding_decode(arena, ENCODING_BASE64, json_bytes(text),
					     &submission->contents[i]))
			return fail(err, "cannot read the stored %s", judge0_content_names[i]);
	}
	for (int i = 0; i < STAGE_KIND_COUNT; i++)
		submission->words[i] = json_text_at(request, judge0_words_names[i], NULL);
	for (int i = 0; i < JUDGE0_LIMIT_COUNT; i++)
		submission->limits[i] =
			json_object_get_int64(json_at(request, judge0_limit_rules[i].name));
	for (int i = 0; i < SWITCH_COUNT; i++)
		submission->switches[i] =
			json_object_get_boolean(json_at(request, judge0_switch_names[i]));
	return 0;
}
