#include "lib/unpack/zip.h"

#include <inttypes.h>

#include "lib/scope.h"
#include "lib/units.h"
#include "lib/unpack/libarchive.h"

#define CHUNK_BYTES (64 * KIB)
#define END_RECORD_BYTES 22

struct unpacking {
	struct archive *reader;
	const struct zip_limits *limits;
	struct arena *arena;
	struct buffer entries; /* of struct zip_file. A folder's name ends in a slash */
	int64_t total_bytes;
};

static bool has_prefix(struct bytes text, const char *prefix)
{
	return text.size >= strlen(prefix) && memcmp(text.data, prefix, strlen(prefix)) == 0;
}

static int fail_damaged(const struct unpacking *unpacking, struct error *err)
{
	const char *reason = libarchive.error_string(unpacking->reader);
	struct bytes text = bytes_trim(text_bytes(reason ? reason : "it cannot be read"));
	return fail_invalid(err, "the zip is damaged: %.*s", (int)text.size, text.data);
}

/* Returns NULL when memory runs out. */
static const char *entry_name(struct arena *arena, struct archive_entry *entry)
{
	const char *given = libarchive.entry_pathname(entry);
	char *name = name_as_utf8(arena, given ? given : "");
	for (char *at = name; at && (at = strchr(at, '\\'));)
		*at = '/';
	if (name && S_ISDIR(libarchive.entry_mode(entry)) &&
	    (!*name || name[strlen(name) - 1] != '/'))
		return arena_printf(arena, "%s/", name);
	return name;
}

static bool is_folder(const struct zip_file *file)
{
	return *file->name && file->name[strlen(file->name) - 1] == '/';
}

static int check_entry(const struct unpacking *unpacking, struct archive_entry *entry,
		       const char *name, struct error *err)
{
	mode_t mode = libarchive.entry_mode(entry);
	/* Such as "ZIP 2.0 (deflation)". The other methods let the zip choose our use of memory. */
	const char *format = libarchive.format_name(unpacking->reader);
	if ((int64_t)(unpacking->entries.size / sizeof(struct zip_file)) >=
	    unpacking->limits->count)
		return fail_as(err, ERROR_TOO_MANY,
			       "the zip has too many files and folders: more than %" PRId64,
			       unpacking->limits->count);
	if (!S_ISREG(mode) && !S_ISDIR(mode))
		return fail_as(err, ERROR_UNSUPPORTED, "the zip has a link or a device: '%.255s'",
			       name);
	if (libarchive.entry_is_encrypted(entry))
		return fail_as(err, ERROR_UNSUPPORTED, "the zip has an encrypted file: '%.255s'",
			       name);
	if (!strstr(format, "(uncompressed)") && !strstr(format, "(deflation)"))
		return fail_as(err, ERROR_UNSUPPORTED,
			       "the zip has a file that is neither stored nor deflated: '%.255s'",
			       name);
	return 0;
}

static int inflate_file(struct unpacking *unpacking, const char *name, struct buffer *content,
			struct error *err)
{
	const struct zip_limits *limits = unpacking->limits;
	for (;;) {
		char *room = buffer_reserve(content, CHUNK_BYTES);
		if (!room)
			return fail_memory(err);
		la_ssize_t count = libarchive.read_data(unpacking->reader, room, CHUNK_BYTES);
		if (count <= 0)
			return count ? fail_damaged(unpacking, err) : 0;
		buffer_commit(content, (size_t)count);
		if ((int64_t)content->size > limits->file_bytes)
			return fail_as(err, ERROR_TOO_LARGE,
				       "the zip has a file that is too large: '%.255s' unpacks to "
				       "more than %" PRId64 " bytes",
				       name, limits->file_bytes);
		if ((unpacking->total_bytes += count) > limits->total_bytes)
			return fail_as(err, ERROR_TOO_LARGE,
				       "the zip is too large: it unpacks to more than %" PRId64
				       " bytes",
				       limits->total_bytes);
	}
}

