/* What Polygon builds with each solution: its graders, and a macro. */
#include "engine/problems/import/polygon/polygon.h"

#define TYPE_SEPARATORS ";, "
#define MAX_FAMILIES 64

/* The include of a family of languages, or of any if it is "". */
static json_object *include_of(json_object *includes, const char *family)
{
	json_object *include = json_object_object_get(includes, family);
	if (include)
		return include;
	include = json_add(includes, family, json_object_new_object());
	if (*family)
		json_add_text(draft_list(include, "languages"), NULL, family);
	return include;
}

static void add_grader(json_object *include, const char *family, struct package_file *file)
{
	draft_add_to_program(include, file, file->name);
	/* Elsewhere the compiler finds the entry point, in whichever file it is. */
	if (strcmp(family, "python") == 0 && strcmp(file->name, "main.py") == 0) {
		json_add_text(include, "entry", file->name);
		json_add_text(include, "submission_name", "solution.py");
	}
}

static int add_resource(struct polygon *polygon, json_object *includes, json_object *resource,
			struct error *err)
{
	struct package_file *file =
		draft_need_file(polygon->draft, err, "%s", xml_attribute(resource, "path", ""));
	if (!file)
		return polygon_fail_at(resource, err);
	if (strcmp(xml_attribute(resource, "main", "false"), "false") != 0)
		draft_warn(polygon->draft,
			   "problem.xml: the attribute main of %.200s has no effect", file->path);
	const char *types = xml_attribute(resource, "for-types", "*");
	for (int count = 0; *(types += strspn(types, TYPE_SEPARATORS)); count++) {
		const char *family = polygon_family(polygon, types);
		add_grader(include_of(includes, family), family, file);
		types += strcspn(types, TYPE_SEPARATORS);
		if (count > MAX_FAMILIES || json_object_object_length(includes) > MAX_FAMILIES)
			return fail_as(err, ERROR_TOO_MANY,
				       "problem.xml: for-types names more than %d types",
				       MAX_FAMILIES);
	}
	return 0;
}

/* Only the first include that matches applies, so each needs the files that are for all. */
static void list_includes(struct draft *draft, json_object *includes)
{
	json_object *list = draft_list(draft->description, "includes");
	json_object *common = json_object_object_get(includes, ""),
		    *files = json_at(common, "files");
	json_object_object_foreach (includes, family, include) {
		for (size_t i = 0; *family && i < json_count(files); i++) {
			const char *path =
				json_text_at(json_object_array_get_idx(files, i), "path", "");
			struct package_file *file = package_find(draft->package, "%s", path);
			if (file)
				add_grader(include, family, file);
		}
		if (*family)
			json_add(list, NULL, json_object_get(include));
	}
	if (common)
		json_add(list, NULL, json_object_get(common));
}

int polygon_read_includes(struct polygon *polygon, struct error *err)
{
	auto_json json_object *includes = json_object_new_object();
	if (!includes)
		return fail_memory(err);
	/* Many solutions read a file of their author's unless it is defined. */
	json_add_text(draft_list(include_of(includes, "c"), "compile_args"), NULL,
		      "-DONLINE_JUDGE");
	json_add_text(draft_list(include_of(includes, "cpp"), "compile_args"), NULL,
		      "-DONLINE_JUDGE");
	json_add_text(draft_list(include_of(includes, "pas"), "compile_args"), NULL,
		      "-dONLINE_JUDGE");
	json_object *resource;
	for (size_t i = 0; (resource = xml_next(polygon->resources, "file", &i));)
		if (polygon_resource_is_for(resource, "solution") &&
		    add_resource(polygon, includes, resource, err) < 0)
			return -1;
	list_includes(polygon->draft, includes);
	return 0;
}
