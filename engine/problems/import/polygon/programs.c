/* Polygon's sources, their types, and the resources that go with them. */
#include <ctype.h>

#include "engine/problems/import/polygon/polygon.h"
#include "lib/scope.h"

#define SEARCHED_BYTES (256 << 10)
#define MAX_GENERATORS 1000

const char *polygon_family(struct polygon *polygon, const char *type)
{
	int size = 0;
	while (size < 32 && isalpha((unsigned char)type[size]))
		size++;
	const char *family = arena_printf(polygon->draft->arena, "%.*s", size, type);
	return family ? family : "";
}

/* Returns NULL if the file's extension must decide. */
static const char *language_of_type(struct polygon *polygon, const char *type)
{
	/* Under Python 3, such a checker could fail in a way that reads as a wrong answer. */
	if (strncmp(type, "python.2", 8) == 0 || strncmp(type, "python.pypy2", 12) == 0)
		return "python2";
	if (strncmp(type, "python.pypy", 11) == 0 && draft_language_named(polygon->draft, "pypy"))
		return "pypy";
	const char *family = polygon_family(polygon, type);
	return draft_language_named(polygon->draft, family) ? family : NULL;
}

/* Newer standards take names, such as `size` and `data`, that older programs have for their own. */
static const char *dialect_of_type(const char *type)
{
	if (strcmp(type, "pas.dpr") == 0)
		return "-Mdelphi";
	if (strncmp(type, "cpp.", 4) != 0 || strstr(type, "++20"))
		return NULL;
	if (strstr(type, "++2"))
		return "-std=gnu++23";
	if (strstr(type, "17"))
		return "-std=gnu++17";
	return strstr(type, "14") ? "-std=gnu++14" : "-std=gnu++11";
}

bool polygon_resource_is_for(json_object *resource, const char *asset)
{
	json_object *assets = xml_child(resource, "assets"), *each;
	for (size_t i = 0; (each = xml_next(assets, "asset", &i));)
		if (strcmp(xml_attribute(each, "name", ""), asset) == 0)
			return true;
	return false;
}

static bool would_be_linked(const struct language *language, const char *name)
{
	struct strings command = language->commands[STAGE_COMPILE];
	for (size_t i = 0; i < command.count; i++)
		if (strcmp(command.items[i], "{sources}") == 0)
			return language_is_source(language, name);
	return false;
}

static bool mentions(const struct buffer *source, const char *word)
{
	return source->size && memmem(source->data, source->size, word, strlen(word));
}

/* Any resource may be a library, but one that would be linked in may be a program of its own. A
 * solution gets its graders as every submission does, and besides them only what it names. */
static bool needs_resource(json_object *resource, const char *name, const char *asset,
			   const struct language *language, const struct buffer *source)
{
	bool is_marked = polygon_resource_is_for(resource, asset);
	if (strcmp(asset, "solution") == 0)
		return !is_marked && !would_be_linked(language, name) && mentions(source, name);
	return is_marked || !(would_be_linked(language, name) || name_ends_with(name, ".tex") ||
			      name_ends_with(name, ".sty") || name_ends_with(name, ".ftl"));
}

static void add_text_file(json_object *program, const char *name, const char *text)
{
	json_object *file = json_add(draft_list(program, "files"), NULL, json_object_new_object());
	json_add_text(file, "name", name);
	json_add_text(file, "text", text);
}

/* A checker for testlib4j has no main method, and its framework reports on stdout. */
static void add_java_starter(struct polygon *polygon, json_object *program, const char *name)
{
	add_text_file(program, "StartChecker.java",
		      arena_printf(polygon->draft->arena,
				   "class StartChecker { public static void main(String[] a) {\n"
				   "System.setOut(System.err);\n"
				   "ru.ifmo.testlib.CheckerFramework.main(new String[] {\n"
				   "%.*s.class.getName(), a[0], a[1], a[2] }); } }\n",
				   (int)strcspn(name, "."), name));
	json_add_text(program, "entry", "StartChecker.java");
}

/* Polygon compiles on Windows, where a program may have these names for its own variables. Here
 * the standard headers bring in POSIX's functions, so those are first declared under other names.
 */
static void free_posix_names(json_object *program, const struct buffer *source)
{
	auto_buffer struct buffer before = { 0 }, after = { 0 };
	for (const char *const *name = NAMES("link", "pipe", "index", "nice", "pause", "alarm");
	     *name; name++) {
		if (!mentions(source, *name))
			continue;
		buffer_printf(&before, "#define %s posix_%s\n", *name, *name);
		buffer_printf(&after, "#undef %s\n", *name);
	}
	if (!before.size)
		return;
	buffer_printf(&before, "#include <strings.h>\n#include <unistd.h>\n%s",
		      buffer_text(&after));
	add_text_file(program, "posix_names.h", buffer_text(&before));
	json_add_text(draft_list(program, "compile_args"), NULL, "-includeposix_names.h");
}

