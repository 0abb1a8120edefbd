#include "fcgi/piston/request.h"

#include <inttypes.h>

#include "fcgi/piston/files.h"
#include "lib/units.h"

/* Piston divides a memory limit by this, and takes the result for KiB. */
#define BYTES_PER_KB 1000

struct execution {
	enum piston_use use;
	const char *name, *range;
	struct sent_files files;
	struct asked_limit memory_bytes[STAGE_KIND_COUNT], wall_ms[STAGE_KIND_COUNT],
		cpu_ms[STAGE_KIND_COUNT];
	struct job job;
};

static void set_ranges(struct execution *execution, const struct settings *all,
		       enum stage_kind kind)
{
	struct stage_needs needs = execution->job.program.language->needs[kind];
	bool run = kind == STAGE_RUN;
	const int64_t *memory =
		run ? &all->piston_run_memory_bytes : &all->piston_compile_memory_bytes;
	execution->memory_bytes[kind].range =
		limit_range(all, memory, memory, needs.memory_kb * BYTES_PER_KB);
	execution->wall_ms[kind].range = execution->cpu_ms[kind].range = limit_range(
		all,
		run ? &all->piston_default_run_timeout_ms : &all->piston_default_compile_timeout_ms,
		run ? &all->piston_max_run_timeout_ms : &all->piston_max_compile_timeout_ms,
		needs.timeout_ms);
	if (run && execution->use != PISTON_BATCH) {
		execution->wall_ms[kind].range =
			(struct limit_range){ all->session_wall_ms, all->session_wall_ms };
		execution->cpu_ms[kind].range = limit_range(all, &all->session_cpu_ms,
							    &all->session_cpu_ms, needs.timeout_ms);
	}
}

static void start_job(struct reader *reader, const struct place *body, void *target)
{
	struct execution *execution = target;
	const char *name = execution->name, *range = execution->range;
	const struct language *language;
	struct error err;
	const char *dialect = execution->use == PISTON_NATIVE_SESSION ? "" : "piston";
	enum lookup outcome = catalog_find(reader->catalog, reader->settings, dialect, name, range,
					   &language, &err);
	/* Sessions also take the languages that Piston has no name for. */
	if (outcome == LOOKUP_NOT_INSTALLED && execution->use == PISTON_SESSION)
		outcome = catalog_find(reader->catalog, reader->settings, "", name, range,
				       &language, &err);
	if (outcome == LOOKUP_FOUND) {
		execution->job = job_default(reader->settings, language);
		for (int kind = 0; kind < STAGE_KIND_COUNT; kind++)
			set_ranges(execution, reader->settings, kind);
	} else if (err.kind == ERROR_FORBIDDEN) {
		reader_fail(reader, &err);
	} else {
		reader_refuse(reader, body, NULL, "%.200s-%.200s runtime is unknown", name, range);
	}
}

static void take_files(struct reader *reader, [[maybe_unused]] const struct place *body,
		       void *target)
{
	struct execution *execution = target;
	struct error err;
	if (piston_take_files(execution->files, reader->settings, reader->arena,
			      &execution->job.program, &err) < 0)
		reader_fail(reader, &err);
}

static void check_input(struct reader *reader, const struct place *place,
			[[maybe_unused]] void *target)
{
	int64_t most = reader->settings->piston_stdin_bytes;
	if ((int64_t)json_bytes(place->value).size > most)
		reader_refuse(reader, place, NULL, "stdin cannot exceed %" PRId64 " bytes", most);
}

static void check_args(struct reader *reader, const struct place *place, void *target)
{
	const char *rule = program_arguments_fault(((struct execution *)target)->job.args);
	if (rule)
		reader_refuse(reader, place, NULL, "args %s", rule);
}

static void check_compile_args(struct reader *reader, const struct place *place, void *target)
{
	const struct program *program = &((struct execution *)target)->job.program;
	const char *rule = program_arguments_fault(program->compile_args);
	if (rule)
		reader_refuse(reader, place, NULL, "compile_args %s", rule);
}

#define IN(member) AT(struct execution, member)
#define LIMIT(name, member) { name, FIELD_LIMIT, FALSY_IS_ABSENT | MINUS_ONE_IS_ABSENT, IN(member) }

