#include <inttypes.h>

#include "engine/problems/description/parts.h"
#include "lib/scope.h"
#include "lib/units.h"

#define STORED_CONTENT "offset size "
#define DRAFT_CONTENT STORED_CONTENT "path as_text as_lines text base64 "
#define MADE_CONTENT "generator args from_file from_stderr stdin solution"
#define MAX_VARIABLES 1000
/* Of one list of files together. Links can make that far more than their package holds. */
#define MAX_SOURCE_BYTES (256 * MIB)
#define MAX_FILES_BYTES GIB

static void check_draft_content(const struct node *node)
{
	static const char *const texts[] = { "path", "text", "base64", "generator" };
	int kinds = node_has(node, "offset") + node_has(node, "solution");
	for (size_t i = 0; i < COUNT_OF(texts); i++) {
		struct error err;
		struct bytes text;
		node_check(node, json_get_bytes(node->json, texts[i], &text, &err), &err);
		kinds += node_has(node, texts[i]);
	}
	node_flag(node, "as_text", &(bool){ false });
	node_arguments(node, "args", &(struct strings){ 0 });
	node_file_name(node, "from_file", &(const char *){ NULL });
	if (kinds != 1)
		node_refuse(node, "path, or one other kind of content, is required");
}

static struct file_range read_range(const struct node *node)
{
	const struct description_source *source = node->reading->source;
	struct file_range range = { .is_set = true, .file = source ? source->file : -1 };
	if (!source) {
		check_draft_content(node);
		return range;
	}
	node_require(node, "offset");
	node_require(node, "size");
	node_integer(node, "offset", 0, source->size, &range.offset);
	node_integer(node, "size", 0, source->size - range.offset, &range.size);
	return range;
}

struct file_range read_content(const struct node *node, const char *name)
{
	struct node content = node_object(node, name);
	node_allow(&content, node->reading->source ? STORED_CONTENT : DRAFT_CONTENT MADE_CONTENT);
	return content.json ? read_range(&content) : (struct file_range){ 0 };
}

static void map_file(const struct node *node, struct job_file *file)
{
	struct reading *reading = node->reading;
	struct error err;
	if (!reading->mapping &&
	    !(reading->mapping = arena_map(reading->arena, reading->source->file)))
		node_check(node, fail_errno(&err, "offset cannot be mapped"), &err);
	if (reading->failed)
		return;
	file->content =
		(struct bytes){ reading->mapping + file->range.offset, (size_t)file->range.size };
	file->range = (struct file_range){ 0 };
}

struct job_files read_files(const struct node *node, bool mapped)
{
	struct node list = node_list(node, "files", MAX_PROGRAM_FILES);
	struct job_files files = { .count = json_count(list.json) };
	files.items = files.count ? node_allocate(node, files.count, sizeof *files.items) : NULL;
	int64_t most_bytes = mapped ? MAX_SOURCE_BYTES : MAX_FILES_BYTES, bytes = 0;
	for (size_t i = 0; files.items && i < files.count; i++) {
		struct node item = node_item(&list, i);
		node_allow(&item, node->reading->source ? STORED_CONTENT "name executable"
							: DRAFT_CONTENT "name executable");
		node_require(&item, "name");
		node_file_name(&item, "name", &files.items[i].name);
		node_flag(&item, "executable", &files.items[i].executable);
		files.items[i].range = read_range(&item);
		if ((bytes += files.items[i].range.size) > most_bytes)
			node_refuse(node, "files must have at most %" PRId64 " MiB together",
				    most_bytes / MIB);
		if (mapped && node->reading->source)
			map_file(&item, &files.items[i]);
	}
	struct error err;
	size_t culprit;
	if (files.count && !node->reading->failed && files_check(files, &culprit, &err) < 0)
		node_check(node, fail_context(&err, "files"), &err);
	return node->reading->failed ? (struct job_files){ 0 } : files;
}

static const struct language *language_of_file(const struct catalog *catalog, const char *name)
{
	const struct language *best = NULL;
	for (const struct language *each = NULL; (each = catalog_next(catalog, "", each));)
		if (language_is_source(each, name) && (!best || each->priority > best->priority))
			best = each;
	return best;
}