static int complete_program(struct polygon *polygon, json_object *program,
			    const struct package_file *file, const char *asset, struct error *err)
{
	struct draft *draft = polygon->draft;
	const struct language *language =
		draft_language_named(draft, json_text_at(program, "language", ""));
	auto_buffer struct buffer source = { 0 };
	if (!language)
		return fail_memory(err);
	if (package_read_start(draft->package, file, SEARCHED_BYTES, &source, err) < 0)
		return -1;
	json_object *resource;
	for (size_t i = 0; (resource = xml_next(polygon->resources, "file", &i));) {
		/* One that it does not get has cost a search of its source. */
		if (draft_count_copy(draft, 2 * (size_t)DRAFT_OBJECT_BYTES, err) < 0)
			return -1;
		struct package_file *found =
			package_find(draft->package, "%s", xml_attribute(resource, "path", ""));
		if (found && needs_resource(resource, found->name, asset, language, &source))
			draft_add_to_program(program, found, found->name);
	}
	if (strcmp(asset, "checker") == 0 && name_ends_with(file->name, ".java") &&
	    mentions(&source, "ru.ifmo.testlib"))
		add_java_starter(polygon, program, file->name);
	if (language_is_source(language, "a.cpp"))
		free_posix_names(program, &source);
	if (name_is_among(asset, NAMES("checker", "interactor")))
		polygon->may_give_points |=
			mentions(&source, "quitp") || mentions(&source, "(_points") ||
			mentions(&source, "\"points ") || mentions(&source, "'points ");
	return 0;
}

json_object *polygon_program(struct polygon *polygon, json_object *element, const char *asset,
			     struct error *err)
{
	struct draft *draft = polygon->draft;
	json_object *source = xml_child(element, "source");
	const char *path = xml_attribute(source, "path", NULL);
	const char *type = xml_attribute(source, "type", "");
	if (!path) {
		error_set(err, ERROR_INVALID, "<%.80s> has no source", xml_name(element));
		polygon_fail_at(element, err);
		return NULL;
	}
	struct package_file *file = draft_need_file(draft, err, "%s", path);
	auto_json json_object *program =
		file ? draft_program(draft, file->path, language_of_type(polygon, type), err)
		     : NULL;
	if (!program || complete_program(polygon, program, file, asset, err) < 0)
		return NULL;
	if (dialect_of_type(type))
		json_add_text(draft_list(program, "compile_args"), NULL, dialect_of_type(type));
	return json_object_get(program);
}

static int add_judge(struct polygon *polygon, json_object *element, json_object *to,
		     const char *field, struct error *err)
{
	const char *asset = xml_name(element), *type = xml_attribute(element, "type", "testlib");
	if (strcmp(type, "testlib") != 0)
		return fail_as(
			err, ERROR_UNSUPPORTED,
			"problem.xml: the %s has the type %.80s, and only testlib is supported",
			asset, type);
	polygon_warn_of_unknown(polygon, element, NAMES("name", "type"),
				NAMES("source", "binary", "copy", "testset", "runs"));
	struct package_file *copy =
		package_find(polygon->draft->package, "%s",
			     xml_attribute(xml_child(element, "copy"), "path", ""));
	if (copy)
		package_use(copy);
	json_object *program = polygon_program(polygon, element, asset, err);
	if (!program)
		return fail_context(err, "the %s", asset);
	json_add_text(program, "convention", "testlib");
	if (polygon->points_are_percent)
		json_add_text(program, "points", "percent");
	return json_add(to, field, program) ? 0 : fail_memory(err);
}

int polygon_read_judges(struct polygon *polygon, struct error *err)
{
	json_object *description = polygon->draft->description;
	json_object *checker = xml_child(polygon->root, "assets/checker"),
		    *interactor = xml_child(polygon->root, "assets/interactor");
	if (!checker)
		return fail_invalid(err, "problem.xml names no checker");
	if (add_judge(polygon, checker, draft_list(description, "checkers"), NULL, err) < 0)
		return -1;
	return interactor ? add_judge(polygon, interactor, description, "interactor", err) : 0;
}

static json_object *find_executable(struct polygon *polygon, const char *name)
{
	json_object *executables = xml_child(polygon->root, "files/executables"), *each;
	for (size_t i = 0;
	     i < MAX_GENERATORS && (each = xml_next(executables, "executable", &i));) {
		const char *file = basename(xml_attribute(xml_child(each, "source"), "path", ""));
		const char *dot = strrchr(file, '.');
		if (dot && strlen(name) == (size_t)(dot - file) &&
		    !strncmp(file, name, strlen(name)))
			return each;
	}
	return NULL;
}

int polygon_need_generator(struct polygon *polygon, const char *name, struct error *err)
{
	json_object *programs = draft_list(polygon->draft->description, "programs");
	for (size_t i = 0; i < json_count(programs); i++)
		if (!strcmp(json_text_at(json_object_array_get_idx(programs, i), "name", ""), name))
			return 0;
	json_object *executable = find_executable(polygon, name);
	if (!executable)
		return fail_invalid(err, "the generator %.80s is not among the executables", name);
	json_object *program = polygon_program(polygon, executable, "generator", err);
	if (!program)
		return fail_context(err, "the generator %.80s", name);
	json_add_text(program, "name", name);
	return json_add(programs, NULL, program) ? 0 : fail_memory(err);
}
