/* Generators, and the checkers and interactors that are programs of their own. */
#include <ctype.h>

#include "engine/problems/import/dmoj/dmoj.h"
#include "lib/scope.h"
#include "lib/units.h"

#define ARGS_MAX 256
#define GENERATORS_MAX 64

static const struct contrib {
	const char *type, *convention, *interactor_args;
} contribs[] = {
	{ "default", "dmoj", "{input_file} {answer_file}" },
	{ "coci", "coci", "{input_file} {answer_file}" },
	{ "testlib", "testlib", NULL },
	{ "peg", "peg", NULL },
};

/* DMOJ's names end in a version: CPP17, PY3. */
static int read_language(struct draft *draft, json_object *fields, const char *key,
			 const char **out, struct error *err)
{
	const char *name = NULL;
	if (yaml_get_text(fields, key, &name, err) < 0)
		return -1;
	if (name && name_is_among(name, NAMES("PY2", "PYPY", "PYPY2")))
		return fail_as(err, ERROR_UNSUPPORTED, "%s is Python 2, which we do not have",
			       name);
	*out = name ? arena_printf(draft->arena, "%.*s", (int)strcspn(name, "0123456789"), name)
		    : NULL;
	return 0;
}

/* The first file that is a source is the entry. */
static json_object *read_sources(struct draft *draft, struct strings names, const char *language,
				 struct error *err)
{
	size_t first = 0;
	while (first + 1 < names.count && !draft_language_of(draft, names.items[first]))
		first++;
	if (!names.count || names.count > PROGRAM_FILES_MAX) {
		error_set(err, ERROR_INVALID, "it must have 1 to %d files", PROGRAM_FILES_MAX);
		return NULL;
	}
	auto_json json_object *program = draft_program(draft, names.items[first], language, err);
	for (size_t i = 0; program && i < names.count; i++) {
		struct package_file *file = draft_need_file(draft, err, "%s", names.items[i]);
		if (!file)
			return NULL;
		draft_add_to_program(program, file, file->name);
	}
	return json_object_get(program);
}

static json_object *read_program(struct draft *draft, json_object *fields, const char *files_key,
				 const char *language_key, struct error *err)
{
	struct strings names = { 0 }, flags = { 0 };
	const char *language;
	if (yaml_get_texts(fields, files_key, draft->arena, &names, err) < 0 ||
	    yaml_get_texts(fields, "flags", draft->arena, &flags, err) < 0 ||
	    read_language(draft, fields, language_key, &language, err) < 0)
		return NULL;
	json_object *program = read_sources(draft, names, language, err);
	if (program && flags.count)
		json_add_texts(program, "compile_args", flags);
	return program;
}

/* Tests may each declare the same generator, which is then compiled once. It names `program`. */
static int list_generator(struct draft *draft, json_object *program, struct error *err)
{
	json_object *programs = draft_list(draft->description, "programs");
	const char *file =
		json_text_at(json_object_array_get_idx(json_at(program, "files"), 0), "name", "");
	for (size_t i = 0; i < GENERATORS_MAX; i++) {
		json_add_text(program, "name",
			      i ? arena_printf(draft->arena, "%s (%zu)", file, i + 1) : file);
		if (i == json_count(programs))
			return json_add(programs, NULL, json_object_get(program))
				       ? 0
				       : fail_memory(err);
		if (json_object_equal(program, json_object_array_get_idx(programs, i)))
			return 0;
	}
	return fail_as(err, ERROR_TOO_MANY, "there are more than %d", GENERATORS_MAX);
}

/* `declared` is a file, a list of them, or a mapping. Returns the program's name, or NULL. */
static const char *add_generator(struct dmoj *dmoj, json_object *declared, struct error *err)
{
	struct draft *draft = dmoj->draft;
	auto_json json_object *fields = json_object_new_object();
	char key[32];
	snprintf(key, sizeof key, "%p", (void *)declared);
	if (json_at(dmoj->generators, key))
		return json_text_at(dmoj->generators, key, NULL);
	json_add(fields, "source", json_object_get(declared));
	draft_warn_of_keys(draft, declared, "init.yml: generator",
			   NAMES("source", "flags", "args", "language", "time_limit",
				 "memory_limit", "compiler_time_limit"));
	auto_json json_object *program = read_program(
		draft, json_object_is_type(declared, json_type_object) ? declared : fields,
		"source", "language", err);
	if (!program || list_generator(draft, program, err) < 0)
		return NULL;
	json_add(dmoj->generators, key, json_object_get(json_at(program, "name")));
	return json_text_at(dmoj->generators, key, "");
}

/* A generator gets each value as Python prints it, however the file spells it. */
static int get_arguments(json_object *holder, const char *field, struct arena *arena,
			 struct strings *args, struct error *err)
{
	if (yaml_get_texts(holder, field, arena, args, err) < 0)
		return -1;
	json_object *list = json_at(holder, field);
	for (size_t i = 0; i < json_count(list); i++) {
		json_object *item = json_object_array_get_idx(list, i);
		if (json_object_is_type(item, json_type_boolean))
			args->items[i] = json_object_get_boolean(item) ? "True" : "False";
		else if (json_object_is_type(item, json_type_int))
			args->items[i] =
				arena_printf(arena, "%lld", (long long)json_object_get_int64(item));
		if (!args->items[i])
			return fail_memory(err);
	}
	return 0;
}

