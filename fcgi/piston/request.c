#include "fcgi/piston/request.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "fcgi/piston/files.h"
#include "lib/units.h"

/* Piston divides a memory limit by this, and takes the result for KiB. */
#define BYTES_PER_KB 1000

static int require_text(json_object *body, const char *field, const char **out, struct error *err)
{
	if (json_get_text(body, field, out, err) < 0 || !*out || !**out)
		return fail_invalid(err, "%s is required as a string", field);
	return 0;
}

static int find_language(const struct piston_reader *reader, const char *name, const char *range,
			 const struct language **language, struct error *err)
{
	enum lookup outcome = catalog_find(reader->catalog, reader->settings, "piston", name, range,
					   language, err);
	/* Sessions also take the languages that Piston has no name for. */
	if (outcome == LOOKUP_NOT_INSTALLED && reader->for_session)
		outcome = catalog_find(reader->catalog, reader->settings, "", name, range, language,
				       err);
	if (outcome == LOOKUP_FOUND)
		return 0;
	if (err->kind == ERROR_FORBIDDEN)
		return -1;
	return fail_invalid(err, "%.200s-%.200s runtime is unknown", name, range);
}

/* Clients say "no value" with null, false, 0 and "", as JavaScript lets them. */
static json_object *optional(json_object *body, const char *field)
{
	json_object *value = json_object_object_get(body, field);
	bool is_container = json_object_is_type(value, json_type_array) ||
			    json_object_is_type(value, json_type_object);
	return is_container || json_object_get_boolean(value) ? value : NULL;
}

static int read_limit(json_object *body, enum stage_kind kind, const char *suffix,
		      struct limit_range range, int64_t *out, struct error *err)
{
	char field[32];
	snprintf(field, sizeof field, "%s_%s", stage_names[kind], suffix);
	double value = -1;
	if (optional(body, field) && json_get_number(body, field, &value, err) < 0)
		return fail_invalid(err, "If specified, %s must be a number", field);
	if (value > (double)range.ceiling)
		return fail_invalid(err, "%s cannot exceed the configured limit of %" PRId64, field,
				    range.ceiling);
	if (value < 0 && value != -1)
		return fail_invalid(err, "%s must be non-negative", field);
	*out = value > 0 ? (int64_t)ceil(value) : range.fallback;
	return 0;
}

struct stage_ranges {
	struct limit_range memory_bytes, wall_ms, cpu_ms;
};

static struct stage_ranges ranges_of(const struct piston_reader *reader,
				     const struct language *language, enum stage_kind kind)
{
	const struct settings *all = reader->settings;
	struct stage_needs needs = language->needs[kind];
	bool run = kind == STAGE_RUN;
	const int64_t *memory =
		run ? &all->piston_run_memory_bytes : &all->piston_compile_memory_bytes;
	struct limit_range time = limit_range(
		all,
		run ? &all->piston_default_run_timeout_ms : &all->piston_default_compile_timeout_ms,
		run ? &all->piston_max_run_timeout_ms : &all->piston_max_compile_timeout_ms,
		needs.timeout_ms);
	struct stage_ranges ranges = {
		limit_range(all, memory, memory, needs.memory_kb * BYTES_PER_KB), time, time
	};
	if (run && reader->for_session) {
		ranges.wall_ms = (struct limit_range){ all->session_wall_ms, all->session_wall_ms };
		ranges.cpu_ms = limit_range(all, &all->session_cpu_ms, &all->session_cpu_ms,
					    needs.timeout_ms);
	}
	return ranges;
}

static int read_limits(const struct piston_reader *reader, json_object *body,
		       struct program *program, struct error *err)
{
	struct stage_limits *limits = program->limits;
	struct stage_ranges ranges[STAGE_KIND_COUNT];
	for (int kind = 0; kind < STAGE_KIND_COUNT; kind++) {
		int64_t bytes;
		ranges[kind] = ranges_of(reader, program->language, kind);
		if (read_limit(body, kind, "memory_limit", ranges[kind].memory_bytes, &bytes, err) <
		    0)
			return -1;
		limits[kind].memory_kb = greatest(bytes / BYTES_PER_KB, 1);
	}
	for (int kind = 0; kind < STAGE_KIND_COUNT; kind++)
		if (read_limit(body, kind, "timeout", ranges[kind].wall_ms, &limits[kind].wall_ms,
			       err) < 0)
			return -1;
	for (int kind = 0; kind < STAGE_KIND_COUNT; kind++)
		if (read_limit(body, kind, "cpu_time", ranges[kind].cpu_ms, &limits[kind].cpu_ms,
			       err) < 0)
			return -1;
	return 0;
}

static int read_stdin(const struct piston_reader *reader, json_object *body, struct bytes *input,
		      struct error *err)
{
	*input = (struct bytes){ "", 0 };
	if (optional(body, "stdin") && json_get_bytes(body, "stdin", input, err) < 0)
		return -1;
	if ((int64_t)input->size > reader->settings->piston_stdin_bytes)
		return fail_invalid(err, "stdin cannot exceed %" PRId64 " bytes",
				    reader->settings->piston_stdin_bytes);
	if (reader->for_session || (input->size && input->data[input->size - 1] == '\n'))
		return 0;
	char *line = arena_array(reader->arena, input->size + 1, 1);
	if (!line)
		return fail_memory(err);
	memcpy(line, input->data, input->size);
	line[input->size] = '\n';
	*input = (struct bytes){ line, input->size + 1 };
	return 0;
}

/* Piston does not check arguments, so numbers and booleans arrive as their text. */
static void turn_scalars_to_text(json_object *list)
{
	for (size_t i = 0; i < json_object_array_length(list); i++) {
		json_object *item = json_object_array_get_idx(list, i);
		json_type type = json_object_get_type(item);
		if (type == json_type_int || type == json_type_double || type == json_type_boolean)
			json_object_array_put_idx(
				list, i, json_object_new_string(json_object_get_string(item)));
	}
}

static int read_args(const struct piston_reader *reader, json_object *body, struct strings *args,
		     struct error *err)
{
	json_object *list = optional(body, "args");
	if (!list)
		return 0;
	if (json_object_is_type(list, json_type_array))
		turn_scalars_to_text(list);
	if (json_get_texts(body, "args", (size_t)reader->settings->max_args, reader->arena, args,
			   err) < 0)
		return -1;
	return program_check_arguments(*args, "args", err);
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

int piston_read_job(const struct piston_reader *reader, json_object *body, struct job *job,
		    struct error *err)
{
	const struct settings *settings = reader->settings;
	const char *name = NULL, *range = reader->for_session ? "*" : NULL;
	json_object *files = json_object_object_get(body, "files");
	const struct language *language;
	if (require_text(body, "language", &name, err) < 0 ||
	    require_text(body, "version", &range, err) < 0 || piston_check_files(files, err) < 0 ||
	    find_language(reader, name, range, &language, err) < 0)
		return -1;
	*job = job_default(settings, language);
	job->output = (struct output_rules){ .keep_bytes = settings->piston_output_bytes,
					     .stop_bytes = settings->piston_output_bytes,
					     .merged = true };
	if (piston_read_files(files, settings, reader->arena, &job->program, err) < 0 ||
	    read_limits(reader, body, &job->program, err) < 0 ||
	    read_stdin(reader, body, &job->input, err) < 0 ||
	    read_args(reader, body, &job->args, err) < 0)
		return -1;
	return set_environment(reader->arena, &job->program, err);
}
