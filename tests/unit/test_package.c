/* The tree of a package's files, its texts, and YAML and XML. Archives are in the e2e tests. */
#include "tests/unit/check.h"

#include <sys/mman.h>

#include "engine/problems/import/importer.h"
#include "lib/files.h"
#include "lib/units.h"

#define FILE_OF(name, text) { .path = (name), .content = BYTES(text) }
#define LINK(name, target) { .path = (name), .link = (target) }
#define ENTRIES(...)               \
	(struct package_entry[])   \
	{                          \
		__VA_ARGS__, { 0 } \
	}

static const struct package_limits roomy = { .file_bytes = MIB,
					     .total_bytes = 2 * MIB,
					     .count = 100 };

static int try_to_make(const struct package_entry *entries, struct package **out, struct error *err)
{
	size_t count = 0;
	while (entries[count].path)
		count++;
	return package_from_memory(entries, count, &roomy, out, err);
}

static struct package *make(const struct package_entry *entries)
{
	struct package *package;
	struct error err;
	assert_string_equal(try_to_make(entries, &package, &err) < 0 ? err.text : "", "");
	return package;
}

static void assert_refused(const struct package_entry *entries, const char *cause)
{
	struct package *package;
	struct error err;
	assert_int_equal(try_to_make(entries, &package, &err), -1);
	assert_mentions(err.text, cause);
}

static void assert_paths(const struct package *package, const char *expected)
{
	struct package_files files = package_under(package, "");
	auto_buffer struct buffer paths = { 0 };
	for (size_t i = 0; i < files.count; i++)
		buffer_printf(&paths, "%s%s", i ? " " : "", files.items[i]->path);
	assert_string_equal(buffer_text(&paths), expected);
}

TEST(litter_is_left_out)
{
	auto_package struct package *package = make(ENTRIES(
		FILE_OF("./a//b", ""), FILE_OF(".timelimit", ""), FILE_OF(".git/config", ""),
		FILE_OF("__MACOSX/a/._b", ""), FILE_OF("a/._b", ""), FILE_OF("a/.DS_Store", ""),
		LINK("a/.#b", "me@host")));
	assert_paths(package, ".timelimit a/b");
}

TEST(links_lead_to_files_and_folders)
{
	auto_package struct package *package =
		make(ENTRIES(FILE_OF("g1/deep/1.in", "one"), LINK("g2", "g1/deep/"),
			     LINK("x/2.in", "../g2/../deep/1.in"), LINK("x/3.in", "2.in")));
	assert_paths(package, "g1/deep/1.in g2/1.in x/2.in x/3.in");
	assert_int_equal(package_find(package, "x/3.in")->size, 3);
	assert_int_equal(package_find(package, "x/3.in")->content,
			 package_find(package, "./x/../g2/%d.in", 1)->content);
	assert_null(package_find(package, "../x/3.in"));
}

TEST(nothing_leaves_the_package)
{
	assert_refused(ENTRIES(FILE_OF("a/../../b", "")), "'a/../../b' leaves");
	assert_refused(ENTRIES(FILE_OF("/b", "")), "'/b' leaves");
	assert_refused(ENTRIES(FILE_OF("b", ""), LINK("a", "/b")), "a -> /b leaves");
	assert_refused(ENTRIES(FILE_OF("b", ""), LINK("a", "../b")), "a -> ../b leaves");
	assert_refused(ENTRIES(FILE_OF("c/f", ""), LINK("a/b/up", "../../c"),
			       LINK("out", "a/b/up/../../c")),
		       "out -> a/b/up/../../c leaves");
}

TEST(a_tree_that_is_unclear_is_refused)
{
	assert_refused(ENTRIES(LINK("a", "b")), "a -> b leads to nothing");
	assert_refused(ENTRIES(LINK("a", "b"), LINK("b", "a")), "circle");
	assert_refused(ENTRIES(LINK("a/b", "../c"), LINK("c/d", "../a")), "holds it");
	assert_refused(ENTRIES(LINK("a", ".")), "holds it");
	assert_refused(ENTRIES(FILE_OF("a", "1"), FILE_OF("./a", "2")), "a twice");
	assert_refused(ENTRIES(FILE_OF("a", ""), FILE_OF("a/b", "")), "no folder");
	assert_refused(ENTRIES(FILE_OF("a\033[2J", "")), "control character, after 'a'");
}