int dmoj_generate(struct dmoj *dmoj, const struct scope *scope, json_object *content,
		  struct error *err)
{
	json_object *declared = json_at(dmoj_holder(scope, "generator"), "generator");
	const char *name = add_generator(dmoj, declared, err), *input = "";
	struct strings args = { 0 };
	struct arena *arena = dmoj->draft->arena;
	if (!name)
		return fail_context(err, "generator");
	if (get_arguments(dmoj_holder(scope, "generator_args"), "generator_args", arena, &args,
			  err) < 0 ||
	    (!args.count && get_arguments(declared, "args", arena, &args, err) < 0) ||
	    yaml_get_text(dmoj_holder(scope, "generator_in"), "generator_in", &input, err) < 0)
		return -1;
	if (args.count > ARGS_MAX)
		return fail_as(err, ERROR_TOO_MANY, "the generator has more than %d arguments",
			       ARGS_MAX);
	for (size_t i = 0; i < args.count; i++)
		if (dmoj_count_copy(dmoj, args.items[i], err) < 0)
			return -1;
	json_add_text(content, "generator", name);
	json_add_texts(content, "args", args);
	struct package_file *file = *input ? dmoj_need_file(dmoj, input, err) : NULL;
	if (file)
		draft_add_content(content, "stdin", file, false);
	return file || !*input ? 0 : -1;
}

/* Reads a word as a shell would, with our names for the files. Returns what follows, or NULL if a
 * quote stays open. */
static const char *read_word(const char *text, struct buffer *word)
{
	char quote = 0;
	for (; *text && (quote || !isspace((unsigned char)*text)); text++) {
		if (strncmp(text, "_file}", 6) == 0)
			text += 5;
		if (quote ? *text == quote : *text == '"' || *text == '\'')
			quote = quote ? 0 : *text;
		else if (*text == '\\' && text[1] &&
			 (!quote || (quote == '"' && strchr("\\\"", text[1]))))
			buffer_append(word, ++text, 1);
		else
			buffer_append(word, text, 1);
	}
	return quote ? NULL : text;
}

static int add_paths(json_object *program, const char *text, struct error *err)
{
	json_object *paths = draft_list(program, "paths");
	while (*(text += strspn(text, " \t\n\v\f\r"))) {
		auto_buffer struct buffer word = { 0 };
		if (!(text = read_word(text, &word)) || json_count(paths) == ARGS_MAX)
			return fail_invalid(err,
					    "args_format_string has an open quote, or is too long");
		if (strchr(buffer_text(&word), '{') &&
		    !name_is_among(buffer_text(&word), NAMES("{input}", "{output}", "{answer}")))
			return fail_as(err, ERROR_UNSUPPORTED,
				       "in args_format_string, a file must be a word by itself, "
				       "and no other braces may stand");
		json_add_text(paths, NULL, buffer_text(&word));
	}
	return 0;
}

static int add_convention(json_object *fields, bool is_interactor, json_object *program,
			  struct error *err)
{
	const char *type = "default";
	if (yaml_get_text(fields, "type", &type, err) < 0)
		return -1;
	for (const struct contrib *each = contribs; each < contribs + COUNT_OF(contribs); each++) {
		const char *args = is_interactor ? each->interactor_args : NULL;
		if (strcmp(each->type, type) != 0)
			continue;
		json_add_text(program, "convention", each->convention);
		json_add_bool(program, "accepts_partial", true);
		if (yaml_get_text(fields, "args_format_string", &args, err) < 0)
			return -1;
		return args && *args ? add_paths(program, args, err) : 0;
	}
	return fail_as(err, ERROR_UNSUPPORTED,
		       "type %.50s is not known; default, testlib, coci and peg are", type);
}

static int add_limits(struct draft *draft, json_object *fields, struct error *err)
{
	json_object *limits = draft_object(draft->description, "limits");
	int64_t time_ms = 0, memory_kb = 0;
	if (draft_get_ms(fields, "time_limit", 1000, &time_ms, err) < 0 ||
	    draft_get_kb(fields, "memory_limit", KIB, &memory_kb, err) < 0)
		return -1;
	if (time_ms)
		json_add_int(limits, "checker_time_ms", time_ms);
	if (memory_kb)
		json_add_int(limits, "checker_memory_kb", memory_kb);
	return 0;
}

json_object *dmoj_bridged(struct dmoj *dmoj, json_object *fields, bool is_interactor,
			  struct error *err)
{
	draft_warn_of_keys(dmoj->draft, fields,
			   is_interactor ? "init.yml: interactive" : "init.yml: checker",
			   NAMES("files", "lang", "flags", "type", "args_format_string", "feedback",
				 "time_limit", "memory_limit", "compiler_time_limit", "cached",
				 "unbuffered", "preprocessing_time"));
	auto_json json_object *program = read_program(dmoj->draft, fields, "files", "lang", err);
	bool is_unbuffered = true;
	if (!program || add_convention(fields, is_interactor, program, err) < 0 ||
	    add_limits(dmoj->draft, fields, err) < 0 ||
	    json_get_bool(fields, "unbuffered", &is_unbuffered, err) < 0)
		return NULL;
	if (is_interactor)
		json_add_bool(program, "unbuffered", is_unbuffered);
	return json_object_get(program);
}
