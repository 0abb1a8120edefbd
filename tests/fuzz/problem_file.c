/* A problem file. The input is its description and its summary, each on a line, then a line with
 * the place of one byte to damage, and then its files between form feeds. Chance would never find a
 * digest, so the writer puts those together. The input is also read as a file by itself. */
#include <sys/mman.h>

#include "engine/problems/stored/rebuilds.h"
#include "engine/problems/stored/view.h"
#include "engine/problems/writer.h"
#include "tests/fuzz/worker.h"

static void check_range(const struct problem_file *file, struct file_range range)
{
	require(!range.is_set ||
		(range.offset >= 0 && range.size >= 0 && range.size <= file->size - range.offset));
}

static void use_description(const struct problem_file *file, json_object *json)
{
	struct server *server = worker_get();
	struct description_source source = { file->fd, file->size,
					     server->engine.catalog.current->data,
					     server->settings };
	auto_description struct description description = { 0 };
	struct error err;
	rebuilds_drop_stale(json, source.catalog);
	if (description_read(&description, json, &source, &err) < 0) {
		require(*err.text);
		return;
	}
	for (size_t i = 0; i < description.judging.count; i++) {
		check_range(file, description.judging.tests[i].input_range);
		check_range(file, description.judging.tests[i].expected_range);
	}
	fuzz_accepted++;
}

static void show(const struct problem_file *file)
{
	const struct problem_viewer viewer = { .dir = -1 };
	const struct problem_id id = { { "key", "0" }, "name" };
	auto_json json_object *view = NULL;
	struct error err;
	if (problem_view_file(&viewer, &id, file, &view, &err) < 0)
		require(strstr(err.text, "'name'"));
	else
		require(json_serialise(view).data);
}

/* Returns whether all of it is as it was written. */
static bool read_whole(int fd)
{
	auto_problem_file struct problem_file file = PROBLEM_FILE_EMPTY;
	auto_json json_object *description = NULL, *summary = NULL;
	struct error err;
	if (problem_file_open(&file, dup(fd), &err) < 0 || problem_file_check(&file, &err) < 0 ||
	    problem_file_read(&file, SECTION_DESCRIPTION, &description, &err) < 0 ||
	    problem_file_read(&file, SECTION_SUMMARY, &summary, &err) < 0) {
		require(strstr(err.text, "damaged") || strstr(err.text, "format"));
		return false;
	}
	use_description(&file, description);
	show(&file);
	return true;
}

static void write_files(struct problem_writer *writer, struct bytes input)
{
	while (input.size) {
		struct bytes content = take_until(&input, '\f');
		auto_free char *back = malloc(content.size + 1);
		struct problem_range range;
		struct error err;
		require(writer_add_bytes(writer, content, &range, &err) == 0);
		require(back && read_all_at(writer->fd, back, content.size, range.offset) == 0);
		require(bytes_equal(content, (struct bytes){ back, (size_t)range.size }));
	}
}

static void damage(int fd, unsigned long place)
{
	off_t size = lseek(fd, 0, SEEK_END), at = (off_t)(place / 2 % (unsigned long)size);
	char byte;
	require(pread(fd, &byte, 1, at) == 1);
	byte ^= 1;
	require(place % 2 ? ftruncate(fd, at) == 0 : pwrite(fd, &byte, 1, at) == 1);
}

void fuzz_problem_file(struct bytes input)
{
	worker_get();
	auto_close int plain = fuzz_file(input), fd = memfd_create("problem", MFD_CLOEXEC);
	read_whole(plain);

	auto_arena struct arena arena = { 0 };
	auto_json json_object *description = fuzz_json(take_until(&input, '\n'));
	auto_json json_object *summary = fuzz_json(take_until(&input, '\n'));
	unsigned long place = strtoul(take_line(&input, &arena), NULL, 10);
	if (!json_object_is_type(description, json_type_object) ||
	    !json_object_is_type(summary, json_type_object))
		return;
	auto_writer struct problem_writer writer = { .fd = fd };
	struct error err;
	write_files(&writer, input);
	require(writer_finish(&writer, description, summary, &err) == 0);
	read_whole(fd);
	damage(fd, place);
	require(!read_whole(fd));
}
