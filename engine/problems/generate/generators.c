/* Finding the contents that generators make, and the commands for them. */
#include "engine/problems/compile.h"
#include "engine/problems/generate/generator_run.h"
#include "engine/problems/generate/side_by_side.h"
#include "lib/scope.h"

#define MAX_ARGUMENTS 100000
/* All builds are held at once, each in memory and by a descriptor. */
#define MAX_BUILT_BYTES (256 * MIB)
#define LEAST_BUILD_BYTES MIB

struct plan {
	struct making *making;
	struct generator *generators;
	struct generator_run *runs;
	size_t generator_count, run_count;
	json_object *generator_indexes, *run_indexes;
	struct arena arena;
	_Atomic int64_t built_bytes;
};

static json_object *find_program(json_object *description, const char *name)
{
	json_object *programs = json_at(description, "programs");
	for (size_t i = 0; i < json_count(programs); i++) {
		json_object *program = json_object_array_get_idx(programs, i);
		if (strcmp(json_text_at(program, "name", ""), name) == 0)
			return program;
	}
	return NULL;
}

static int add_generator(struct plan *plan, const char *name, const char *test, struct error *err)
{
	const struct making *making = plan->making;
	json_object *json = find_program(making->builder->description, name);
	if (!json)
		return fail_invalid(err, "test %.80s needs the generator %.80s, and there is none",
				    test, name);
	json_add_int(plan->generator_indexes, name, (int64_t)plan->generator_count);
	struct generator *generator = &plan->generators[plan->generator_count++];
	generator->build = BUILD_EMPTY;
	if (!(generator->role = arena_printf(&plan->arena, "the generator %.80s", name)))
		return fail_memory(err);
	if (json_get_texts(json, "args", MAX_ARGUMENTS, &plan->arena, &generator->args, err) < 0 ||
	    description_program(json, &making->source, &making->builder->limits, &plan->arena,
				&generator->program, err) < 0) {
		err->kind = err->kind == ERROR_NOT_FOUND ? ERROR_UNSUPPORTED : err->kind;
		return fail_context(err, "%s", generator->role);
	}
	return 0;
}

static int add_run(struct plan *plan, const struct wanted *wanted, struct error *err)
{
	const char *name = json_text_at(wanted->content, "generator", "");
	if (!json_object_object_get(plan->generator_indexes, name) &&
	    add_generator(plan, name, wanted->test, err) < 0)
		return -1;
	struct generator_run *run = &plan->runs[plan->run_count++];
	run->generator = &plan->generators[json_object_get_int64(
		json_object_object_get(plan->generator_indexes, name))];
	json_object *input = json_at(wanted->content, "stdin");
	run->input = (struct file_range){ input, plan->making->source.file,
					  json_object_get_int64(json_at(input, "offset")),
					  json_object_get_int64(json_at(input, "size")) };
	struct strings own = { 0 };
	if (json_get_texts(wanted->content, "args", MAX_ARGUMENTS, &plan->arena, &own, err) < 0)
		return -1;
	run->args = strings_join(&plan->arena, run->generator->args, own);
	return run->args.items ? 0 : fail_memory(err);
}

/* A generator may be unseeded, so what belongs together must come from one run: a test's input and
 * answer, or the files of one command. Equal commands of different tests each run. */
static int add_wanted(struct plan *plan, struct wanted *wanted, size_t test, struct error *err)
{
	auto_buffer struct buffer key = { 0 };
	buffer_printf(&key, "%zu", wanted->file ? SIZE_MAX : test);
	static const char *const parts[] = { "generator", "args", "stdin" };
	for (size_t i = 0; i < COUNT_OF(parts); i++)
		buffer_printf(&key, " %s", json_serialise(json_at(wanted->content, parts[i])).data);
	if (key.failed)
		return fail_memory(err);
	json_object *index = json_object_object_get(plan->run_indexes, key.data);
	struct generator_run *run =
		&plan->runs[index ? (size_t)json_object_get_int64(index) : plan->run_count];
	if (!index) {
		json_add_int(plan->run_indexes, key.data, (int64_t)plan->run_count);
		if (add_run(plan, wanted, err) < 0)
			return -1;
	}
	*(run->last ? &run->last->next : &run->first) = wanted;
	run->last = wanted;
	run->file_count += wanted->file != NULL;
	return 0;
}

static int plan_content(struct plan *plan, json_object *tests, size_t index, const char *field,
			struct error *err)
{
	json_object *test = json_object_array_get_idx(tests, index),
		    *content = json_at(test, field);
	if (!json_at(content, "generator"))
		return 0;
	struct wanted *wanted = arena_array(&plan->arena, 1, sizeof *wanted);
	if (!wanted)
		return fail_memory(err);
	bool from_stderr = json_object_get_boolean(json_at(content, "from_stderr"));
	*wanted = (struct wanted){ .test = json_text_at(test, "name", ""),
				   .file = json_text_at(content, "from_file", NULL),
				   .stream = from_stderr ? STREAM_STDERR : STREAM_STDOUT,
				   .content = content };
	return add_wanted(plan, wanted, index, err);
}

static int make_plan(struct plan *plan, struct error *err)
{
	json_object *description = plan->making->builder->description;
	json_object *tests = json_at(description, "tests");
	plan->generators =
		arena_array(&plan->arena, json_count(json_at(description, "programs")) + 1,
			    sizeof *plan->generators);
	plan->runs = arena_array(&plan->arena, 2 * json_count(tests), sizeof *plan->runs);
	if (!plan->generators || !plan->runs || !plan->generator_indexes || !plan->run_indexes)
		return fail_memory(err);
	for (size_t i = 0; i < json_count(tests); i++)
		if (plan_content(plan, tests, i, "input", err) < 0 ||
		    plan_content(plan, tests, i, "answer", err) < 0)
			return -1;
	return 0;
}

static int compile_one(void *context, struct caller *caller, size_t index, struct error *err)
{
	struct plan *plan = context;
	struct generator *generator = &plan->generators[index];
	struct build *build = &generator->build;
	if (compile_or_fail(caller, &generator->program, generator->role, build, err) < 0)
		return -1;
	if ((plan->built_bytes += greatest(build->files.bytes, LEAST_BUILD_BYTES)) >
	    MAX_BUILT_BYTES)
		return fail_as(err, ERROR_TOO_LARGE,
			       "the generators take more than %d MiB, at 1 MiB or more each",
			       (int)(MAX_BUILT_BYTES / MIB));
	return 0;
}

static int run_one(void *context, struct caller *caller, size_t index, struct error *err)
{
	struct plan *plan = context;
	return generator_run(plan->making, caller, &plan->runs[index], err);
}

static void plan_free(struct plan *plan)
{
	for (size_t i = 0; i < plan->generator_count; i++)
		build_free(&plan->generators[i].build);
	json_object_put(plan->generator_indexes);
	json_object_put(plan->run_indexes);
	arena_free(&plan->arena);
}

int run_generators(struct making *making, struct error *err)
{
	__attribute__((cleanup(plan_free))) struct plan plan = {
		.making = making,
		.generator_indexes = json_object_new_object(),
		.run_indexes = json_object_new_object(),
	};
	if (make_plan(&plan, err) < 0)
		return -1;
	struct caller *caller = making->builder->caller;
	struct tasks compiling = { plan.generator_count, compile_one, &plan };
	struct tasks running = { plan.run_count, run_one, &plan };
	return run_side_by_side(caller, &compiling, err) < 0
		       ? -1
		       : run_side_by_side(caller, &running, err);
}
