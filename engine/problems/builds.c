#include "engine/problems/builds.h"

#include <sodium.h>

#include "engine/problems/compile.h"
#include "lib/trailer.h"

static int keep_files(const struct file_set *set, struct problem_writer *writer, json_object *list,
		      struct error *err)
{
	auto_arena struct arena arena = { 0 };
	struct job_files files;
	if (file_set_unpack(set, &arena, &files, err) < 0)
		return -1;
	for (const struct job_file *file = files.items; file < files.items + files.count; file++) {
		struct problem_range range;
		if (writer_add_bytes(writer, file->content, &range, err) < 0)
			return -1;
		json_object *item = json_add(list, NULL, json_object_new_object());
		json_add_text(item, "name", file->name);
		json_add_int(item, "offset", range.offset);
		json_add_int(item, "size", range.size);
		json_add_bool(item, "executable", file->executable);
	}
	return json_count(list) == files.count ? 0 : fail_memory(err);
}

static int keep_build(const struct build *build, const struct language *language,
		      struct problem_writer *writer, json_object **built, struct error *err)
{
	auto_json json_object *object = json_object_new_object();
	json_add_text(object, "language", language->id);
	json_add_text(object, "version", language->version);
	if (keep_files(&build->files, writer, json_add(object, "files", json_object_new_array()),
		       err) < 0)
		return -1;
	*built = json_object_get(object);
	return 1;
}

int builds_make(struct caller *caller, const struct program *program, const char *role,
		struct problem_writer *writer, json_object **built, struct error *err)
{
	struct build build;
	int status = compile_or_fail(caller, program, role, &build, err);
	if (status == 0)
		status = build.compile.verdict == VERDICT_SKIPPED
				 ? syntax_or_fail(caller, program, role, &build.files, err)
				 : keep_build(&build, program->language, writer, built, err);
	build_free(&build);
	return status;
}

int bundle_mark(const struct language *language, char mark[static BUNDLE_MARK_SIZE],
		struct error *err)
{
	struct trailer trailer;
	if (trailer_read(language->manifest->image, &trailer, err) < 0)
		return -1;
	sodium_bin2hex(mark, BUNDLE_MARK_SIZE, trailer.digest, sizeof trailer.digest);
	return 0;
}
