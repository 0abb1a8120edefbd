/* Unpacking a zip or a tar onto the spool. */
#include <inttypes.h>

#include "engine/problems/package/entries.h"
#include "engine/problems/package/source.h"
#include "lib/scope.h"

/* An xz stream chooses how much of what it has unpacked stays in memory, up to all of it. */
#define XZ_MAX_BYTES (256 * MIB)
#define HEADER_BYTES_PER_FILE 256

struct unpacking {
	struct package *package;
	struct buffer *entries; /* NULL while a zip's claims are checked */
	int64_t claimed_bytes, header_bytes;
	struct source source;
	char chunk[SOURCE_CHUNK_BYTES];
};

static int check_xz(const struct source *source, struct error *err)
{
	if (source->is_xz && libarchive.filter_bytes(source->reader, 0) > XZ_MAX_BYTES)
		return fail_as(err, ERROR_TOO_LARGE,
			       "a tar.xz may unpack to %" PRId64
			       " MiB at most; use a zip or a tar.gz",
			       XZ_MAX_BYTES / MIB);
	return 0;
}

/* Litter is read and counted too, since a compressed tar cannot be skipped through for free. */
static int read_content(struct unpacking *unpacking, const char *name, bool keeps,
			struct content *content, struct error *err)
{
	struct package *package = unpacking->package;
	struct source *source = &unpacking->source;
	*content = (struct content){ .offset = package->spool_bytes };
	source->allowance = INT64_MAX / 2;
	for (la_ssize_t count; (count = libarchive.read_data(source->reader, unpacking->chunk,
							     sizeof unpacking->chunk));) {
		if (count < 0)
			return source_fail(source, err);
		content->size += count;
		if (entry_check_size(package, name, content->size, package->total_bytes, err) < 0 ||
		    check_xz(source, err) < 0 ||
		    (keeps &&
		     spool_append(package, (struct bytes){ unpacking->chunk, (size_t)count }, err) <
			     0))
			return -1;
	}
	package->total_bytes += content->size;
	return 0;
}

static int check_kind(const struct source *source, struct archive_entry *header, const char *name,
		      struct error *err)
{
	mode_t mode = libarchive.entry_mode(header);
	/* Such as "ZIP 2.0 (deflation)". The other methods let the zip choose our use of memory. */
	const char *format = libarchive.format_name(source->reader);
	if (!S_ISREG(mode) && !S_ISDIR(mode) && !S_ISLNK(mode) &&
	    !libarchive.entry_hardlink(header))
		return fail_as(err, ERROR_UNSUPPORTED, "%.255s is a device or a pipe", name);
	if (libarchive.entry_is_encrypted(header))
		return fail_as(err, ERROR_UNSUPPORTED, "%.255s is encrypted", name);
	if (source->is_zip && !strstr(format, "(uncompressed)") && !strstr(format, "(deflation)"))
		return fail_as(err, ERROR_UNSUPPORTED,
			       "%.255s is neither stored nor deflated in the zip", name);
	return 0;
}

static int admit(struct unpacking *unpacking, struct archive_entry *header, struct entry *entry,
		 struct error *err)
{
	const char *given = libarchive.entry_pathname(header);
	mode_t mode = libarchive.entry_mode(header);
	if (!given)
		return fail_invalid(err, "the archive has a name that cannot be read");
	auto_free char *name = strdup(given);
	if (!name)
		return fail_memory(err);
	for (char *at = name; unpacking->source.is_zip && (at = strchr(at, '\\'));)
		*at = '/';
	bool is_folder = S_ISDIR(mode) || (*name && name[strlen(name) - 1] == '/');
	entry->kind = libarchive.entry_hardlink(header) ? ENTRY_HARD_LINK
		      : S_ISLNK(mode)			? ENTRY_LINK
		      : is_folder			? ENTRY_FOLDER
							: ENTRY_FILE;
	entry->executable = mode & S_IXUSR;
	return entry_admit(unpacking->package, name, entry, err);
}

