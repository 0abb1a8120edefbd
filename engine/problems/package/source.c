#include "engine/problems/package/source.h"

#include "lib/files.h"

#define GZIP_WINDOW (MAX_WBITS + 16)

static la_ssize_t read_packed(struct source *source, unsigned char *into)
{
	int64_t count = least(SOURCE_CHUNK_BYTES, greatest(source->size - source->position, 0));
	if (read_all_at(source->file, into, (size_t)count, source->offset + source->position) < 0) {
		source->fault = "it cannot be read from the disk";
		return ARCHIVE_FATAL;
	}
	source->position += count;
	return count;
}

/* libarchive could do this, but it does not check a gzip's checksum. */
static la_ssize_t read_gzip(struct source *source)
{
	z_stream *gzip = &source->gzip;
	gzip->next_out = source->chunk;
	gzip->avail_out = sizeof source->chunk;
	while (gzip->avail_out) {
		if (!gzip->avail_in) {
			gzip->next_in = source->packed;
			gzip->avail_in = (uInt)greatest(read_packed(source, source->packed), 0);
		}
		/* Another member may follow, or padding. */
		if (source->gzip_ended && (!gzip->avail_in || *gzip->next_in != 0x1f))
			break;
		if (source->gzip_ended)
			inflateReset(gzip);
		int status = inflate(gzip, Z_NO_FLUSH);
		source->gzip_ended = status == Z_STREAM_END;
		if (status != Z_OK && status != Z_STREAM_END) {
			source->fault = gzip->msg ? gzip->msg : "its end is missing";
			return ARCHIVE_FATAL;
		}
	}
	return (la_ssize_t)(sizeof source->chunk - gzip->avail_out);
}

static la_ssize_t read_chunk(struct archive *reader, void *context, const void **chunk)
{
	(void)reader;
	struct source *source = context;
	if (source->allowance <= 0) {
		source->fault = "its list of files, or a header, is too long (max_package_files)";
		return ARCHIVE_FATAL;
	}
	la_ssize_t count = source->is_gzip ? read_gzip(source) : read_packed(source, source->chunk);
	source->allowance -= count;
	*chunk = source->chunk;
	return count;
}

static la_int64_t seek(struct archive *reader, void *context, la_int64_t offset, int whence)
{
	(void)reader;
	struct source *source = context;
	int64_t from = whence == SEEK_END   ? source->size
		       : whence == SEEK_CUR ? source->position
					    : 0;
	if (offset < -from || offset > source->size - from)
		return ARCHIVE_FATAL;
	return source->position = from + offset;
}

/* Anything but ARCHIVE_OK means that libarchive would start a program. The filter is then named, or
 * libarchive would take off layer after layer. */
static int choose_filter(struct source *source, int (*support)(struct archive *), int code,
			 const char *name, struct error *err)
{
	if (support(source->reader) != ARCHIVE_OK ||
	    libarchive.read_append_filter(source->reader, code) != ARCHIVE_OK)
		return fail_as(err, ERROR_UNSUPPORTED,
			       "this host's libarchive cannot read %s; use a zip or a tar.gz",
			       name);
	return 0;
}

#define STARTS(start, magic) (memcmp(start, magic, sizeof(magic) - 1) == 0)

static int choose_format(struct source *source, const char *start, struct error *err)
{
	struct archive *reader = source->reader;
	source->is_zip =
		STARTS(start, "PK\3\4") || STARTS(start, "PK\7\10") || STARTS(start, "PK00");
	source->is_xz = STARTS(start, "\3757zXZ");
	/* Only the list at a zip's end has the modes, and shows a link for what it is. */
	if (source->is_zip)
		return libarchive.read_support_format_zip_seekable(reader) == ARCHIVE_OK &&
				       libarchive.read_set_seek_callback(reader, seek) == ARCHIVE_OK
			       ? 0
			       : fail_memory(err);
	if (libarchive.read_support_format_tar(reader) != ARCHIVE_OK)
		return fail_memory(err);
	if (source->is_xz)
		return choose_filter(source, libarchive.read_support_filter_xz, ARCHIVE_FILTER_XZ,
				     "xz", err);
	if (STARTS(start, "\x28\xb5\x2f\xfd"))
		return choose_filter(source, libarchive.read_support_filter_zstd,
				     ARCHIVE_FILTER_ZSTD, "zstd", err);
	if (STARTS(start, "BZh") && STARTS(start + 4, "1AY&SY"))
		return choose_filter(source, libarchive.read_support_filter_bzip2,
				     ARCHIVE_FILTER_BZIP2, "bzip2", err);
	if (STARTS(start, "\x1f\x8b") &&
	    !(source->is_gzip = inflateInit2(&source->gzip, GZIP_WINDOW) == Z_OK))
		return fail_memory(err);
	return 0;
}

int source_open(struct source *source, struct error *err)
{
	char start[16] = "";
	if (read_all_at(source->file, start, (size_t)least(source->size, sizeof start),
			source->offset) < 0)
		return fail_errno(err, "read the archive");
	if (!source->size || STARTS(start, "PK\5\6"))
		return fail_invalid(err, "the archive is empty");
	if (STARTS(start, "7z\xbc\xaf") || STARTS(start, "Rar!"))
		return fail_as(err, ERROR_UNSUPPORTED,
			       "%s archives are not read; use a zip or a tar",
			       *start == '7' ? "7z" : "RAR");
	if (!(source->reader = libarchive.read_new()))
		return fail_memory(err);
	if (choose_format(source, start, err) < 0)
		return -1;
	if (libarchive.read_open(source->reader, source, NULL, read_chunk, NULL) == ARCHIVE_OK)
		return 0;
	if (source->is_zip && !source->fault)
		source->fault = "its end is missing";
	return source->fault ? source_fail(source, err)
			     : fail_invalid(err, "it is neither a zip nor a tar");
}

int source_finish(struct source *source, struct error *err)
{
	const void *chunk;
	for (la_ssize_t count = source->is_gzip; count;)
		if ((count = read_chunk(source->reader, source, &chunk)) < 0)
			return source_fail(source, err);
	return 0;
}

int source_fail(const struct source *source, struct error *err)
{
	const char *reason =
		source->fault ? source->fault : libarchive.error_string(source->reader);
	struct bytes text = bytes_trim(text_bytes(reason ? reason : "it cannot be read"));
	return fail_as(err, source->allowance > 0 ? ERROR_INVALID : ERROR_TOO_MANY,
		       "the %s is %s: %.*s", source->is_zip ? "zip" : "tar",
		       source->allowance > 0 ? "damaged" : "refused", (int)text.size, text.data);
}

void source_close(struct source *source)
{
	if (source->reader)
		libarchive.read_free(source->reader);
	if (source->is_gzip)
		inflateEnd(&source->gzip);
}
