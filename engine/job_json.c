/* One description of each part serves both directions, so that writing and reading cannot differ:
 * each function here moves one field between the job and `object`. */
#include "engine/job_json.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <string.h>

#include "lib/utf8.h"

/* Far above any limit that a setting allows, and safe to turn into smaller units. */
#define MAX_LIMIT (INT64_C(1) << 50)

struct codec {
	bool reading, failed;
	const struct catalog *catalog;
	struct arena *arena; /* for what is read */
	struct error *err; /* the first failure */
};

/* The field `name` of an object or, with no name, an item of an array. */
struct slot {
	json_object *parent;
	const char *name;
	size_t index;
};

static struct slot field(json_object *object, const char *name)
{
	return (struct slot){ object, name, 0 };
}

static json_object *peek(struct slot slot)
{
	if (!slot.parent)
		return NULL;
	return slot.name ? json_object_object_get(slot.parent, slot.name)
			 : json_object_array_get_idx(slot.parent, slot.index);
}

static void require(struct codec *codec, struct slot slot, bool holds)
{
	if (!holds && !codec->failed && codec->reading)
		error_set(codec->err, ERROR_INVALID, "the job is damaged at '%s'",
			  slot.name ? slot.name : "an item");
	else if (!holds && !codec->failed)
		error_set(codec->err, ERROR_SYSTEM, "out of memory");
	codec->failed |= !holds;
}

/* Returns the value in the slot: `made`, which is put there, or else the one that is read. */
static json_object *exchange(struct codec *codec, struct slot slot, json_type type,
			     json_object *made)
{
	json_object *value = codec->reading ? peek(slot) : json_add(slot.parent, slot.name, made);
	require(codec, slot, json_object_is_type(value, type));
	return codec->failed ? NULL : value;
}

static json_object *code_object(struct codec *codec, struct slot slot)
{
	return exchange(codec, slot, json_type_object,
			codec->reading ? NULL : json_object_new_object());
}

/* Whether an optional value is to be moved. */
static bool has(const struct codec *codec, struct slot slot, bool job_has_it)
{
	return codec->reading ? peek(slot) != NULL : job_has_it;
}

static void code_flag(struct codec *codec, struct slot slot, bool *flag)
{
	json_object *value = exchange(codec, slot, json_type_boolean,
				      codec->reading ? NULL : json_object_new_boolean(*flag));
	if (codec->reading)
		*flag = json_object_get_boolean(value);
}

/* Every number of a job is a limit, and so above zero. */
static void code_limit(struct codec *codec, struct slot slot, int64_t *limit)
{
	json_object *value = exchange(codec, slot, json_type_int,
				      codec->reading ? NULL : json_object_new_int64(*limit));
	if (!codec->reading)
		return;
	*limit = json_object_get_int64(value);
	require(codec, slot, *limit > 0 && *limit <= MAX_LIMIT);
}

/* These two came after the first jobs were stored, and are left out when they are zero. */
static void code_optional_flag(struct codec *codec, struct slot slot, bool *flag)
{
	if (has(codec, slot, *flag))
		code_flag(codec, slot, flag);
}

static void code_optional_limit(struct codec *codec, struct slot slot, int64_t *limit)
{
	if (has(codec, slot, *limit != 0))
		code_limit(codec, slot, limit);
}

static void code_number(struct codec *codec, struct slot slot, double *number)
{
	*number = json_object_get_double(
		exchange(codec, slot, json_type_double,
			 codec->reading ? NULL : json_object_new_double(*number)));
	require(codec, slot, isfinite(*number) && *number >= 0);
}

static void code_index(struct codec *codec, struct slot slot, size_t count, size_t *index)
{
	*index = (size_t)json_object_get_int64(
		exchange(codec, slot, json_type_int,
			 codec->reading ? NULL : json_object_new_uint64(*index)));
	require(codec, slot, *index < count);
}

/* A string if they are UTF-8, and otherwise {"base64": ...}. */
static void code_bytes(struct codec *codec, struct slot slot, struct bytes *bytes)
{
	if (!codec->reading) {
		bool is_text = utf8_is_valid(*bytes);
		auto_buffer struct buffer digits = { 0 };
		if (!is_text) {
			encoding_encode(&digits, ENCODING_BASE64, *bytes);
			slot = field(code_object(codec, slot), "base64");
		}
		struct bytes text = is_text ? *bytes : buffer_bytes(&digits);
		require(codec, slot, !digits.failed && text.size < INT_MAX);
		exchange(codec, slot, json_type_string,
			 json_object_new_string_len(text.size ? text.data : "", (int)text.size));
		return;
	}
	bool is_encoded = json_object_is_type(peek(slot), json_type_object);
	json_object *text = exchange(codec, is_encoded ? field(peek(slot), "base64") : slot,
				     json_type_string, NULL);
	require(codec, slot,
		text && encoding_decode(codec->arena, is_encoded ? ENCODING_BASE64 : ENCODING_UTF8,
					json_bytes(text), bytes));
}