static int read_entry(struct unpacking *unpacking, struct archive_entry *header, struct error *err)
{
	struct package *package = unpacking->package;
	struct entry entry = { 0 };
	struct content content;
	int keeps = admit(unpacking, header, &entry, err);
	const char *name = keeps > 0 ? entry.path : "a hidden file";
	const char *target = entry.kind == ENTRY_LINK ? libarchive.entry_symlink(header)
						      : libarchive.entry_hardlink(header);
	if (keeps < 0 || (!keeps && unpacking->source.is_zip))
		return keeps;
	if ((keeps && check_kind(&unpacking->source, header, name, err) < 0) ||
	    entry_check_size(package, name, libarchive.entry_size(header), package->total_bytes,
			     err) < 0 ||
	    read_content(unpacking, name, keeps, &content, err) < 0)
		return -1;
	if (!keeps)
		return 0;
	if (entry.kind == ENTRY_FILE && entry_set_content(package, &entry, content, err) < 0)
		return -1;
	if (entry.kind >= ENTRY_LINK &&
	    entry_set_target(package, &entry, target ? target : "", err) < 0)
		return -1;
	return entry_append(unpacking->entries, &entry, err);
}

/* A zip lists its sizes, so one that admits to being too large is refused before any unpacking. */
static int add_claim(struct unpacking *unpacking, struct archive_entry *header, struct error *err)
{
	struct package *package = unpacking->package;
	int64_t size = greatest(libarchive.entry_size(header), 0);
	struct entry entry = { 0 };
	int keeps = admit(unpacking, header, &entry, err);
	if (keeps <= 0)
		return keeps;
	if (entry_check_size(package, entry.path, size,
			     package->total_bytes + unpacking->claimed_bytes, err) < 0)
		return -1;
	unpacking->claimed_bytes += size;
	return 0;
}

static int read_entries(struct unpacking *unpacking, struct error *err)
{
	struct source *source = &unpacking->source;
	int64_t allowance = 4 * MIB + unpacking->package->limits.count * HEADER_BYTES_PER_FILE;
	struct archive_entry *header;
	for (;;) {
		source->allowance = allowance;
		int64_t before = libarchive.filter_bytes(source->reader, 0);
		int status = libarchive.read_next_header(source->reader, &header);
		if (status == ARCHIVE_EOF)
			return source_finish(source, err);
		/* A tar warns of an attribute that it does not know, or a name that is not UTF-8.
		 */
		if (status != ARCHIVE_OK && (status != ARCHIVE_WARN || source->is_zip))
			return source_fail(source, err);
		if (!source->is_zip)
			unpacking->header_bytes +=
				libarchive.filter_bytes(source->reader, 0) - before;
		if (unpacking->header_bytes > 16 * allowance)
			return fail_as(err, ERROR_TOO_MANY,
				       "the tar's headers are too long (max_package_files)");
		if ((unpacking->entries ? read_entry : add_claim)(unpacking, header, err) < 0)
			return -1;
	}
}

/* With no `entries`, it only checks a zip's claims. */
static int read_archive(struct package *package, int file, int64_t offset, int64_t size,
			struct buffer *entries, struct error *err)
{
	auto_free struct unpacking *unpacking = calloc(1, sizeof *unpacking);
	if (!unpacking)
		return fail_memory(err);
	struct source *source = &unpacking->source;
	unpacking->package = package;
	unpacking->entries = entries;
	source->file = file;
	source->offset = offset;
	source->size = size;
	source->allowance = 4 * MIB;
	int status = source_open(source, err);
	if (status == 0 && (entries || source->is_zip))
		status = read_entries(unpacking, err);
	source_close(source);
	return status;
}

int archive_list(struct package *package, int file, int64_t offset, int64_t size,
		 struct buffer *entries, struct error *err)
{
	if (libarchive_load(err) < 0)
		return -1;
	locale_t own_locale = uselocale(libarchive.utf8);
	int64_t entry_count = package->entry_count;
	int status = read_archive(package, file, offset, size, NULL, err);
	package->entry_count = entry_count;
	if (status == 0)
		status = read_archive(package, file, offset, size, entries, err);
	uselocale(own_locale);
	return status;
}
