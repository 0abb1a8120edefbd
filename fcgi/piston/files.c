#include "fcgi/piston/files.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "lib/scope.h"

int piston_check_files(json_object *list, struct error *err)
{
	if (!json_object_is_type(list, json_type_array))
		return fail_invalid(err, "files is required as an array");
	for (size_t i = 0; i < json_object_array_length(list); i++) {
		json_object *file = json_object_array_get_idx(list, i);
		if (!json_object_is_type(json_object_object_get(file, "content"), json_type_string))
			return fail_invalid(err, "files[%zu].content is required as a string", i);
	}
	return 0;
}

/* An encoding that Piston does not know is UTF-8. */
static enum encoding encoding_of(json_object *file)
{
	int encoding = ENCODING_UTF8;
	struct error ignored;
	if (json_get_choice(file, "encoding", encoding_names, ENCODING_COUNT, &encoding, &ignored) <
	    0)
		return ENCODING_UTF8;
	return encoding;
}

/* Like Node.js, it skips what is not a digit of either alphabet, and stops at the padding. */
static bool decode_base64(struct arena *arena, struct bytes text, struct bytes *out)
{
	auto_buffer struct buffer digits = { 0 };
	for (size_t i = 0; i < text.size && text.data[i] != '='; i++) {
		const char *digit = text.data[i] == '-'	  ? "+"
				    : text.data[i] == '_' ? "/"
							  : &text.data[i];
		if (isalnum((unsigned char)*digit) || *digit == '+' || *digit == '/')
			buffer_append(&digits, digit, 1);
	}
	size_t size = digits.size * 3 / 4;
	buffer_append(&digits, "AAA", -digits.size % 4);
	if (digits.failed || !encoding_decode(arena, ENCODING_BASE64, buffer_bytes(&digits), out))
		return false;
	out->size = size;
	return true;
}

/* Piston refuses no content, so this fails only when memory runs out. */
static bool decode(struct arena *arena, enum encoding encoding, struct bytes text,
		   struct bytes *out)
{
	if (encoding == ENCODING_BASE64)
		return decode_base64(arena, text, out);
	if (encoding == ENCODING_HEX)
		text.size = strspn(text.data, "0123456789abcdefABCDEF") / 2 * 2;
	return encoding_decode(arena, encoding, text, out);
}

static int read_file(json_object *item, size_t index, const struct language *language,
		     struct arena *arena, struct job_file *file, struct error *err)
{
	enum encoding encoding = encoding_of(item);
	struct bytes name = { "", 0 };
	if (json_get_bytes(item, "name", &name, err) < 0 ||
	    (name.size && file_name_check(arena, name, &file->name, err) < 0))
		return fail_context(err, "files[%zu]", index);
	/* Text without a name can only be source. */
	bool needs_extension = encoding == ENCODING_UTF8 && language->needs_extension;
	/* A language that Piston lacks may be a test runner, which minds its entry's name. */
	if (!name.size && !index && !*language->dialect)
		file->name = language->default_file;
	else if (!name.size)
		file->name = arena_printf(arena, "file%zu.code%s", index,
					  needs_extension ? language->extensions.items[0] : "");
	struct bytes content = json_bytes(json_object_object_get(item, "content"));
	if (!file->name || !decode(arena, encoding, content, &file->content))
		return fail_memory(err);
	return 0;
}

/* A repeated name overwrites. `places` has the index in `files` of each name so far. */
static size_t add_file(struct job_files *files, json_object *places, struct job_file file)
{
	json_object *known = json_object_object_get(places, file.name);
	size_t place = known ? (size_t)json_object_get_int64(known) : files->count++;
	json_add_int(places, file.name, (int64_t)place);
	files->items[place] = file;
	return place;
}

static int check_size(struct job_files files, const struct settings *settings, struct error *err)
{
	int64_t bytes = 0;
	for (size_t i = 0; i < files.count; i++)
		bytes += (int64_t)files.items[i].content.size;
	if (bytes > settings->piston_files_bytes)
		return fail_invalid(err, "files cannot exceed %" PRId64 " bytes in all",
				    settings->piston_files_bytes);
	return 0;
}

int piston_read_files(json_object *list, const struct settings *settings, struct arena *arena,
		      struct program *program, struct error *err)
{
	size_t count = json_object_array_length(list), entry = SIZE_MAX, culprit;
	if ((int64_t)count > settings->max_files)
		return fail_invalid(err, "files must have at most %" PRId64 " items",
				    settings->max_files);
	struct job_files *files = &program->files;
	*files = (struct job_files){ arena_array(arena, count + 1, sizeof *files->items), 0 };
	auto_json json_object *places = json_object_new_object();
	if (!files->items || !places)
		return fail_memory(err);
	for (size_t i = 0; i < count; i++) {
		json_object *item = json_object_array_get_idx(list, i);
		struct job_file file = { 0 };
		if (read_file(item, i, program->language, arena, &file, err) < 0)
			return -1;
		size_t place = add_file(files, places, file);
		if (entry == SIZE_MAX && encoding_of(item) == ENCODING_UTF8)
			entry = place;
	}
	if (entry == SIZE_MAX)
		return fail_invalid(err, "files must include at least one utf8 encoded file");
	struct job_file first = files->items[entry];
	memmove(files->items + 1, files->items, entry * sizeof first);
	files->items[0] = first;
	if (check_size(*files, settings, err) < 0)
		return -1;
	return program_name_files(program, arena, &culprit, err);
}