static void code_text(struct codec *codec, struct slot slot, const char **text)
{
	struct bytes bytes = text_bytes(*text ? *text : "");
	code_bytes(codec, slot, &bytes);
	require(codec, slot, bytes.data && strlen(bytes.data) == bytes.size);
	if (codec->reading)
		*text = codec->failed ? "" : bytes.data;
}

/* Returns the index among `names`. */
static unsigned code_choice(struct codec *codec, struct slot slot, const char *const *names,
			    unsigned count, unsigned choice)
{
	const char *name = names[choice];
	code_text(codec, slot, &name);
	for (choice = 0; choice < count - 1 && strcmp(names[choice], name) != 0;)
		choice++;
	require(codec, slot, strcmp(names[choice], name) == 0);
	return choice;
}

/* Returns the slot of the first item. `items` points at the list's pointer, which in reading is set
 * to zeroed room for them. */
static struct slot code_list(struct codec *codec, struct slot slot, void *items, size_t *count,
			     size_t size)
{
	json_object *list = exchange(codec, slot, json_type_array,
				     codec->reading ? NULL : json_object_new_array());
	if (codec->reading) {
		void *room = arena_array(codec->arena, json_count(list), size);
		require(codec, slot, room != NULL);
		*count = room ? json_count(list) : 0;
		memcpy(items, &room, sizeof room);
	}
	return (struct slot){ .parent = list };
}

static void code_texts(struct codec *codec, struct slot slot, struct strings *texts)
{
	struct slot item =
		code_list(codec, slot, &texts->items, &texts->count, sizeof *texts->items);
	for (; item.index < texts->count; item.index++)
		code_text(codec, item, &texts->items[item.index]);
}

static void code_file(struct codec *codec, struct slot slot, struct job_file *file)
{
	json_object *object = code_object(codec, slot);
	code_text(codec, field(object, "name"), &file->name);
	code_bytes(codec, field(object, "content"), &file->content);
	code_flag(codec, field(object, "executable"), &file->executable);
}

static void code_files(struct codec *codec, struct slot slot, struct job_files *files)
{
	struct slot item =
		code_list(codec, slot, &files->items, &files->count, sizeof *files->items);
	for (; item.index < files->count; item.index++)
		code_file(codec, item, &files->items[item.index]);
}

struct language_name {
	const char *bundle, *version, *dialect, *id;
};

static struct language_name name_of(const struct language *language)
{
	return (struct language_name){ language->manifest->bundle, language->manifest->version,
				       language->dialect, language->id };
}

static const struct language *find_language(const struct catalog *catalog,
					    struct language_name name)
{
	for (const struct language *each = NULL;
	     (each = catalog_next(catalog, name.dialect, each));) {
		struct language_name own = name_of(each);
		if (!strcmp(own.bundle, name.bundle) && !strcmp(own.version, name.version) &&
		    !strcmp(own.id, name.id))
			return each;
	}
	return NULL;
}

static void code_language(struct codec *codec, struct slot slot, const struct language **language)
{
	json_object *object = code_object(codec, slot);
	struct language_name name =
		codec->reading ? (struct language_name){ 0 } : name_of(*language);
	code_text(codec, field(object, "bundle"), &name.bundle);
	code_text(codec, field(object, "version"), &name.version);
	code_text(codec, field(object, "dialect"), &name.dialect);
	code_text(codec, field(object, "id"), &name.id);
	if (!codec->reading || codec->failed || (*language = find_language(codec->catalog, name)))
		return;
	error_set(codec->err, ERROR_NOT_FOUND,
		  "the job needs '%.80s' from the bundle %.80s@%.80s, which is not installed",
		  name.id, name.bundle, name.version);
	codec->failed = true;
}

