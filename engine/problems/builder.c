#include "engine/problems/builder.h"

#include <stdarg.h>

#include "engine/problems/builds.h"
#include "engine/problems/summary.h"
#include "lib/scope.h"

#define MAX_WARNINGS 200
#define USUAL_MEMORY_KB (256 * KIB)

struct description_source builder_source(const struct builder *builder)
{
	return (struct description_source){ builder->writer->fd, writer_size(builder->writer),
					    builder->catalog, builder->caller->settings };
}

void builder_warn(struct builder *builder, const char *format, ...)
{
	char text[512];
	va_list args;
	va_start(args, format);
	vsnprintf(text, sizeof text, format, args);
	va_end(args);
	json_object *list = json_at(builder->description, "warnings");
	if (!list)
		list = json_add(builder->description, "warnings", json_object_new_array());
	if (json_count(list) < MAX_WARNINGS)
		json_add_text(list, NULL, text);
}

int builder_compile(struct builder *builder, json_object *json, const char *role, struct error *err)
{
	if (json_at(json, "built"))
		return 0;
	auto_arena struct arena arena = { 0 };
	struct description_source source = builder_source(builder);
	struct program program;
	if (description_program(json, &source, &builder->limits, &arena, &program, err) < 0) {
		err->kind = err->kind == ERROR_NOT_FOUND ? ERROR_UNSUPPORTED : err->kind;
		return fail_context(err, "%s", role);
	}
	json_object *built = NULL;
	int made = builds_make(builder->caller, &program, role, builder->writer, &built, err);
	if (made <= 0)
		return made;
	char mark[BUNDLE_MARK_SIZE];
	if (!json_add(json, "built", built) || bundle_mark(program.language, mark, err) < 0)
		return fail(err, "keep the build of %s", role);
	json_add_text(built, "bundle", mark);
	return 0;
}

static bool is_grader(json_object *description, const char *name)
{
	json_object *groups = json_at(description, "groups");
	bool found = strcmp(json_text_at(description, "scoring.grader", ""), name) == 0;
	for (size_t i = 0; !found && i < json_count(groups); i++)
		found = !strcmp(json_text_at(json_object_array_get_idx(groups, i), "grader", ""),
				name);
	return found;
}

static int compile_judges(struct builder *builder, struct error *err)
{
	json_object *description = builder->description;
	json_object *checkers = json_at(description, "checkers"),
		    *interactor = json_at(description, "interactor"),
		    *programs = json_at(description, "programs");
	for (size_t i = 0; i < json_count(checkers); i++)
		if (builder_compile(builder, json_object_array_get_idx(checkers, i), "the checker",
				    err) < 0)
			return -1;
	for (size_t i = 0; i < json_count(programs); i++) {
		json_object *program = json_object_array_get_idx(programs, i);
		if (is_grader(description, json_text_at(program, "name", "")) &&
		    builder_compile(builder, program, "the grader", err) < 0)
			return -1;
	}
	return interactor ? builder_compile(builder, interactor, "the interactor", err) : 0;
}

/* Judging must not come to depend on their languages. */
static void drop_generators(json_object *description)
{
	json_object *programs = json_at(description, "programs");
	for (size_t i = json_count(programs); i-- > 0;)
		if (!is_grader(description,
			       json_text_at(json_object_array_get_idx(programs, i), "name", "")))
			json_object_array_del_idx(programs, i, 1);
}

static bool can_derive_time_limit(json_object *description)
{
	json_object *submissions = json_at(description, "submissions");
	for (size_t i = 0; i < json_count(submissions); i++) {
		json_object *submission = json_object_array_get_idx(submissions, i);
		if (strcmp(json_text_at(submission, "time_limit_use", ""), "lower") == 0)
			return true;
	}
	return false;
}

static void set_time_limit(struct builder *builder, int64_t time_ms)
{
	json_put_at(builder->description, "limits.time_ms", json_object_new_int64(time_ms));
}

static int supply_time_limit(struct builder *builder, struct error *err)
{
	const struct settings *settings = builder->caller->settings;
	int64_t *time_ms = &builder->limits.time_ms;
	if (can_derive_time_limit(builder->description)) {
		set_time_limit(builder, settings->max_problem_timeout_ms);
		int64_t derived_ms;
		if (derive_time_limit(builder, &derived_ms, err) < 0)
			return -1;
		*time_ms = derived_ms;
	} else {
		*time_ms =
			least(settings->default_run_timeout_ms, settings->max_problem_timeout_ms);
		builder_warn(builder, "the problem states no time limit, so it is %g s",
			     (double)*time_ms / 1000);
	}
	set_time_limit(builder, *time_ms);
	return 0;
}

static int read_draft(struct builder *builder, struct error *err)
{
	auto_description struct description draft = { 0 };
	if (description_read_draft(&draft, builder->description, err) < 0)
		return -1;
	builder->limits = draft.limits;
	builder->time_rule = draft.time_rule;
	/* So that the problem shows it, and keeps it whatever a later release assumes. */
	if (!draft.limits.memory_kb) {
		builder->limits.memory_kb =
			least(USUAL_MEMORY_KB, builder->caller->settings->max_problem_memory_kb);
		json_put_at(builder->description, "limits.memory_kb",
			    json_object_new_int64(builder->limits.memory_kb));
	}
	return 0;
}

/* Reading it as a judgement will shows that it can be used. */
static int finish(struct builder *builder, struct error *err)
{
	auto_description struct description description = { 0 };
	struct description_source source = builder_source(builder);
	if (description_read(&description, builder->description, &source, err) < 0)
		return -1;
	auto_json json_object *summary = problem_summarise(&description);
	return summary ? writer_finish(builder->writer, builder->description, summary, err)
		       : fail_memory(err);
}

int builder_run(struct builder *builder, json_object *draft, struct package *package,
		struct error *err)
{
	builder->description = draft;
	int must_generate =
		read_draft(builder, err) < 0
			? -1
			: contents_store(builder->caller, builder->writer, draft, package, err);
	if (must_generate < 0 || compile_judges(builder, err) < 0 ||
	    (must_generate && generate_missing(builder, err) < 0))
		return -1;
	drop_generators(draft);
	if (!builder->limits.time_ms && supply_time_limit(builder, err) < 0)
		return -1;
	return finish(builder, err);
}
