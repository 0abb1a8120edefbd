#include "fcgi/judge0/request.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>

#include "engine/kept.h"
#include "fcgi/http/fields.h"
#include "fcgi/http/fields_convert.h"
#include "fcgi/judge0/languages.h"
#include "fcgi/judge0/program.h"
#include "lib/config/callback_hosts.h"
#include "lib/scope.h"
#include "lib/units.h"

#define MAX_WORDS_CHARACTERS 512
#define BLANK "can't be blank"
#define NOT_A_STRING "must be a string"

#define refuse(reader, place, ...) reader_refuse(reader, place, NULL, __VA_ARGS__)

static void word(struct reader *reader, const struct fault *fault)
{
	const char *name = fault->place->name;
	json_object *texts = json_object_object_get(reader->report, name);
	json_add_text(texts ? texts : json_add(reader->report, name, json_object_new_array()), NULL,
		      fault->kind == FAULT_OTHER ? fault->message
		      : fault->kind == FAULT_NUL ? "must not contain null bytes"
						 : NOT_A_STRING);
}

/* A failure that is ours, and not the field's, ends the whole request. */
static void refuse_with(struct reader *reader, const struct place *place, const struct error *err)
{
	if (err->kind == ERROR_SYSTEM || err->kind == ERROR_CANCELLED)
		reader->first = *err;
	else
		refuse(reader, place, "%s", err->text);
}

static bool has_fault(const struct reader *reader, const struct place *place)
{
	return json_object_object_get(reader->report, place->name) != NULL;
}

static bool is_blank(json_object *value)
{
	return !value || (json_object_is_type(value, json_type_string) &&
			  !bytes_trim(json_bytes(value)).size);
}

/* Takes a decimal number, or a string with one. */
static bool read_number(struct reader *reader, const struct place *place, double *number)
{
	struct bytes text = json_object_is_type(place->value, json_type_string)
				    ? json_bytes(place->value)
				    : text_bytes("");
	auto_json json_object *converted = convert_to_number(place->value, false);
	if (converted && strspn(text.data, "0123456789+-.eE \t\r\n") == text.size &&
	    !json_object_is_type(place->value, json_type_boolean)) {
		*number = json_number(converted);
		return true;
	}
	refuse(reader, place, "is not a number");
	return false;
}

static void read_language(struct reader *reader, const struct place *body, void *target)
{
	struct judge0_submission *submission = target;
	struct place place = place_field(body, "language_id");
	double id;
	struct error err;
	if (is_blank(place.value)) {
		refuse(reader, &place, BLANK);
		refuse(reader, &place, "language with id  doesn't exist");
	} else if (read_number(reader, &place, &id)) {
		submission->language_id = (int64_t)fmax(fmin(id, 1e18), -1e18);
		submission->language = judge0_find_language(reader->catalog, reader->settings,
							    judge0_edition(reader->request),
							    submission->language_id, &err);
		if (!submission->language)
			refuse_with(reader, &place, &err);
	}
}

/* A number stands for its digits. Rails would drop a list, which could pass a wrong answer. */
static void read_content(struct reader *reader, const struct place *place, bool is_base64,
			 struct bytes *content)
{
	if (json_object_is_type(place->value, json_type_array) ||
	    json_object_is_type(place->value, json_type_object)) {
		refuse(reader, place, NOT_A_STRING);
		return;
	}
	struct bytes text = json_object_is_type(place->value, json_type_string)
				    ? json_bytes(place->value)
				    : text_bytes(json_object_get_string(place->value));
	if (!encoding_decode(reader->arena, is_base64 ? ENCODING_BASE64 : ENCODING_UTF8, text,
			     content)) {
		*content = (struct bytes){ 0 };
		refuse(reader, place, "is not valid base64");
	}
}

/* A form spells a list `name[]`, and an object `name[key]`. */
static bool has_form_list(json_object *fields, const char *name)
{
	if (!json_object_is_type(fields, json_type_object))
		return false;
	json_object_object_foreach (fields, key, value) {
		(void)value;
		if (strncmp(key, name, strlen(name)) == 0 && key[strlen(name)] == '[')
			return true;
	}
	return false;
}