/* Scripts and static binaries with no sources beside them run wherever shell scripts do. */
static const char *guess_language(const struct catalog *catalog, const struct program *program,
				  const char *entry)
{
	const struct language *found = entry ? language_of_file(catalog, entry) : NULL;
	for (size_t i = 0; !found && i < program->files.count; i++)
		found = language_of_file(catalog, program->files.items[i].name);
	if (!found && program->commands[STAGE_RUN].count)
		found = language_of_file(catalog, "run.sh");
	return found ? found->id : NULL;
}

static void find_language(const struct node *node, const char *entry, struct program *program)
{
	const struct description_source *source = node->reading->source;
	const char *name = NULL, *version = "*";
	node_text(node, "language", &name);
	node_text(node, "version", &version);
	if (!source || node->reading->failed)
		return;
	struct error err;
	name = name ? name : guess_language(source->catalog, program, entry);
	if (!name)
		error_set(&err, ERROR_NOT_FOUND, "none that is installed has files like '%.80s'",
			  entry ? entry : program->files.items[0].name);
	else if (catalog_find(source->catalog, source->settings, "", name, version,
			      &program->language, &err) == LOOKUP_FOUND)
		return;
	err.kind = err.kind == ERROR_FORBIDDEN ? ERROR_FORBIDDEN : ERROR_NOT_FOUND;
	node_check(node, fail_context(&err, "language"), &err);
}

static void put_entry_first(const struct node *node, const char *entry, struct program *program)
{
	struct job_file *files = program->files.items;
	for (size_t i = 0; i < program->files.count; i++) {
		if (entry ? strcmp(files[i].name, entry) != 0
			  : !program->language ||
				    !language_is_source(program->language, files[i].name))
			continue;
		struct job_file first = files[i];
		memmove(files + 1, files, i * sizeof *files);
		files[0] = first;
		return;
	}
	if (entry)
		node_refuse(node, "entry must be the name of one of the files");
}

static void read_command(const struct node *node, const char *name, enum stage_kind kind,
			 struct program *program)
{
	struct strings *command = &program->commands[kind];
	node_arguments(node, name, command);
	const char *word = command->count ? command->items[0] : "";
	word += strncmp(word, "./", 2) == 0 ? 2 : 0;
	for (size_t i = 0; i < program->files.count; i++)
		program->files.items[i].executable |= !strcmp(program->files.items[i].name, word);
}

static void read_built(const struct node *node, struct program *program)
{
	struct node built = node_object(node, "built");
	const char *language = "", *version = "";
	node_allow(&built, "language version bundle files");
	node_text(&built, "language", &language);
	node_text(&built, "version", &version);
	struct job_files files = read_files(&built, false);
	if (program->language && strcmp(program->language->id, language) == 0 &&
	    strcmp(program->language->version, version) == 0)
		program->built = files;
}

/* A language that needs more than the problem allows would fail every submission. */
static void set_limits(const struct reading *reading, struct program *program)
{
	const struct problem_limits *asked = reading->limits;
	const struct stage_needs *needs = &program->language->needs[STAGE_RUN];
	struct program defaults = job_default_checker(reading->source->settings, program->language);
	memcpy(program->limits, defaults.limits, sizeof defaults.limits);
	struct stage_limits *run = &program->limits[STAGE_RUN];
	if (asked->checker_time_ms)
		limits_set_timeout(run, greatest(asked->checker_time_ms, needs->timeout_ms));
	if (asked->checker_memory_kb)
		run->memory_kb = greatest(asked->checker_memory_kb, needs->memory_kb);
}

