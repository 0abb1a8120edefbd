/* Zips as many tools write them, and those that must be refused. */
#include "tests/unit/check.h"

#include <sys/stat.h>
#include <zlib.h>

#include "lib/units.h"
#include "lib/unpack/zip.h"

enum {
	ENCRYPTED = 1,
	HAS_DESCRIPTOR = 8,
	NAME_IS_UTF8 = 0x800
};
#define METHOD_BZIP2 12

struct entry {
	const char *name, *content;
	unsigned mode; /* 0 for an entry from Windows */
	unsigned flags, method;
	size_t claimed_size; /* if not the true one */
	bool zip64;
};

static const struct zip_limits roomy = { MIB, MIB, 100 };

static void put(struct buffer *out, uint64_t number, size_t size)
{
	for (; size--; number >>= 8)
		buffer_append(out, &(unsigned char){ number & 0xff }, 1);
}

static void pack_content(const struct entry *entry, struct buffer *out)
{
	if (entry->method != Z_DEFLATED) {
		buffer_append_text(out, entry->content);
		return;
	}
	unsigned char packed[4 * KIB];
	uLongf size = sizeof packed;
	assert_int_equal(
		compress(packed, &size, (const Bytef *)entry->content, strlen(entry->content)),
		Z_OK);
	buffer_append(out, packed + 2, size - 6); /* without zlib's own frame */
}

static void put_sizes(struct buffer *out, const struct entry *entry, size_t packed_size)
{
	size_t size = strlen(entry->content);
	put(out, crc32(0, (const Bytef *)entry->content, (uInt)size), 4);
	put(out, entry->zip64 ? UINT32_MAX : packed_size, 4);
	put(out, entry->zip64 ? UINT32_MAX : entry->claimed_size ? entry->claimed_size : size, 4);
}

/* The part that an entry's two headers share. */
static void put_header(struct buffer *out, const struct entry *entry, size_t packed_size,
		       bool has_sizes)
{
	put(out, entry->zip64 ? 45 : 20, 2);
	put(out, entry->flags, 2);
	put(out, entry->method, 2);
	put(out, 0x00210000, 4);
	if (has_sizes)
		put_sizes(out, entry, packed_size);
	else
		put(out, 0, 12);
	put(out, strlen(entry->name), 2);
	put(out, entry->zip64 ? 20 : 0, 2);
}

static void put_name(struct buffer *out, const struct entry *entry, size_t packed_size)
{
	buffer_append_text(out, entry->name);
	if (!entry->zip64)
		return;
	put(out, 0x00100001, 4);
	put(out, strlen(entry->content), 8);
	put(out, packed_size, 8);
}

static void put_entry(struct buffer *zip, struct buffer *list, const struct entry *entry)
{
	auto_buffer struct buffer packed = { 0 };
	pack_content(entry, &packed);
	buffer_append_text(list, "PK\1\2");
	put(list, entry->mode ? 0x031e : 0x0014, 2);
	put_header(list, entry, packed.size, true);
	put(list, 0, 6);
	put(list, (uint64_t)entry->mode << 16, 4);
	put(list, zip->size, 4);
	put_name(list, entry, packed.size);

	buffer_append_text(zip, "PK\3\4");
	put_header(zip, entry, packed.size, !(entry->flags & HAS_DESCRIPTOR));
	put_name(zip, entry, packed.size);
	buffer_append(zip, buffer_text(&packed), packed.size);
	if (entry->flags & HAS_DESCRIPTOR) {
		buffer_append_text(zip, "PK\7\10");
		put_sizes(zip, entry, packed.size);
	}
}

static struct buffer make_zip(const struct entry *entries, size_t count)
{
	struct buffer zip = { 0 };
	auto_buffer struct buffer list = { 0 };
	for (size_t i = 0; i < count; i++)
		put_entry(&zip, &list, &entries[i]);
	size_t list_offset = zip.size;
	buffer_append(&zip, buffer_text(&list), list.size);
	buffer_append_text(&zip, "PK\5\6");
	put(&zip, 0, 4);
	put(&zip, count * 0x10001, 4);
	put(&zip, list.size, 4);
	put(&zip, list_offset, 4);
	put(&zip, 0, 2);
	return zip;
}

#define ZIP(...) \
	make_zip((struct entry[]){ __VA_ARGS__ }, COUNT_OF(((struct entry[]){ __VA_ARGS__ })))
#define ENTRY(name_, content_, ...) { .name = name_, .content = content_, __VA_ARGS__ }

/* These two free `zip`. An executable has a star after its name. */
static void assert_unpacks(struct buffer zip, const struct zip_limits *limits, const char *wanted)
{
	auto_arena struct arena arena = { 0 };
	auto_buffer struct buffer found = { 0 };
	struct zip_files files;
	struct error err;
	if (zip_unpack(buffer_bytes(&zip), limits, &arena, &files, &err) < 0)
		buffer_append_text(&found, err.text);
	buffer_free(&zip);
	for (size_t i = 0; i < files.count; i++)
		buffer_printf(&found, "%s%s=%.*s;", files.items[i].name,
			      files.items[i].executable ? "*" : "",
			      (int)files.items[i].content.size, files.items[i].content.data);
	assert_string_equal(buffer_text(&found), wanted);
}

static void assert_refused(struct buffer zip, const struct zip_limits *limits, enum error_kind kind,
			   const char *said)
{
	auto_arena struct arena arena = { 0 };
	struct zip_files files;
	struct error err;
	assert_int_equal(zip_unpack(buffer_bytes(&zip), limits, &arena, &files, &err), -1);
	buffer_free(&zip);
	assert_mentions(err.text, said);
	assert_int_equal(err.kind, kind);
	assert_int_equal(files.count, 0);
}