static void code_program(struct codec *codec, struct slot slot, struct program *program)
{
	json_object *object = code_object(codec, slot);
	code_language(codec, field(object, "language"), &program->language);
	code_files(codec, field(object, "files"), &program->files);
	require(codec, field(object, "files"), program->files.count > 0);
	code_texts(codec, field(object, "compile_args"), &program->compile_args);
	code_texts(codec, field(object, "env"), &program->env);
	for (int kind = 0; kind < STAGE_KIND_COUNT; kind++) {
		json_object *stage = code_object(codec, field(object, stage_names[kind]));
		struct stage_limits *limits = &program->limits[kind];
		code_limit(codec, field(stage, "cpu_ms"), &limits->cpu_ms);
		code_limit(codec, field(stage, "wall_ms"), &limits->wall_ms);
		code_limit(codec, field(stage, "memory_kb"), &limits->memory_kb);
		code_limit(codec, field(stage, "tasks"), &limits->tasks);
		code_limit(codec, field(stage, "disk_kb"), &limits->disk_kb);
		code_optional_limit(codec, field(stage, "stack_kb"), &limits->stack_kb);
		code_optional_limit(codec, field(stage, "file_kb"), &limits->file_kb);
	}
	code_optional_flag(codec, field(object, "shares_compile_errors"),
			   &program->shares_compile_errors);
}

static void code_convention(struct codec *codec, json_object *object, struct checker *checker)
{
	if (has(codec, field(object, "convention"), checker->convention))
		checker->convention =
			code_choice(codec, field(object, "convention"), convention_names,
				    CONVENTION_COUNT, checker->convention);
	if (has(codec, field(object, "points"), checker->points))
		checker->points = code_choice(codec, field(object, "points"), points_unit_names,
					      POINTS_UNIT_COUNT, checker->points);
	if (has(codec, field(object, "args"), checker->args.count))
		code_texts(codec, field(object, "args"), &checker->args);
}

static void code_checker(struct codec *codec, struct slot slot, const struct checker **place)
{
	if (!has(codec, slot, *place != NULL))
		return;
	struct checker *checker = codec->reading ? arena_array(codec->arena, 1, sizeof *checker)
						 : (struct checker *)*place;
	require(codec, slot, checker != NULL);
	if (checker)
		code_program(codec, slot, &checker->program);
	if (checker && !codec->failed)
		code_convention(codec, peek(slot), checker);
	*place = checker;
}

static void code_packages(struct codec *codec, struct slot slot, struct packages *packages)
{
	json_object *object = code_object(codec, slot);
	code_texts(codec, field(object, "names"), &packages->names);
	code_flag(codec, field(object, "install_only"), &packages->install_only);
	if (!packages->names.count)
		return;
	code_file(codec, field(object, "installer"), &packages->installer);
	code_texts(codec, field(object, "command"), &packages->command);
}

/* A test with no input or no arguments of its own has the job's. */
static void code_test(struct codec *codec, struct slot slot, const struct job *job,
		      struct test *test)
{
	json_object *object = code_object(codec, slot);
	if (codec->reading)
		*test = (struct test){ .input = job->input, .args = job->args };
	if (has(codec, field(object, "name"), test->name != NULL))
		code_text(codec, field(object, "name"), &test->name);
	if (has(codec, field(object, "input"), !test_shares_input(test, job)))
		code_bytes(codec, field(object, "input"), &test->input);
	if (has(codec, field(object, "args"), !test_shares_args(test, job)))
		code_texts(codec, field(object, "args"), &test->args);
	if (has(codec, field(object, "expected"), test->expected.data != NULL))
		code_bytes(codec, field(object, "expected"), &test->expected);
	code_files(codec, field(object, "files"), &test->files);
	if (!job->judging.group_count)
		return;
	code_index(codec, field(object, "group"), job->judging.group_count, &test->group);
	code_number(codec, field(object, "score"), &test->score);
	code_flag(codec, field(object, "capped"), &test->capped);
}

/* A request's groups are all children of the root. */
static void code_group(struct codec *codec, struct slot slot, size_t count, struct group *group)
{
	json_object *object = code_object(codec, slot);
	code_text(codec, field(object, "name"), &group->name);
	code_number(codec, field(object, "score"), &group->max_score);
	group->aggregation = code_choice(codec, field(object, "aggregation"), aggregation_names,
					 AGGREGATION_COUNT, group->aggregation);
	code_flag(codec, field(object, "stop_on_reject"), &group->stop_on_reject);
	struct slot item = code_list(codec, field(object, "depends_on"), &group->depends_on.items,
				     &group->depends_on.count, sizeof(size_t));
	for (; item.index < group->depends_on.count; item.index++)
		code_index(codec, item, count, &group->depends_on.items[item.index]);
}

