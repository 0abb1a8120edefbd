#include "fcgi/native/problems/from_json.h"

#include "engine/problems/from_job.h"
#include "engine/problems/import/importer.h"
#include "engine/problems/work.h"
#include "fcgi/native/judging.h"
#include "fcgi/native/native.h"

struct problem_fields {
	struct job job;
	enum encoding input_encoding;
	const char *title;
	struct strings languages;
	struct asked_limit timeout_ms[STAGE_KIND_COUNT], memory_kb[STAGE_KIND_COUNT];
};

static void decode_input(struct reader *reader, const struct place *place, void *target)
{
	struct problem_fields *fields = target;
	decode_field(reader, place, fields->input_encoding, &fields->job.input);
}

#define IN(member) AT(struct problem_fields, member)
static const struct field problem_fields[] = {
	{ "tests", .flags = REQUIRED },
	{ "title", FIELD_TEXT, IN(title) },
	{ "languages", FIELD_LIST, IN(languages), .most = SETTING(max_args),
	  ITEMS(const char *, .type = FIELD_TEXT, .flags = REQUIRED, WHOLE_ITEM) },
	ENCODING_FIELD("stdin_encoding", IN(input_encoding)),
	{ "stdin", FIELD_BYTES, IN(job.input), .then = decode_input },
	ARGUMENTS_FIELD("args", check_arguments, IN(job.args)),
	{ "compile_timeout", FIELD_LIMIT, IN(timeout_ms[STAGE_COMPILE]) },
	{ "compile_memory_limit", FIELD_LIMIT, IN(memory_kb[STAGE_COMPILE]) },
	{ "run_timeout", FIELD_LIMIT, IN(timeout_ms[STAGE_RUN]) },
	{ "run_memory_limit", FIELD_LIMIT, IN(memory_kb[STAGE_RUN]) },
	FIELDS_END,
};

static void add_limit(json_object *draft, const char *name, json_object *asked, int64_t value)
{
	if (asked)
		json_add_int(draft_object(draft, "limits"), name, value);
}

static void add_limits(json_object *draft, json_object *body, const struct problem_fields *fields)
{
	add_limit(draft, "time_ms", json_at(body, "run_timeout"),
		  fields->timeout_ms[STAGE_RUN].value);
	add_limit(draft, "memory_kb", json_at(body, "run_memory_limit"),
		  fields->memory_kb[STAGE_RUN].value);
	add_limit(draft, "compile_time_ms", json_at(body, "compile_timeout"),
		  fields->timeout_ms[STAGE_COMPILE].value);
	add_limit(draft, "compile_memory_kb", json_at(body, "compile_memory_limit"),
		  fields->memory_kb[STAGE_COMPILE].value);
}

static int mark_samples(json_object *draft, json_object *body, struct error *err)
{
	json_object *sent = json_at(body, "tests"), *tests = json_at(draft, "tests");
	for (size_t i = 0; i < json_count(tests); i++) {
		bool is_sample = false;
		if (json_get_bool(json_object_array_get_idx(sent, i), "sample", &is_sample, err) <
		    0)
			return fail_context(err, "tests[%zu]", i);
		if (is_sample)
			json_add_bool(json_object_array_get_idx(tests, i), "sample", true);
	}
	return 0;
}

/* A request's checker has a language by now, but a problem's must find one at any later time. */
static void copy_version(json_object *program, json_object *asked)
{
	json_add_text(program, "version", json_text_at(asked, "version", NULL));
}

/* Whoever wrote one of these in the body meant it, though it is the query's name. */
static int take_limit_option(json_object *body, const char *name, int64_t in_query,
			     struct problem_options *options, struct error *err)
{
	json_object *value = json_at(body, name);
	if (!value || in_query)
		return 0;
	return problem_option_set(options, name, json_object_get_string(value), err) < 0
		       ? fail_context(err, "%s", name)
		       : 0;
}

static void warn_of_items(struct draft *draft, json_object *list, const char *noun,
			  const char *const *known)
{
	for (size_t i = 0; i < json_count(list); i++)
		draft_warn_of_keys(draft, json_object_array_get_idx(list, i), noun, known);
}

