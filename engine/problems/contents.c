#include "engine/problems/contents.h"

#include "engine/problems/work.h"
#include "lib/scope.h"

struct storing {
	struct problem_writer *writer;
	struct package *package;
	struct work work;
	/* One for each form of each of the package's contents. So a file with a thousand
	 * links to it is read once. */
	struct problem_range *ranges;
	bool has_generated;
};

void content_set_range(json_object *content, struct problem_range range)
{
	static const char *const draft_fields[] = { "path",	   "as_text",	"as_lines", "stdin",
						    "from_stderr", "text",	"base64",   "args",
						    "generator",   "from_file", "solution" };
	for (size_t i = 0; i < COUNT_OF(draft_fields); i++)
		json_object_object_del(content, draft_fields[i]);
	json_add_int(content, "offset", range.offset);
	json_add_int(content, "size", range.size);
}

static int copy_file(struct storing *storing, const struct package_file *file,
		     enum package_form form, struct problem_range *range, struct error *err)
{
	struct problem_writer *writer = storing->writer;
	if (writer_begin_file(writer, file->size + (form == PACKAGE_LINES), err) < 0)
		return -1;
	if (package_copy_file(storing->package, file, form, writer->fd, err) < 0)
		return fail_if_full(err);
	return writer_end_file(writer, range, err);
}

static int store_path(struct storing *storing, json_object *content, const char *path,
		      struct problem_range *range, struct error *err)
{
	const struct package_file *file =
		storing->package ? package_find(storing->package, "%s", path) : NULL;
	if (!file)
		return fail_invalid(err, "the package has no file %s", path);
	enum package_form form =
		json_object_get_boolean(json_at(content, "as_lines"))  ? PACKAGE_LINES
		: json_object_get_boolean(json_at(content, "as_text")) ? PACKAGE_TEXT
								       : PACKAGE_BYTES;
	struct problem_range *known = &storing->ranges[PACKAGE_FORM_COUNT * file->content + form];
	if (!known->offset && copy_file(storing, file, form, known, err) < 0)
		return -1;
	*range = *known;
	return 0;
}

static int store_text(struct storing *storing, json_object *text, enum encoding encoding,
		      struct problem_range *range, struct error *err)
{
	auto_arena struct arena arena = { 0 };
	struct bytes bytes;
	if (!encoding_decode(&arena, encoding, json_bytes(text), &bytes))
		return fail_invalid(err, "a content is not valid %s", encoding_names[encoding]);
	return writer_add_bytes(storing->writer, bytes, range, err);
}

/* Returns 1 if `object` is a content that has bytes. */
static int store_one(struct storing *storing, json_object *object, struct error *err)
{
	const char *path = json_text_at(object, "path", NULL);
	json_object *text = json_at(object, "text"), *digits = json_at(object, "base64");
	storing->has_generated |= json_at(object, "generator") || json_at(object, "solution");
	if (!path && !text && !digits)
		return 0;
	struct problem_range range;
	int status = path ? store_path(storing, object, path, &range, err)
			  : store_text(storing, text ? text : digits,
				       text ? ENCODING_UTF8 : ENCODING_BASE64, &range, err);
	if (status < 0 || work_yield(&storing->work, err) < 0)
		return -1;
	content_set_range(object, range);
	return 1;
}

/* NOLINTNEXTLINE(misc-no-recursion): the draft has passed its reader, which bounds its depth. */
static int store_all(struct storing *storing, json_object *value, struct error *err)
{
	for (size_t i = 0; i < json_count(value); i++)
		if (store_all(storing, json_object_array_get_idx(value, i), err) < 0)
			return -1;
	if (!json_object_is_type(value, json_type_object))
		return 0;
	int stored = store_one(storing, value, err);
	if (stored)
		return stored;
	json_object_object_foreach (value, name, member)
		if (strcmp(name, "env") != 0 && store_all(storing, member, err) < 0)
			return -1;
	return 0;
}

int contents_store(struct caller *caller, struct problem_writer *writer, json_object *draft,
		   struct package *package, struct error *err)
{
	auto_free struct problem_range *ranges =
		calloc(1 + (package ? PACKAGE_FORM_COUNT * package_content_count(package) : 0),
		       sizeof *ranges);
	if (!ranges)
		return fail_memory(err);
	struct storing storing = { writer, package, .ranges = ranges };
	int status =
		work_begin(&storing.work, caller, err) < 0 ? -1 : store_all(&storing, draft, err);
	work_end(&storing.work);
	return status < 0 ? -1 : storing.has_generated;
}