TEST(links_cannot_multiply_past_the_count)
{
	auto_arena struct arena arena = { 0 };
	struct package_entry entries[62] = { FILE_OF("30/f", "") };
	for (int i = 0; i < 60; i++)
		entries[i + 1] =
			(struct package_entry)LINK(arena_printf(&arena, "%d/%d", i / 2, i),
						   arena_printf(&arena, "../%d", i / 2 + 1));
	assert_refused(entries, "max_package_files");
}

TEST(a_folder_is_listed_in_either_order)
{
	auto_package struct package *package = make(
		ENTRIES(FILE_OF("w/d/10.in", ""), FILE_OF("w/d/2.in", ""), FILE_OF("w/d/2/a", ""),
			FILE_OF("w/d/2/b", ""), FILE_OF("w/d/.x", ""), FILE_OF("w/d.txt", "")));
	const char *expected[] = { "d/10.in d/2/ d/2.in ", "d/2/ d/2.in d/10.in " };
	package_enter(package, "w/");
	for (enum package_order order = 0; order < COUNT_OF(expected); order++) {
		struct package_children list;
		struct error err;
		auto_buffer struct buffer paths = { 0 };
		assert_int_equal(package_list(package, "d", order, &list, &err), 0);
		for (size_t i = 0; i < list.count; i++)
			buffer_printf(&paths, "%s%s ", list.items[i].path,
				      list.items[i].file ? "" : "/");
		assert_string_equal(paths.data, expected[order]);
	}
}

static void assert_copied(struct bytes content, struct bytes expected)
{
	auto_package struct package *package = make(ENTRIES({ .path = "f", .content = content }));
	auto_close int copy = memfd_create("copy", 0);
	auto_buffer struct buffer got = { 0 };
	struct error err;
	assert_int_equal(
		package_copy_file(package, package_find(package, "f"), PACKAGE_TEXT, copy, &err),
		expected.size);
	assert_int_equal(lseek(copy, 0, SEEK_SET), 0);
	assert_int_equal(fd_read(copy, MIB, &got, &err), 0);
	assert_int_equal(got.size, expected.size);
	assert_memory_equal(buffer_text(&got), expected.data, got.size);
}

TEST(text_gets_plain_line_ends)
{
	assert_copied(BYTES("\xef\xbb\xbfx\r\ny\rz\r"), BYTES("x\ny\rz\r"));
	assert_copied(BYTES("x\ry\r"), BYTES("x\ny\n"));
	assert_copied(BYTES("x\r\n\0"), BYTES("x\r\n\0"));
	/* With lines of three bytes, some CRLF lies across two chunks. */
	auto_buffer struct buffer given = { 0 }, expected = { 0 };
	for (int i = 0; i < 50000; i++) {
		buffer_append_text(&given, "x\r\n");
		buffer_append_text(&expected, "x\n");
	}
	assert_copied(buffer_bytes(&given), buffer_bytes(&expected));
}

static void assert_yaml(const char *text, const char *expected)
{
	auto_json json_object *value = NULL;
	struct error err;
	if (yaml_to_json(text_bytes(text), &value, &err) < 0)
		assert_mentions(err.text, expected);
	else
		assert_string_equal(json_serialise(value).data, expected);
}

TEST(yaml_becomes_json)
{
	assert_yaml("", "null");
	assert_yaml("a: [1, '1', 1.2.3, ~, !!str 2, .]\n2: {}\n---\n",
		    "{\"a\":[1,\"1\",\"1.2.3\",null,\"2\",\".\"],\"2\":{}}");
	assert_yaml("a: &x {b: 1, c: 2}\nd: {<<: *x, b: 3}",
		    "{\"a\":{\"b\":1,\"c\":2},\"d\":{\"b\":3,\"c\":2}}");
	assert_yaml("a: 1\nb: 1\na: 2", "line 3: the key 'a' is given twice");
	assert_yaml("a: 1\nb: [\n\t}", "line 3: ");
	assert_yaml("a: 1\nb: \xff", "line 2: invalid leading UTF-8");
	assert_yaml("a: &x [*x]", "no anchor");
	assert_yaml("a: 1\n---\nb: 2", "second document");
}

