/* CMS's sol/: the graders or stubs that are built with a submission, and the solutions. */
#include <ctype.h>

#include "engine/problems/import/cms/cms.h"
#include "lib/scope.h"

#define MAX_FILES 500

struct sol {
	struct cms *cms;
	struct package_children files;
	const char *stem; /* of the files that hold the entry point */
};

/* The source extensions of CMS's languages, and of those that its users commonly add. */
static const struct source_kind {
	const char *extension, *header, *macro;
} kinds[] = {
	{ ".c", ".h", "-DEVAL" }, { ".cpp", ".h", "-DEVAL" }, { ".pas", "lib.pas", "-dEVAL" },
	{ ".java", NULL, NULL },  { ".py", NULL, NULL },      { ".php", NULL, NULL },
	{ ".rs", NULL, NULL },	  { ".hs", NULL, NULL },      { ".cs", NULL, NULL },
	{ ".go", NULL, NULL },	  { ".kt", NULL, NULL },
};

static struct package_file *find_grader(const struct sol *sol, const struct source_kind *kind)
{
	return package_find(sol->cms->draft->package, "sol/%s%s", sol->stem, kind->extension);
}

static void add_grader(const struct sol *sol, const struct source_kind *kind,
		       struct package_file *grader, json_object *include)
{
	struct draft *draft = sol->cms->draft;
	char *name = arena_printf(draft->arena, "%s%s", sol->cms->name, kind->extension);
	if (name && strcmp(kind->extension, ".hs") == 0)
		*name = (char)toupper((unsigned char)*name); /* as a module's must be */
	draft_add_to_program(include, grader, grader->name);
	json_add_text(include, "entry", grader->name);
	json_add_text(include, "submission_name", name);
	json_add_text(draft_list(draft->description, "languages"), NULL, kind->extension);
}

static void add_include(const struct sol *sol, const struct source_kind *kind, bool has_graders)
{
	struct package_file *grader = find_grader(sol, kind);
	if (has_graders ? !grader : !kind->macro)
		return;
	json_object *include = json_add(draft_list(sol->cms->draft->description, "includes"), NULL,
					json_object_new_object());
	json_add_text(draft_list(include, "languages"), NULL, kind->extension);
	if (kind->macro)
		json_add_text(draft_list(include, "compile_args"), NULL, kind->macro);
	if (grader)
		add_grader(sol, kind, grader, include);
	for (size_t i = 0;
	     kind->header && (grader || sol->cms->has_manager) && i < sol->files.count; i++) {
		struct package_file *file = sol->files.items[i].file;
		if (file && name_ends_with(file->name, kind->header))
			draft_add_to_program(include, file, file->name);
	}
}

static void add_includes(const struct sol *sol)
{
	bool has_graders = false;
	for (size_t i = 0; i < COUNT_OF(kinds); i++)
		has_graders |= find_grader(sol, &kinds[i]) != NULL;
	for (size_t i = 0; i < COUNT_OF(kinds); i++)
		add_include(sol, &kinds[i], has_graders);
	json_object *manager = json_at(sol->cms->draft->description, "interactor");
	if (manager && !json_at(manager, "fifos"))
		json_add_bool(manager, "fifos", has_graders);
}

static const struct source_kind *kind_of(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(kinds); i++)
		if (name_ends_with(name, kinds[i].extension))
			return &kinds[i];
	return NULL;
}

/* A task says nothing of its solutions, but that the one of this name is its author's. */
static void expect_full_score(json_object *program)
{
	json_object *rule = json_add(draft_list(program, "expect"), NULL, json_object_new_object());
	json_add_text(draft_list(rule, "permitted"), NULL, "ok");
	json_add_text(program, "label", "solution");
	json_add_text(program, "time_limit_use", "lower");
}

/* Answers come from a compiled solution where there is one, as it is likely the fastest. */
static void choose_main(struct draft *draft, json_object *program, json_object **chosen)
{
	const struct language *old =
		draft_language_named(draft, json_text_at(*chosen, "language", ""));
	if (!old || !language_is_compiled(old))
		*chosen = program;
}

static void add_solution(const struct sol *sol, struct package_file *file, json_object **chosen)
{
	struct draft *draft = sol->cms->draft;
	const struct source_kind *kind = kind_of(file->name);
	if (!kind || cms_has_stem(file->name, NAMES("grader", "stub")) ||
	    name_ends_with(file->name, "lib.pas") || strncmp(file->name, "template", 8) == 0)
		return;
	struct error err;
	json_object *program = NULL;
	if (json_at(draft->description, "languages") && !find_grader(sol, kind))
		error_set(&err, ERROR_INVALID, "%.200s has no %s", file->path, sol->stem);
	else
		program = draft_program(draft, file->path, NULL, &err);
	if (!program) {
		draft_warn(draft, "a solution is left out: %s", err.text);
		return;
	}
	json_add_text(program, "name", file->name);
	if (json_add(draft_list(draft->description, "submissions"), NULL, program) &&
	    cms_has_stem(file->name, NAMES("solution", "soluzione"))) {
		expect_full_score(program);
		choose_main(draft, program, chosen);
	}
}

int cms_read_sol(struct cms *cms, struct error *err)
{
	struct sol sol = { .cms = cms, .stem = cms->has_manager ? "stub" : "grader" };
	if (cms->output_only)
		return 0;
	if (package_list(cms->draft->package, "sol", PACKAGE_LEXICOGRAPHIC, &sol.files, err) < 0)
		return -1;
	if (sol.files.count > MAX_FILES)
		return fail_as(err, ERROR_TOO_MANY, "sol/ has more than %d files", MAX_FILES);
	add_includes(&sol);
	json_object *chosen = NULL;
	for (size_t i = 0; i < sol.files.count; i++)
		if (sol.files.items[i].file)
			add_solution(&sol, sol.files.items[i].file, &chosen);
	if (chosen)
		json_add_bool(chosen, "main", true);
	if (!chosen && cms->lacks_answers)
		return fail_invalid(err,
				    "output/ lacks some answers, and there is no sol/solution.* "
				    "in an installed language to make them");
	return 0;
}
