/* A folder of tests, and the same files as a program's sources. The input is a byte of rules, and
 * then files: a line with a name, and the content up to a form feed. */
#include <sys/mman.h>

#include "cli/local/sources.h"
#include "engine/problems/import/import.h"
#include "lib/files.h"
#include "tests/fuzz/cli.h"

#define MAX_FILES 16

/* Returns the path, or NULL if no file of the folder can have that name. */
static const char *add_file(struct cli *cli, const char *root, const char *name,
			    struct bytes content)
{
	const char *path = arena_printf(&cli->arena, "%s/%s", root, name);
	const char *folder =
		arena_printf(&cli->arena, "%.*s", (int)(strrchr(path, '/') - path), path);
	struct error err;
	if (strstr(name, "..") || strlen(name) > 300 || make_directories(folder, 0700, &err) < 0)
		return NULL;
	auto_close int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	return file >= 0 && write_all(file, content.data, content.size) == 0 ? path : NULL;
}

static void check_tests(struct cli *cli, const char *root, unsigned flags)
{
	struct package_limits limits = package_limits_from(&cli->settings);
	struct import_options options = { .format = "plain", .has_checker = !(flags & 1) };
	auto_close int folder = open(root, O_RDONLY | O_CLOEXEC);
	auto_close int spool = memfd_create("spool", MFD_CLOEXEC);
	auto_package struct package *package = NULL;
	auto_json json_object *draft = NULL;
	struct error err;
	limits.links_may_leave = flags & 2;
	if (package_open(folder, spool, &limits, &package, &err) < 0 ||
	    package_import(package, &options, &draft, &err) < 0) {
		require_refusal(&err);
		return;
	}
	fuzz_accepted++;
	json_object *tests = json_at(draft, "tests");
	require(json_count(tests));
	for (size_t i = 0; i < json_count(tests); i++) {
		json_object *test = json_object_array_get_idx(tests, i);
		struct package_file *input =
			package_find(package, "%s", json_text_at(test, "name", ""));
		auto_buffer struct buffer content = { 0 };
		require(json_at(test, "answer") || options.has_checker);
		require(input && package_read_start(package, input, SIZE_MAX, &content, &err) == 0);
	}
}

static void check_sources(struct cli *cli, struct strings paths)
{
	struct job_files files;
	struct error err;
	if (sources_read(cli, paths, &files, &err) < 0) {
		require_refusal(&err);
		return;
	}
	for (size_t i = 0; i < files.count; i++)
		require(*files.items[i].name && *files.items[i].name != '/');
}

void fuzz_folders(struct bytes input)
{
	auto_cli struct cli cli = fuzz_cli_open();
	unsigned flags = take_byte(&input);
	const char *root = fuzz_path(&cli, "tests"), *paths[MAX_FILES];
	require(mkdir(root, 0700) == 0);
	size_t count = 0;
	while (input.size && count < MAX_FILES) {
		const char *name = take_line(&input, &cli.arena);
		paths[count] = add_file(&cli, root, name, take_until(&input, '\f'));
		count += paths[count] != NULL;
	}
	check_tests(&cli, root, flags);
	if (count)
		check_sources(&cli, (struct strings){ paths, count });
	fuzz_remove_tree(root);
}
