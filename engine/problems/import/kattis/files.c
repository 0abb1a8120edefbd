/* Reading the package's small files, and putting problem.yaml's constants into them. */
#include "engine/problems/import/kattis/kattis.h"
#include "lib/scope.h"
#include "lib/units.h"

#define HANDLED_BYTES_MAX (64 * MIB)
#define FILES_MAX 1024
#define CONSTANT_NAME_MAX 255
#define WORDS_MAX_BYTES 4096
#define BLANKS " \t\r\n"

bool kattis_passes_over(const char *path)
{
	return *path == '.' || *path == '-' || strstr(path, "/.") || strstr(path, "/-");
}

static int count_bytes(struct kattis *kattis, size_t size, struct error *err)
{
	kattis->handled_bytes += (int64_t)size;
	if (kattis->handled_bytes <= HANDLED_BYTES_MAX)
		return 0;
	return fail_as(err, ERROR_TOO_LARGE,
		       "the package's settings and programs have more than %d MiB, with links and "
		       "constants counted in full",
		       (int)(HANDLED_BYTES_MAX / MIB));
}

int kattis_read(struct kattis *kattis, struct package_file *file, size_t size, struct buffer *out,
		struct error *err)
{
	package_use(file);
	if (count_bytes(kattis, (size_t)least(file->size, (int64_t)size), err) < 0)
		return -1;
	return package_read_start(kattis->draft->package, file, size, out, err);
}

/* The constant that `text` starts with, in its braces, which take `size` bytes. */
static json_object *constant_at(const struct kattis *kattis, struct bytes text, size_t *size)
{
	char name[CONSTANT_NAME_MAX + 1];
	const char *end =
		memmem(text.data, (size_t)least((int64_t)text.size, CONSTANT_NAME_MAX), "}}", 2);
	if (!end || memchr(text.data, '\0', (size_t)(end - text.data)))
		return NULL;
	*size = (size_t)(end - text.data) + 2;
	snprintf(name, sizeof name, "%.*s", (int)*size - 4, text.data + 2);
	return json_object_object_get(kattis->constants, name);
}

/* Returns 1 if there were any. */
static int put_constants(struct kattis *kattis, struct bytes text, struct buffer *out,
			 struct error *err)
{
	const char *copied = text.data, *end = text.data + text.size;
	for (const char *at = copied; (at = memmem(at, (size_t)(end - at), "{{", 2));) {
		size_t size;
		json_object *value =
			constant_at(kattis, (struct bytes){ at, (size_t)(end - at) }, &size);
		if (!value) {
			at++;
			continue;
		}
		if (count_bytes(kattis, json_bytes(value).size, err) < 0)
			return -1;
		buffer_append(out, copied, (size_t)(at - copied));
		buffer_append_text(out, json_object_get_string(value));
		copied = at += size;
	}
	buffer_append(out, copied, (size_t)(end - copied));
	return out->failed ? fail_memory(err) : copied != text.data;
}

/* Returns 1 if the file has constants. */
static int read_whole(struct kattis *kattis, struct package_file *file, bool with_constants,
		      struct buffer *out, struct error *err)
{
	if (!with_constants || !kattis->constants)
		return kattis_read(kattis, file, (size_t)file->size, out, err);
	auto_buffer struct buffer raw = { 0 };
	if (kattis_read(kattis, file, (size_t)file->size, &raw, err) < 0)
		return -1;
	return put_constants(kattis, buffer_bytes(&raw), out, err);
}

int kattis_read_yaml(struct kattis *kattis, struct package_file *file, bool with_constants,
		     json_object **out, struct error *err)
{
	auto_buffer struct buffer text = { 0 };
	*out = NULL;
	if (file && file->size > PACKAGE_TEXT_MAX)
		return fail_as(err, ERROR_TOO_LARGE, "%.300s has more than %d bytes", file->path,
			       PACKAGE_TEXT_MAX);
	if (file && (read_whole(kattis, file, with_constants, &text, err) < 0 ||
		     yaml_to_json(buffer_bytes(&text), out, err) < 0))
		return fail_context(err, "%.300s", file->path);
	if (file && *out && !json_object_is_type(*out, json_type_object))
		return fail_invalid(err, "%.300s must hold keys and their values", file->path);
	*out = *out ? *out : json_object_new_object();
	return *out ? 0 : fail_memory(err);
}