TEST(yaml_is_bounded)
{
	auto_buffer struct buffer wide = { 0 }, deep = { 0 };
	buffer_append_text(&wide, "- &a0 x\n");
	buffer_append_text(&deep, "- &a0 x\n");
	for (int i = 0; i < 40; i++) {
		buffer_printf(&wide, "- &a%d [*a%d, *a%d]\n", i + 1, i, i);
		buffer_printf(&deep, "- &a%d [*a%d]\n", i + 1, i);
	}
	assert_yaml(wide.data, "more than 200000 values");
	assert_yaml(deep.data, "32 levels");
	assert_yaml("[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[", "32 levels");
}

TEST(yaml_fields_keep_their_spelling)
{
	auto_package struct package *package = make(ENTRIES(
		FILE_OF("a.yaml",
			"\xef\xbb\xbfn: 010\r\nb: off\r\ne: 1e-6\r\nt: 1.1s\r\nm: 1.5G\r\n"),
		FILE_OF("b.yaml", "\xff\xfen\0")));
	auto_json json_object *yaml = NULL, *other = NULL;
	struct error err;
	const char *text;
	int64_t integer;
	double number;
	bool truth = true;
	assert_int_equal(package_read_yaml(package, package_find(package, "a.yaml"), &yaml, &err),
			 0);
	assert_true(yaml_get_text(yaml, "n", &text, &err) == 1 && !strcmp(text, "010"));
	assert_true(yaml_get_text(yaml, "b", &text, &err) == 1 && !strcmp(text, "off"));
	assert_true(json_get_bool(yaml, "b", &truth, &err) == 1 && !truth);
	assert_true(yaml_get_number(yaml, "e", 0, 1, &number, &err) == 1 && number == 1e-6);
	assert_int_equal(yaml_get_integer(yaml, "e", 0, 1, &integer, &err), -1);
	assert_true(draft_get_ms(yaml, "t", 1, &integer, &err) == 1 && integer == 1100);
	assert_true(draft_get_kb(yaml, "m", 1, &integer, &err) == 1 && integer == 1536 * KIB);
	assert_int_equal(draft_get_ms(yaml, "m", 1, &integer, &err), -1);
	assert_int_equal(package_read_yaml(package, package_find(package, "b.yaml"), &other, &err),
			 -1);
	assert_mentions(err.text, "b.yaml is UTF-16");
}

static void assert_xml_refused(const char *text, const char *cause)
{
	json_object *root;
	struct error err;
	assert_int_equal(xml_to_json(text_bytes(text), &root, &err), -1);
	assert_mentions(err.text, cause);
}

TEST(xml_becomes_json)
{
	auto_json json_object *root = NULL;
	struct error err;
	assert_int_equal(
		xml_to_json(BYTES("<p><ab/><a>\n<b n='1'> x &lt; y </b><b/></a></p>"), &root, &err),
		0);
	json_object *element = xml_child(root, "a/b");
	assert_string_equal(xml_text(element), "x < y");
	assert_string_equal(xml_attribute(element, "n", ""), "1");
	assert_int_equal(xml_line(element), 2);
	assert_string_equal(xml_attribute(xml_child(root, "x/y"), "n", "none"), "none");
	assert_xml_refused("<a>\n<b></a>", "line 2: mismatched tag");
	assert_xml_refused("<!DOCTYPE a [<!ENTITY e SYSTEM 'e.txt'>]><a>&e;</a>", "entities");
	auto_buffer struct buffer deep = { 0 };
	for (int i = 0; i < 40; i++)
		buffer_append_text(&deep, "<a>");
	assert_xml_refused(deep.data, "too many levels");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(litter_is_left_out),
		cmocka_unit_test(links_lead_to_files_and_folders),
		cmocka_unit_test(nothing_leaves_the_package),
		cmocka_unit_test(a_tree_that_is_unclear_is_refused),
		cmocka_unit_test(links_cannot_multiply_past_the_count),
		cmocka_unit_test(a_folder_is_listed_in_either_order),
		cmocka_unit_test(text_gets_plain_line_ends),
		cmocka_unit_test(yaml_becomes_json),
		cmocka_unit_test(yaml_is_bounded),
		cmocka_unit_test(yaml_fields_keep_their_spelling),
		cmocka_unit_test(xml_becomes_json),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