TEST(every_way_to_write_an_entry_is_read)
{
	assert_unpacks(ZIP(ENTRY("run", "a", .mode = S_IFREG | 0755),
			   ENTRY("b", "bb", .mode = 0600, .method = Z_DEFLATED),
			   ENTRY("c", "ccc", .flags = HAS_DESCRIPTOR),
			   ENTRY("d", "d", .flags = HAS_DESCRIPTOR, .method = Z_DEFLATED),
			   ENTRY("e", "e", .zip64 = true), ENTRY("f", "", .method = Z_DEFLATED)),
		       &roomy, "b=bb;c=ccc;d=d;e=e;f=;run*=a;");
	assert_unpacks(make_zip(NULL, 0), &roomy, "");
}

TEST(names_come_as_utf8_with_slashes)
{
	assert_unpacks(ZIP(ENTRY("a\\b/c.txt", "1"),
			   ENTRY("b\\\xd0\xb6", "2", .flags = NAME_IS_UTF8), ENTRY("caf\x82", "3"),
			   ENTRY("d\xc3\xa9", "4", .mode = S_IFREG | 0644)),
		       &roomy, "a/b/c.txt=1;b/\xd0\xb6=2;caf\xc3\xa9=3;d\xc3\xa9=4;");
}

TEST(only_an_empty_folder_leaves_a_file)
{
	assert_unpacks(ZIP(ENTRY("/", ""), ENTRY("a/", "", .mode = S_IFDIR | 0755),
			   ENTRY("a.txt", "1"), ENTRY("a/b", "", .mode = S_IFDIR | 0755),
			   ENTRY("c\\", ""), ENTRY("d/x", "2"), ENTRY("d/", ""),
			   ENTRY("__MACOSX/", ""), ENTRY("__MACOSX/._a.txt", "junk")),
		       &roomy, "a.txt=1;a/b/.empty=;c/.empty=;d/x=2;");
}

TEST(the_limits_are_exact)
{
	const struct entry two[] = { ENTRY("a", "123"), ENTRY("b", "45", .method = Z_DEFLATED) };
	assert_unpacks(make_zip(two, 2), &(struct zip_limits){ 3, 5, 2 }, "a=123;b=45;");
	assert_refused(make_zip(two, 2), &(struct zip_limits){ 2, 5, 2 }, ERROR_TOO_LARGE,
		       "'a' unpacks to more than 2 bytes");
	assert_refused(make_zip(two, 2), &(struct zip_limits){ 3, 4, 2 }, ERROR_TOO_LARGE,
		       "it unpacks to more than 4 bytes");
	assert_refused(make_zip(two, 2), &(struct zip_limits){ 3, 5, 1 }, ERROR_TOO_MANY,
		       "too many");
}

TEST(a_claimed_size_is_not_believed)
{
	auto_free char *large = calloc(MIB + 1, 1);
	memset(large, 'x', MIB);
	assert_refused(ZIP(ENTRY("a", large, .method = Z_DEFLATED, .claimed_size = 1)),
		       &(struct zip_limits){ KIB, MIB, 1 }, ERROR_TOO_LARGE, "too large");
	assert_refused(ZIP(ENTRY("a", "123", .method = Z_DEFLATED, .claimed_size = 1)), &roomy,
		       ERROR_INVALID, "damaged");
}

TEST(what_a_box_cannot_have_is_refused_by_name)
{
	assert_refused(ZIP(ENTRY("l", "target", .mode = S_IFLNK | 0777)), &roomy, ERROR_UNSUPPORTED,
		       "link or a device: 'l'");
	assert_refused(ZIP(ENTRY("d", "", .mode = S_IFCHR | 0666)), &roomy, ERROR_UNSUPPORTED,
		       "link or a device: 'd'");
	assert_refused(ZIP(ENTRY("e", "twelve bytes and more", .flags = ENCRYPTED)), &roomy,
		       ERROR_UNSUPPORTED, "encrypted file: 'e'");
	assert_refused(ZIP(ENTRY("b", "BZh", .method = METHOD_BZIP2)), &roomy, ERROR_UNSUPPORTED,
		       "neither stored nor deflated: 'b'");
}

TEST(damage_is_told_from_other_data)
{
	struct buffer zip = ZIP(ENTRY("a", "content"));
	*(char *)memmem(zip.data, zip.size, "content", 7) = 'C';
	assert_refused(zip, &roomy, ERROR_INVALID, "damaged");
	for (size_t cut = 1; cut < 100; cut++) {
		zip = ZIP(ENTRY("a", "content"));
		buffer_truncate(&zip, zip.size - cut);
		assert_refused(zip, &roomy, ERROR_INVALID, "damaged");
	}
	assert_refused((struct buffer){ 0 }, &roomy, ERROR_INVALID, "not a zip");
	zip = (struct buffer){ 0 };
	buffer_append_text(&zip, "Some text, which is longer than the end of a zip.");
	assert_refused(zip, &roomy, ERROR_INVALID, "not a zip");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_way_to_write_an_entry_is_read),
		cmocka_unit_test(names_come_as_utf8_with_slashes),
		cmocka_unit_test(only_an_empty_folder_leaves_a_file),
		cmocka_unit_test(the_limits_are_exact),
		cmocka_unit_test(a_claimed_size_is_not_believed),
		cmocka_unit_test(what_a_box_cannot_have_is_refused_by_name),
		cmocka_unit_test(damage_is_told_from_other_data),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