/* In the order in which Piston finds faults. */
static const struct field job_fields[] = {
	{ .members = files_shape, .then = start_job },
	{ IN(files), .members = files_fields, .then = take_files },
	LIMIT("compile_memory_limit", memory_bytes[STAGE_COMPILE]),
	LIMIT("run_memory_limit", memory_bytes[STAGE_RUN]),
	LIMIT("compile_timeout", wall_ms[STAGE_COMPILE]),
	LIMIT("run_timeout", wall_ms[STAGE_RUN]),
	LIMIT("compile_cpu_time", cpu_ms[STAGE_COMPILE]),
	LIMIT("run_cpu_time", cpu_ms[STAGE_RUN]),
	{ "stdin", FIELD_BYTES, FALSY_IS_ABSENT, IN(job.input), .then = check_input },
	{ "args", FIELD_LIST, FALSY_IS_ABSENT, IN(job.args), .most = SETTING(max_args),
	  ITEMS(const char *, .type = FIELD_TEXT, .flags = REQUIRED | CONVERTED, WHOLE_ITEM,
		.refusal = "must be a string without null bytes"),
	  .then = check_args },
	FIELDS_END,
};

static const struct field execute_fields[] = {
	{ "language", FIELD_TEXT, REQUIRED | NOT_EMPTY, IN(name), REQUIRED_STRING },
	{ "version", FIELD_TEXT, REQUIRED | NOT_EMPTY, IN(range), REQUIRED_STRING },
	{ .members = job_fields },
	FIELDS_END,
};

static const struct field session_fields[] = {
	{ "language", FIELD_TEXT, REQUIRED | NOT_EMPTY, IN(name), REQUIRED_STRING },
	{ "version", FIELD_TEXT, NOT_EMPTY, IN(range), REQUIRED_STRING },
	{ .members = job_fields },
	{ "compile_args", FIELD_LIST, IN(job.program.compile_args), .most = SETTING(max_args),
	  ITEMS(const char *, .type = FIELD_TEXT, .flags = REQUIRED, WHOLE_ITEM,
		.refusal = "must be a string without null bytes"),
	  .then = check_compile_args },
	FIELDS_END,
};

/* Piston adds a line end to input that has none. */
static int end_last_line(struct arena *arena, struct bytes *input, struct error *err)
{
	if (input->size && input->data[input->size - 1] == '\n')
		return 0;
	char *line = arena_array(arena, input->size + 1, 1);
	if (!line)
		return fail_memory(err);
	if (input->size)
		memcpy(line, input->data, input->size);
	line[input->size] = '\n';
	*input = (struct bytes){ line, input->size + 1 };
	return 0;
}

static int set_environment(struct arena *arena, struct program *program, struct error *err)
{
	const char **items = arena_array(arena, 2, sizeof *items);
	const char *language = arena_printf(arena, "PISTON_LANGUAGE=%s", program->language->id);
	if (!items || !language)
		return fail_memory(err);
	items[0] = language;
	items[1] = "HOME=/tmp";
	program->env = (struct strings){ items, 2 };
	return 0;
}

int piston_read_job(struct reader reader, json_object *body, enum piston_use use, struct job *job,
		    struct error *err)
{
	bool for_session = use != PISTON_BATCH;
	struct execution execution = { .use = use, .range = "*" };
	if (piston_read(reader, body, for_session ? session_fields : execute_fields, &execution,
			err) < 0)
		return -1;
	*job = execution.job;
	for (int kind = 0; kind < STAGE_KIND_COUNT; kind++) {
		struct stage_limits *limits = &job->program.limits[kind];
		limits->memory_kb = greatest(execution.memory_bytes[kind].value / BYTES_PER_KB, 1);
		limits->wall_ms = execution.wall_ms[kind].value;
		limits->cpu_ms = execution.cpu_ms[kind].value;
	}
	int64_t output_bytes = reader.settings->piston_output_bytes;
	job->output = (struct output_rules){ output_bytes, output_bytes, .merged = true };
	if (!for_session && end_last_line(reader.arena, &job->input, err) < 0)
		return -1;
	return set_environment(reader.arena, &job->program, err);
}

json_object *piston_limits_reply(const struct program *program)
{
	const struct stage_limits *compile = &program->limits[STAGE_COMPILE];
	const struct stage_limits *run = &program->limits[STAGE_RUN];
	json_object *reply = json_object_new_object();
	json_add_int(reply, "compile_timeout", compile->wall_ms);
	json_add_int(reply, "compile_cpu_time", compile->cpu_ms);
	json_add_int(reply, "compile_memory_limit", compile->memory_kb * BYTES_PER_KB);
	json_add_int(reply, "run_timeout", run->wall_ms);
	json_add_int(reply, "run_cpu_time", run->cpu_ms);
	json_add_int(reply, "run_memory_limit", run->memory_kb * BYTES_PER_KB);
	return reply;
}
