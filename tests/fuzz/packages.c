/* Problems' packages, and their importers. The input of `packages` is a byte of options, and then
 * files: a line with a name, and the content up to a form feed. A name such as `a -> b` is a link.
 * The input of `archives` is a zip or a tar. */
#include <sys/mman.h>

#include "engine/problems/description/description.h"
#include "engine/problems/import/importer.h"
#include "lib/files.h"
#include "lib/units.h"
#include "tests/fuzz/fuzz.h"

#define MAX_ENTRIES 32

static const struct package_limits limits = {
	.file_bytes = 8 * KIB, .total_bytes = 16 * KIB, .count = 64, .ratio = 10
};

static const struct catalog *languages(void)
{
	static const char *const names[] = { "bash", "gcc", "java", "python" };
	static struct bundle bundles[COUNT_OF(names)];
	static struct catalog catalog;
	for (size_t i = 0; catalog.bundles != &bundles[COUNT_OF(names) - 1]; i++) {
		auto_arena struct arena arena = { 0 };
		json_object *json;
		struct error err;
		require(json_parse_file(arena_printf(&arena, "%s/languages/%s/manifest.json",
						     fuzz_source(), names[i]),
					&json, &err) == 0);
		require(manifest_parse(&bundles[i].manifest, json, &err) == 0);
		bundles[i].next = catalog.bundles;
		catalog.bundles = &bundles[i];
	}
	return &catalog;
}

static void require_own_fault(const struct error *err)
{
	if (err->kind != ERROR_TOO_LARGE)
		require_refusal(err);
}

/* Only a byte-order mark and carriage returns may go. */
static void check_text(const struct package *package, const struct package_file *file)
{
	auto_close int copy = memfd_create("copy", MFD_CLOEXEC);
	auto_buffer struct buffer raw = { 0 }, text = { 0 };
	struct error err;
	require(package_read_start(package, file, SIZE_MAX, &raw, &err) == 0);
	int64_t size = package_copy_file(package, file, PACKAGE_TEXT, copy, &err);
	if (size < 0) {
		require_refusal(&err);
		return;
	}
	require(lseek(copy, 0, SEEK_SET) == 0 && fd_read(copy, MIB, &text, &err) == 0);
	bool is_plain = !memchr(buffer_text(&raw), '\r', raw.size) && *buffer_text(&raw) != '\xef';
	require((size_t)size == text.size && text.size <= raw.size);
	require(!is_plain || bytes_equal(buffer_bytes(&text), buffer_bytes(&raw)));
}

static void check_tree(const struct package *package)
{
	struct package_files files = package_under(package, "");
	require((int64_t)files.count <= limits.count);
	for (size_t i = 0; i < files.count; i++) {
		const struct package_file *file = files.items[i];
		require(*file->name && *file->path != '/' && file->size <= limits.file_bytes);
		require(strncmp(file->path, "../", 3) != 0 && !strstr(file->path, "/../"));
		require(package_find(package, "%s", file->path) == file);
		check_text(package, file);
	}
}

/* NOLINTNEXTLINE(misc-no-recursion): a description is shallow */
static void check_paths(const struct package *package, json_object *value)
{
	for (size_t i = 0; i < json_count(value); i++)
		check_paths(package, json_object_array_get_idx(value, i));
	if (!json_object_is_type(value, json_type_object))
		return;
	const char *path = json_text_at(value, "path", NULL);
	require(!path || package_find(package, "%s", path));
	json_object_object_foreach (value, key, member) {
		(void)key;
		check_paths(package, member);
	}
}

static void check_import(struct package *package, const struct import_options *options)
{
	auto_json json_object *draft = NULL;
	auto_description struct description description = { 0 };
	struct error err;
	check_tree(package);
	if (package_import(package, options, &draft, &err) < 0) {
		require_own_fault(&err);
		return;
	}
	check_paths(package, draft);
	/* A package's own values may be out of range, but no importer may invent a field. */
	if (description_read_draft(&description, draft, &err) < 0) {
		require_own_fault(&err);
		require(!strstr(err.text, "is not a field here"));
		return;
	}
	require(description.judging.count);
	fuzz_accepted++;
}

static struct package_entry take_entry(struct bytes *input, struct arena *arena)
{
	char *name = arena_printf(arena, "%s", take_line(input, arena));
	char *arrow = strstr(name, " -> ");
	if (arrow)
		*arrow = '\0';
	return (struct package_entry){ name, take_until(input, '\f'), arrow ? arrow + 4 : NULL,
				       false };
}

void fuzz_packages(struct bytes input)
{
	static const char *const formats[] = { NULL, "plain", "hydro", "qduoj" };
	auto_arena struct arena arena = { 0 };
	auto_package struct package *package = NULL;
	struct package_entry entries[MAX_ENTRIES];
	struct error err;
	unsigned flags = take_byte(&input);
	struct import_options options = { .catalog = languages(),
					  .format = formats[flags & 3],
					  .has_checker = flags & 4,
					  .time_limit_ms = flags & 8 };
	size_t count = 0;
	while (input.size && count < MAX_ENTRIES)
		entries[count++] = take_entry(&input, &arena);
	if (package_from_memory(entries, count, &limits, &package, &err) < 0)
		require_own_fault(&err);
	else
		check_import(package, &options);
}

void fuzz_archives(struct bytes input)
{
	struct import_options options = { .catalog = languages() };
	auto_close int source = fuzz_file(input), spool = memfd_create("spool", MFD_CLOEXEC);
	auto_package struct package *package = NULL;
	struct error err;
	if (package_open(source, spool, &limits, &package, &err) < 0)
		require_own_fault(&err);
	else
		check_import(package, &options);
	require(lseek(spool, 0, SEEK_END) <= limits.total_bytes);
}