static void read_contents(struct reader *reader, const struct place *body, void *target)
{
	struct judge0_submission *submission = target;
	bool is_base64 = judge0_param_is_true(reader->request, "base64_encoded");
	for (int i = 0; i < CONTENT_COUNT; i++) {
		struct place place = place_field(body, judge0_content_names[i]);
		if (has_form_list(body->value, judge0_content_names[i]))
			refuse(reader, &place, NOT_A_STRING);
		else if (place.value)
			read_content(reader, &place, is_base64 || i == CONTENT_ZIP,
				     &submission->contents[i]);
	}
}

static void check_source(struct reader *reader, const struct place *body, void *target)
{
	const struct judge0_submission *submission = target;
	struct place source = place_field(body, judge0_content_names[CONTENT_SOURCE]);
	struct place zip = place_field(body, judge0_content_names[CONTENT_ZIP]);
	struct bytes text = submission->contents[CONTENT_SOURCE];
	bool has_source = text.size && bytes_trim(text).size;
	bool is_multi_file = submission->language && judge0_is_multi_file(submission->language);
	if (has_source == is_multi_file && !has_fault(reader, &source))
		refuse(reader, &source, has_source ? "must be blank" : BLANK);
	if (is_multi_file && !submission->contents[CONTENT_ZIP].size && !has_fault(reader, &zip))
		refuse(reader, &zip, BLANK);
}

/* A small zip can take much memory. That counts as kept output: requests that waited for more of
 * the budget for bodies, while each held its own, could block each other. */
static void check_zip(struct reader *reader, const struct place *place, void *target)
{
	const struct judge0_submission *submission = target;
	struct caller *caller = &((struct http *)reader->request)->caller;
	int64_t kept_bytes = caller->kept_bytes;
	int64_t bytes =
		judge0_unpacked_bytes(reader->settings, submission->contents[CONTENT_ZIP].size);
	struct arena arena = { 0 };
	struct job_files files;
	struct error err;
	if (submission->language && bytes &&
	    (caller_await_room(caller, bytes, &err) < 0 ||
	     judge0_gather_files(submission, reader->settings, &arena, &files, &err) < 0))
		refuse_with(reader, place, &err);
	arena_free(&arena);
	caller_keep(caller, kept_bytes - caller->kept_bytes);
}

static void refuse_too_big(struct reader *reader, const struct place *place,
			   const struct judge0_limit_rule *rule, int64_t bound)
{
	char text[32];
	snprintf(text, sizeof text, "%" PRId64, bound);
	refuse(reader, place, "must be less than or equal to %s",
	       rule->is_time ? judge0_seconds(bound, text) : text);
}

static void refuse_too_small(struct reader *reader, const struct place *place,
			     const struct judge0_limit_rule *rule)
{
	if (rule->least == 1)
		refuse(reader, place, "must be greater than 0");
	else
		refuse(reader, place, "must be greater than or equal to %" PRId64,
		       rule->is_time ? rule->least / 1000 : rule->least);
}

static int64_t read_limit(struct reader *reader, const struct place *place,
			  const struct judge0_limit_rule *rule, struct limit_range range)
{
	double number;
	if (is_blank(place->value) || !read_number(reader, place, &number))
		return range.fallback;
	double scale = rule->is_time ? 1000 : 1;
	number = rule->is_time ? number : trunc(number);
	if (number < (double)rule->least / scale)
		refuse_too_small(reader, place, rule);
	else if (number > (double)range.ceiling / scale)
		refuse_too_big(reader, place, rule, range.ceiling);
	else if (number > 0)
		return greatest(llround(number * scale), 1);
	return rule->zero_is_ceiling ? range.ceiling : 0;
}

static void read_limits(struct reader *reader, const struct place *body, void *target)
{
	struct judge0_submission *submission = target;
	for (int i = 0; i < JUDGE0_LIMIT_COUNT; i++) {
		struct place place = place_field(body, judge0_limit_rules[i].name);
		submission->limits[i] =
			read_limit(reader, &place, &judge0_limit_rules[i],
				   judge0_limit_range(reader->settings, submission->language, i));
	}
}

static bool is_on(json_object *value)
{
	static const char *const offs[] = { "", "0", "f", "F", "false", "FALSE", "off", "OFF" };
	for (size_t i = 0; value && i < COUNT_OF(offs); i++)
		if (strcmp(json_object_get_string(value), offs[i]) == 0)
			return false;
	return value != NULL;
}