static void code_groups(struct codec *codec, struct slot slot, struct judging *judging)
{
	if (!has(codec, slot, judging->group_count))
		return;
	struct slot item = code_list(codec, slot, &judging->groups, &judging->group_count,
				     sizeof *judging->groups);
	require(codec, slot, judging->group_count <= MAX_GROUPS);
	for (; item.index < judging->group_count; item.index++)
		code_group(codec, item, judging->group_count,
			   (struct group *)&judging->groups[item.index]);
}

static void code_compare(struct codec *codec, struct slot slot, struct compare_rules *rules)
{
	json_object *object = code_object(codec, slot);
	rules->mode = code_choice(codec, field(object, "mode"), compare_mode_names,
				  COMPARE_MODE_COUNT, rules->mode);
	code_flag(codec, field(object, "ignore_case"), &rules->ignore_case);
	slot = field(object, "tolerance");
	rules->has_tolerance = has(codec, slot, rules->has_tolerance);
	if (rules->has_tolerance)
		code_number(codec, slot, &rules->tolerance);
}

static void code_judging(struct codec *codec, struct slot slot, struct job *job)
{
	struct judging *judging = &job->judging;
	json_object *object = code_object(codec, slot);
	code_groups(codec, field(object, "groups"), judging);
	struct slot item = code_list(codec, field(object, "tests"), &judging->tests,
				     &judging->count, sizeof *judging->tests);
	for (; item.index < judging->count; item.index++)
		code_test(codec, item, job, (struct test *)&judging->tests[item.index]);
	code_compare(codec, field(object, "compare"), &judging->compare);
	code_flag(codec, field(object, "by_line_values"), &judging->by_line_values);
	if (has(codec, field(object, "function"), judging->function != NULL))
		code_text(codec, field(object, "function"), &judging->function);
	code_checker(codec, field(object, "checker"), &judging->checkers);
	judging->checker_count = judging->checkers != NULL;
	code_checker(codec, field(object, "interactor"), &judging->interactor);
	code_flag(codec, field(object, "stop_on_failure"), &judging->stop_on_failure);
	code_optional_flag(codec, field(object, "checks_syntax"), &judging->checks_syntax);
	code_limit(codec, field(object, "total_ms"), &judging->total_ms);
}

static void code_output(struct codec *codec, json_object *object, struct output_rules *rules)
{
	code_limit(codec, field(object, "keep_bytes"), &rules->keep_bytes);
	code_limit(codec, field(object, "stop_bytes"), &rules->stop_bytes);
	code_flag(codec, field(object, "merged"), &rules->merged);
	code_optional_flag(codec, field(object, "joined"), &rules->joined);
}

static void code_job(struct codec *codec, json_object *object, struct job *job)
{
	code_program(codec, field(object, "program"), &job->program);
	code_packages(codec, field(object, "packages"), &job->packages);
	code_files(codec, field(object, "run_files"), &job->run_files);
	code_bytes(codec, field(object, "input"), &job->input);
	code_texts(codec, field(object, "args"), &job->args);
	code_texts(codec, field(object, "fetch"), &job->fetch);
	code_output(codec, object, &job->output);
	struct slot compile_output = field(object, "compile_output");
	if (has(codec, compile_output, job->compile_output.keep_bytes != 0))
		code_output(codec, code_object(codec, compile_output), &job->compile_output);
	code_flag(codec, field(object, "live"), &job->live);
	struct slot unbuffered = field(object, "unbuffered");
	if (has(codec, unbuffered, job->unbuffered))
		code_flag(codec, unbuffered, &job->unbuffered);
	code_judging(codec, field(object, "judging"), job);
}

json_object *job_to_json(const struct job *job, struct error *err)
{
	if (job->judging.is_problem) {
		error_set(err, ERROR_SYSTEM, "a job cannot be written down with its problem");
		return NULL;
	}
	struct codec codec = { .err = err };
	struct job copy = *job;
	auto_json json_object *object = json_object_new_object();
	code_limit(&codec, field(object, "format"), &(int64_t){ JOB_FORMAT });
	code_job(&codec, object, &copy);
	return codec.failed ? NULL : json_object_get(object);
}

int job_from_json(json_object *json, const struct catalog *catalog, struct job *job,
		  struct error *err)
{
	*job = (struct job){ 0 };
	struct codec codec = {
		.reading = true, .catalog = catalog, .arena = &job->arena, .err = err
	};
	int64_t format = 0;
	code_limit(&codec, field(json, "format"), &format);
	if (!codec.failed && format != JOB_FORMAT)
		return fail_as(err, ERROR_UNSUPPORTED,
			       "the job has format %" PRId64 ", and this release reads format %d",
			       format, JOB_FORMAT);
	code_job(&codec, json, job);
	return codec.failed ? -1 : job_detach(job, err);
}