static void warn_of_others(json_object *description, json_object *body)
{
	struct draft draft = { .description = description };
	draft_list(description, "warnings");
	draft_warn_of_keys(&draft, body, "the body",
			   NAMES("tests", "function", "groups", "compare", "checker", "interactor",
				 "stop_on_failure", "title", "languages", "stdin_encoding", "stdin",
				 "args", "compile_timeout", "compile_memory_limit", "run_timeout",
				 "run_memory_limit", "time_limit", "memory_limit", "shared_with"));
	warn_of_items(&draft, json_at(body, "tests"), "a test",
		      NAMES("name", "stdin", "stdin_encoding", "expected_stdout",
			    "expected_stdout_encoding", "call", "expected_return", "args", "files",
			    "sample", json_at(body, "groups") ? "group" : NULL));
	warn_of_items(&draft, json_at(body, "groups"), "a group",
		      NAMES("name", "score", "scoring", "depends_on", "stop_on_failure"));
	draft_warn_of_keys(&draft, json_at(body, "compare"), "compare",
			   NAMES("mode", "tolerance", "ignore_case"));
	for (const char *const *role = NAMES("checker", "interactor"); *role; role++)
		draft_warn_of_keys(&draft, json_at(body, *role), *role,
				   NAMES("language", "version", "files", "compile_args", "env",
					 "convention", "points"));
}

static int make_draft(struct http *http, const struct problem_fields *fields,
		      struct problem_writer *writer, struct problem_options *options,
		      json_object **draft, struct error *err)
{
	json_object *body = http->body;
	const struct import_options *asked = &options->import;
	auto_work struct work work = { 0 };
	if (work_begin(&work, &http->caller, err) < 0 ||
	    draft_from_judging(&fields->job.judging, writer, draft, err) < 0 ||
	    mark_samples(*draft, body, err) < 0 ||
	    take_limit_option(body, "time_limit", asked->time_limit_ms, options, err) < 0 ||
	    take_limit_option(body, "memory_limit", asked->memory_kb, options, err) < 0)
		return -1;
	json_add_text(*draft, "origin", "json");
	json_add_text(*draft, "title", fields->title);
	json_add_texts(*draft, "languages", fields->languages);
	copy_version(json_object_array_get_idx(json_at(*draft, "checkers"), 0),
		     json_at(body, "checker"));
	copy_version(json_at(*draft, "interactor"), json_at(body, "interactor"));
	add_limits(*draft, body, fields);
	warn_of_others(*draft, body);
	options->stop_on_failure |= fields->job.judging.stop_on_failure;
	return problem_options_apply(options, *draft, err);
}

int problem_from_json(struct http *http, struct problem_writer *writer,
		      struct problem_options *options, json_object **draft, struct error *err)
{
	struct settings settings = *http->caller.settings;
	settings.max_tests = settings.max_problem_tests;
	struct problem_fields fields = { .job = job_default(&settings, NULL),
					 .input_encoding = ENCODING_UTF8 };
	for (int kind = 0; kind < STAGE_KIND_COUNT; kind++) {
		fields.timeout_ms[kind].range =
			(struct limit_range){ 1, settings.max_problem_timeout_ms };
		fields.memory_kb[kind].range =
			(struct limit_range){ 1, settings.max_problem_memory_kb };
	}
	struct reader reader = { &native_wording, &http->arena, &settings,
				 .catalog = http->catalog };
	struct place body = { .value = http->body };
	reader_read(&reader, &body, problem_fields, &fields);
	struct judging_request judging = { .job = &fields.job,
					   .input_encoding = fields.input_encoding };
	read_judging(&reader, &body, &judging);
	if (!native_check_faults(http, &reader) ||
	    !check_language(http, &judging.checker.request) ||
	    !check_language(http, &judging.interactor.request))
		return 0;
	return make_draft(http, &fields, writer, options, draft, err) < 0 ? -1 : 1;
}