static void read_switches(struct reader *reader, const struct place *body, void *target)
{
	struct judge0_submission *submission = target;
	for (int i = 0; i < SWITCH_COUNT; i++) {
		struct place place = place_field(body, judge0_switch_names[i]);
		submission->switches[i] = is_on(place.value);
		if (!submission->switches[i] || i == SWITCH_REDIRECT)
			continue;
		if (i == SWITCH_NETWORK)
			refuse(reader, &place, "enabling network is not allowed");
		else if (!reader->settings->judge0_accept_per_process)
			refuse(reader, &place, "this option cannot be enabled");
	}
}

static size_t count_characters(const char *text)
{
	size_t count = 0;
	for (; *text; text++)
		count += (*text & 0xc0) != 0x80;
	return count;
}

static void check_words(struct reader *reader, const struct place *place, const char *text)
{
	struct strings words;
	struct error err;
	if (count_characters(text) > MAX_WORDS_CHARACTERS)
		refuse(reader, place, "is too long (maximum is %d characters)",
		       MAX_WORDS_CHARACTERS);
	else if (judge0_split_words(text, reader->settings, reader->arena, &words, &err) < 0)
		refuse_with(reader, place, &err);
}

static void check_options(struct reader *reader, const struct place *place, void *target)
{
	const struct judge0_submission *submission = target;
	const struct language *language = submission->language;
	char title[TITLE_SIZE];
	check_words(reader, place, submission->words[STAGE_COMPILE]);
	if (!language || is_blank(place->value))
		return;
	if (judge0_has_flag(language, "ignores_compiler_options"))
		refuse(reader, place,
		       "setting compiler options is not allowed for %s, whose toolchain here takes "
		       "none of Judge0's",
		       judge0_title(language, title));
	else if (!language_takes_arguments(language, STAGE_COMPILE))
		refuse(reader, place,
		       "setting compiler options is only allowed for compiled languages");
}

static void check_arguments(struct reader *reader, const struct place *place, void *target)
{
	const struct judge0_submission *submission = target;
	const struct language *language = submission->language;
	check_words(reader, place, submission->words[STAGE_RUN]);
	/* Judge0 too gives a multi-file program none, and says nothing. */
	if (language && !is_blank(place->value) && !language_takes_arguments(language, STAGE_RUN) &&
	    !judge0_is_multi_file(language))
		refuse(reader, place, "setting command line arguments is not allowed");
}

static void check_callback(struct reader *reader, const struct place *place, void *target)
{
	struct judge0_submission *submission = target;
	struct error err;
	if (is_blank(place->value))
		submission->callback_url = NULL;
	else if (!*reader->settings->callback_hosts)
		refuse(reader, place, "setting callback is not allowed");
	else if (callback_url_check(reader->settings, submission->callback_url, &err) < 0)
		refuse_with(reader, place, &err);
}

#define IN(member) AT(struct judge0_submission, member)

/* The language comes first, as much else depends on it. */
static const struct field submission_fields[] = {
	{ .then = read_language },
	{ .then = read_contents },
	{ .then = check_source },
	{ "additional_files", .then = check_zip },
	{ .then = read_limits },
	{ .then = read_switches },
	{ "compiler_options", FIELD_TEXT, CONVERTED, IN(words[STAGE_COMPILE]),
	  .then = check_options },
	{ "command_line_arguments", FIELD_TEXT, CONVERTED, IN(words[STAGE_RUN]),
	  .then = check_arguments },
	{ "callback_url", FIELD_TEXT, CONVERTED, IN(callback_url), .then = check_callback },
	FIELDS_END,
};

int judge0_read_submission(struct http *http, json_object *fields, struct arena *arena,
			   struct judge0_submission *submission, json_object **faults,
			   struct error *err)
{
	static const struct wording wording = { .max_faults = INT_MAX, .word = word };
	auto_json json_object *report = json_object_new_object();
	auto_json json_object *nothing = json_object_new_object();
	if (!report || !nothing)
		return fail_memory(err);
	struct reader reader = { &wording,	arena, http->caller.settings,
				 http->catalog, http,  .report = report };
	struct place body = { .value = json_object_is_type(fields, json_type_object) ? fields
										     : nothing };
	*submission = (struct judge0_submission){ 0 };
	reader_read(&reader, &body, submission_fields, submission);
	if (*reader.first.text) {
		*err = reader.first;
		return -1;
	}
	*faults = reader.faults ? json_object_get(report) : NULL;
	return 0;
}