static int read_entry(struct unpacking *unpacking, struct archive_entry *entry, struct error *err)
{
	struct zip_file file = { .name = entry_name(unpacking->arena, entry) };
	if (!file.name)
		return fail_memory(err);
	/* Some tools list the top folder too. */
	if (has_prefix(text_bytes(file.name), "__MACOSX/") || !strcmp(file.name, "/") ||
	    !strcmp(file.name, "./"))
		return 0;
	auto_buffer struct buffer content = { 0 };
	if (check_entry(unpacking, entry, file.name, err) < 0 ||
	    (!is_folder(&file) && inflate_file(unpacking, file.name, &content, err) < 0))
		return -1;
	char *copy = arena_array(unpacking->arena, content.size + 1, 1);
	if (!copy)
		return fail_memory(err);
	file.content =
		(struct bytes){ memcpy(copy, buffer_text(&content), content.size), content.size };
	file.executable = !is_folder(&file) && libarchive.entry_mode(entry) & S_IXUSR;
	buffer_append(&unpacking->entries, &file, sizeof file);
	return unpacking->entries.failed ? fail_memory(err) : 0;
}

/* Only the list at a zip's end has the modes, and shows a link for what it is. So a zip without
 * one is not read from its start instead. */
static int read_entries(struct unpacking *unpacking, struct bytes zip, struct error *err)
{
	if (libarchive.read_support_format_zip_seekable(unpacking->reader) != ARCHIVE_OK)
		return fail_memory(err);
	if (libarchive.read_open_memory(unpacking->reader, zip.data, zip.size) != ARCHIVE_OK)
		return has_prefix(zip, "PK\3\4")
			       ? fail_invalid(err, "the zip is damaged: its end is missing")
			       : fail_invalid(err, "the data is not a zip");
	struct archive_entry *entry;
	for (int status;
	     (status = libarchive.read_next_header(unpacking->reader, &entry)) != ARCHIVE_EOF;) {
		if (status != ARCHIVE_OK)
			return fail_damaged(unpacking, err);
		if (read_entry(unpacking, entry, err) < 0)
			return -1;
	}
	return 0;
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(((const struct zip_file *)a)->name, ((const struct zip_file *)b)->name);
}

/* In order of name, what a folder holds directly follows it. */
static int list_files(struct buffer *entries, struct arena *arena, struct zip_files *files,
		      struct error *err)
{
	struct zip_file *all = (struct zip_file *)entries->data;
	size_t count = entries->size / sizeof *all;
	if (!(files->items = arena_array(arena, count + 1, sizeof *all)))
		return fail_memory(err);
	if (count)
		qsort(all, count, sizeof *all, compare_names);
	for (size_t i = 0; i < count; i++) {
		struct zip_file file = all[i];
		if (is_folder(&file) && i + 1 < count &&
		    has_prefix(text_bytes(all[i + 1].name), file.name))
			continue;
		if (is_folder(&file) && !(file.name = arena_printf(arena, "%s.empty", file.name)))
			return fail_memory(err);
		files->items[files->count++] = file;
	}
	return 0;
}

int zip_unpack(struct bytes zip, const struct zip_limits *limits, struct arena *arena,
	       struct zip_files *files, struct error *err)
{
	*files = (struct zip_files){ 0 };
	/* libarchive does not find the end of a zip that has nothing else. */
	if (zip.size >= END_RECORD_BYTES && memcmp(zip.data, "PK\5\6\0\0\0\0\0\0\0\0", 12) == 0)
		return 0;
	if (libarchive_load(err) < 0)
		return -1;
	locale_t own_locale = uselocale(libarchive.utf8);
	struct unpacking unpacking = { libarchive.read_new(), limits, arena, { 0 }, 0 };
	int status = unpacking.reader ? read_entries(&unpacking, zip, err) : fail_memory(err);
	libarchive.read_free(unpacking.reader);
	uselocale(own_locale);
	if (status == 0)
		status = list_files(&unpacking.entries, arena, files, err);
	buffer_free(&unpacking.entries);
	return status;
}
