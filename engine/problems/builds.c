#include "engine/problems/builds.h"

#include <sodium.h>

#include "engine/compile/build.h"
#include "lib/trailer.h"

#define KEPT_OUTPUT_BYTES (16 * KIB)
#define COMPLAINT_BYTES 380

/* An error has room for a few lines, which are best spent on the first that names a fault. */
static struct bytes complaint_of(const struct stage_result *compile)
{
	const struct output *outputs = compile->outputs;
	struct bytes text =
		output_bytes(&outputs[outputs[STREAM_STDERR].size ? STREAM_STDERR : STREAM_STDOUT],
			     ENCODING_UTF8);
	const char *fault = memmem(text.data, text.size, "error", strlen("error"));
	const char *before = fault && text.size > COMPLAINT_BYTES
				     ? memrchr(text.data, '\n', (size_t)(fault - text.data))
				     : NULL;
	if (before)
		text = (struct bytes){ before, text.size - (size_t)(before - text.data) };
	text.size = (size_t)least((int64_t)text.size, COMPLAINT_BYTES);
	return bytes_trim(text);
}

static int fail_build(const struct stage_result *compile, const char *role, struct error *err)
{
	if (compile->fault)
		return fail(err, "compile %s: %s", role, compile->fault);
	if (compile->verdict != VERDICT_COMPILE_ERROR)
		return fail_invalid(err, "%s did not compile: %s", role,
				    verdict_names[compile->verdict]);
	struct bytes complaint = complaint_of(compile);
	return fail_invalid(err, "%s did not compile: %.*s", role, (int)complaint.size,
			    complaint.data);
}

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
	struct output_rules output = { .keep_bytes = KEPT_OUTPUT_BYTES,
				       .stop_bytes = caller->settings->max_stream_bytes };
	struct build build;
	int status = build_program(caller, program, &output, NULL, &build, err);
	if (status < 0)
		error_prepend(err, "%s", role);
	else if (!build_succeeded(&build))
		status = fail_build(&build.compile, role, err);
	else if (build.compile.verdict != VERDICT_SKIPPED)
		status = keep_build(&build, program->language, writer, built, err);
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