static int add_constant(struct kattis *kattis, const char *name, const char *variant,
			json_object *object, const char *field, struct error *err)
{
	const char *value = NULL;
	char dotted[CONSTANT_NAME_MAX + 1];
	if (yaml_get_text(object, field, &value, err) < 0)
		return -1;
	if (!value)
		return fail_invalid(err, "%.100s has no value", name);
	if (count_bytes(kattis, strlen(value), err) < 0)
		return -1;
	snprintf(dotted, sizeof dotted, "%s.%s", name, variant);
	json_add_text(kattis->constants, dotted, value);
	if (strcmp(variant, "value") == 0)
		json_add_text(kattis->constants, name, value);
	return 0;
}

static int add_variants(struct kattis *kattis, const char *name, json_object *variants,
			struct error *err)
{
	if (!json_at(variants, "value"))
		return fail_invalid(err, "%.100s has no value", name);
	json_object_object_foreach (variants, variant, unused) {
		(void)unused;
		if (add_constant(kattis, name, variant, variants, variant, err) < 0)
			return fail_context(err, "%.100s", name);
	}
	return 0;
}

int kattis_read_constants(struct kattis *kattis, json_object *metadata, struct error *err)
{
	json_object *given = NULL;
	if (json_get(metadata, "constants", json_type_object, &given, err) < 0)
		return -1;
	if (!given)
		return 0;
	if (!(kattis->constants = json_object_new_object()))
		return fail_memory(err);
	json_object_object_foreach (given, name, value) {
		if ((json_object_is_type(value, json_type_object)
			     ? add_variants(kattis, name, value, err)
			     : add_constant(kattis, name, "value", given, name, err)) < 0)
			return fail_context(err, "constants");
	}
	return 0;
}

static int add_file(struct kattis *kattis, json_object *owner, struct package_file *file,
		    const char *name, bool with_constants, struct error *err)
{
	auto_buffer struct buffer text = { 0 };
	int changed = with_constants && kattis->constants
			      ? read_whole(kattis, file, true, &text, err)
			      : 0;
	if (changed < 0)
		return -1;
	json_object *added = json_add(draft_list(owner, "files"), NULL, json_object_new_object());
	json_add_text(added, "name", name);
	if (changed)
		json_add_bytes(added, "base64", buffer_bytes(&text), ENCODING_BASE64);
	else
		json_add_text(added, "path", package_use(file));
	if (file->executable)
		json_add_bool(added, "executable", true);
	return 0;
}

int kattis_add_files(struct kattis *kattis, json_object *owner, const char *path,
		     bool with_constants, struct error *err)
{
	struct package_file *single = package_find(kattis->draft->package, "%s", path);
	if (single)
		return add_file(kattis, owner, single, single->name, with_constants, err);
	struct package_files files = package_under(kattis->draft->package, path);
	if (files.count > FILES_MAX)
		return fail_as(err, ERROR_TOO_MANY, "%.300s has more than %d files", path,
			       FILES_MAX);
	for (size_t i = 0; i < files.count; i++) {
		const char *name = files.items[i]->path + strlen(path) + 1;
		if (!kattis_passes_over(name) &&
		    add_file(kattis, owner, files.items[i], name, with_constants, err) < 0)
			return -1;
	}
	return 0;
}

static int split(struct arena *arena, const char *text, struct strings *out, struct error *err)
{
	char *rest = arena_printf(arena, "%s", text);
	*out = (struct strings){ arena_array(arena, strlen(text) / 2 + 1, sizeof *out->items), 0 };
	if (!rest || !out->items)
		return fail_memory(err);
	for (char *word; (word = strsep(&rest, BLANKS));)
		if (*word)
			out->items[out->count++] = word;
	return 1;
}

int kattis_get_words(struct kattis *kattis, json_object *object, const char *field,
		     struct strings *out, struct error *err)
{
	struct arena *arena = kattis->draft->arena;
	int found = yaml_get_texts(object, field, arena, out, err);
	size_t size = 0;
	for (size_t i = 0; found > 0 && i < out->count; i++)
		size += strlen(out->items[i]) + 1;
	if (size > WORDS_MAX_BYTES)
		return fail_invalid(err, "%s has more than %d bytes", field, WORDS_MAX_BYTES);
	if (found <= 0)
		return found;
	if (!json_object_is_type(json_object_object_get(object, field), json_type_array) &&
	    split(arena, out->items[0], out, err) < 0)
		return -1;
	/* Splitting takes room for the most words that there could be. */
	return draft_count_copy(kattis->draft, 6 * size + out->count * DRAFT_TEXT_BYTES, err) < 0
		       ? -1
		       : 1;
}

bool words_have(struct strings words, const char *word)
{
	for (size_t i = 0; i < words.count; i++)
		if (strcmp(words.items[i], word) == 0)
			return true;
	return false;
}