void read_program(const struct node *node, struct program *program)
{
	struct reading *reading = node->reading;
	struct error err;
	const char *entry = NULL;
	*program = (struct program){ .files = read_files(node, true) };
	if (!program->files.count)
		node_refuse(node, "files must have at least one item");
	node_text(node, "name", &(const char *){ NULL });
	node_file_name(node, "entry", &entry);
	node_arguments(node, "args", &(struct strings){ 0 });
	node_arguments(node, "compile_args", &program->compile_args);
	node_check(node,
		   json_get_variables(node->json, "env", MAX_VARIABLES, reading->arena,
				      &program->env, &err),
		   &err);
	read_command(node, "build_command", STAGE_COMPILE, program);
	read_command(node, "run_command", STAGE_RUN, program);
	find_language(node, entry, program);
	put_entry_first(node, entry, program);
	read_built(node, program);
	if (!reading->source || reading->failed)
		return;
	set_limits(reading, program);
	size_t culprit;
	if (!program->commands[STAGE_RUN].count &&
	    program_name_files(program, reading->arena, &culprit, &err) < 0)
		node_check(node, fail_context(&err, "files"), &err);
}

void read_checker(const struct node *node, bool interacts, struct checker *checker)
{
	static const char *const score_files[] = { "optional", "required", "ignored" };
	node_allow(node, PROGRAM_FIELDS
		   "convention paths points score_file accepts_partial processes fifos "
		   "skips_last_pass unbuffered");
	node_require(node, "convention");
	checker->convention =
		node_choice(node, "convention", convention_names, CONVENTION_COUNT, 0);
	checker->points = node_choice(node, "points", points_unit_names, POINTS_UNIT_COUNT, 0);
	checker->score_file = node_choice(node, "score_file", score_files, SCORE_FILE_COUNT, 0);
	node_arguments(node, "paths", &checker->paths);
	node_arguments(node, "args", &checker->args);
	int64_t processes = 1;
	node_integer(node, "processes", 1, MAX_PROCESSES, &processes);
	checker->processes = (int)processes;
	node_flag(node, "accepts_partial", &checker->accepts_partial);
	node_flag(node, "unbuffered", &checker->unbuffered);
	node_flag(node, "fifos", &checker->fifos);
	node_flag(node, "skips_last_pass", &checker->skips_last_pass);
	if (checker->skips_last_pass && (!interacts || checker->convention != CONVENTION_TESTLIB))
		node_refuse(node, "skips_last_pass is for an interactor of the convention testlib");
	if ((processes > 1 || checker->fifos) &&
	    (!interacts || checker->convention != CONVENTION_CMS))
		node_refuse(node,
			    "processes and fifos are for an interactor of the convention cms");
	read_program(node, &checker->program);
}

static void check_verdicts(const struct node *rule, const char *name)
{
	struct strings verdicts = { 0 };
	node_texts(rule, name, &verdicts);
	for (size_t i = 0; i < verdicts.count; i++) {
		int verdict = 0;
		while (verdict < VERDICT_COUNT &&
		       strcmp(verdict_names[verdict], verdicts.items[i]) != 0)
			verdict++;
		if (verdict == VERDICT_COUNT)
			node_refuse(rule, "%s[%zu] is not a verdict", name, i);
	}
}

static void check_rule(const struct node *rule)
{
	node_allow(rule, "tests permitted required overall score below_best message");
	node_text(rule, "tests", &(const char *){ NULL });
	node_text(rule, "message", &(const char *){ NULL });
	check_verdicts(rule, "permitted");
	check_verdicts(rule, "required");
	check_verdicts(rule, "overall");
	node_bounds(rule, "score", &(double){ 0 }, &(double){ 0 });
	node_flag(rule, "below_best", &(bool){ false });
}

void check_submissions(const struct node *top)
{
	static const char *const uses[] = { "lower", "upper" };
	struct node list = node_list(top, "submissions", MAX_PROGRAM_FILES);
	for (size_t i = 0; i < json_count(list.json); i++) {
		struct node item = node_item(&list, i);
		node_allow(&item, PROGRAM_FIELDS "main time_limit_use label expect");
		node_require(&item, "name");
		read_program(&item, &(struct program){ 0 });
		node_flag(&item, "main", &(bool){ false });
		node_choice(&item, "time_limit_use", uses, COUNT_OF(uses), 0);
		node_text(&item, "label", &(const char *){ NULL });
		struct node rules = node_list(&item, "expect", MAX_PROGRAM_FILES);
		for (size_t rule = 0; rule < json_count(rules.json); rule++)
			check_rule((struct node[]){ node_item(&rules, rule) });
	}
}
