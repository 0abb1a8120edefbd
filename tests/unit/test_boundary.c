/* What crosses between worker, launcher and box, when the other side is hostile. */
#include "tests/unit/check.h"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "engine/stage/file_set.h"
#include "lib/files.h"
#include "sandbox/kernel/filter.h"
#include "sandbox/launcher/request.h"

static int sealed_archive(enum archive_kind kind, const char *name)
{
	struct error err;
	int archive = archive_create(&err);
	assert_int_equal(archive_add(archive, kind, name, BYTES("x"), &err), 0);
	assert_int_equal(archive_seal(archive, &err), 0);
	return archive;
}

TEST(a_file_set_keeps_its_files_and_counts_their_room)
{
	struct job_file items[] = { { "b/c/d", BYTES("1"), .executable = true },
				    { "/tmp/t", BYTES(""), .executable = false },
				    { "b/a", BYTES("2\0"), .executable = false } };
	auto_file_set struct file_set set = FILE_SET_EMPTY;
	auto_arena struct arena arena = { 0 };
	struct job_files files;
	struct error err;
	assert_int_equal(file_set_pack((struct job_files){ items, 3 }, &set, &err), 0);
	assert_int_equal(set.bytes, 2 * sysconf(_SC_PAGESIZE));
	assert_int_equal(set.inodes, 7);
	assert_int_equal(file_set_unpack(&set, &arena, &files, &err), 0);
	assert_int_equal(files.count, 3);
	assert_string_equal(files.items[0].name, "/tmp/t");
	assert_int_equal(files.items[1].content.size, 2);
	assert_true(files.items[2].executable);
}

TEST(an_archive_from_a_box_holds_only_plain_files)
{
	static const char *const names[] = { "box/../passwd", "/box/a", "box//a", "box/./a",
					     "box/",	      "passwd", "" };
	struct error err;
	for (size_t i = 0; i <= COUNT_OF(names); i++) {
		auto_file_set struct file_set set = FILE_SET_EMPTY;
		int archive = i < COUNT_OF(names) ? sealed_archive(ARCHIVE_FILE, names[i])
						  : sealed_archive(ARCHIVE_VARIABLE, "");
		assert_int_equal(file_set_adopt(archive, &set, &err), -1);
	}
	auto_file_set struct file_set unsealed = FILE_SET_EMPTY;
	assert_int_equal(file_set_adopt(archive_create(&err), &unsealed, &err), -1);
}

TEST(a_mangled_archive_is_read_or_refused_within_bounds)
{
	auto_close int good = sealed_archive(ARCHIVE_FILE, "box/name");
	char bytes[25];
	uint64_t seed = 4;
	int refused = 0;
	for (int round = 0; round < 2000; round++) {
		struct error err;
		assert_int_equal(read_all_at(good, bytes, sizeof bytes, 0), 0);
		bytes[chance(&seed, sizeof bytes)] = (char)chance(&seed, 256);
		int archive = archive_create(&err);
		assert_int_equal(write_all(archive, bytes, sizeof bytes - chance(&seed, 2)), 0);
		assert_int_equal(archive_seal(archive, &err), 0);
		auto_file_set struct file_set set = FILE_SET_EMPTY;
		auto_arena struct arena arena = { 0 };
		struct job_files files;
		if (file_set_adopt(archive, &set, &err) < 0 ||
		    file_set_unpack(&set, &arena, &files, &err) < 0)
			refused++;
		else
			assert_true(files.count == 1 && files.items[0].content.size < sizeof bytes);
	}
	assert_in_range(refused, 1000, 1999);
}

TEST(the_launcher_checks_a_request_again)
{
	int ends[2];
	struct error err;
	auto_close int channel = socket(AF_UNIX, SOCK_SEQPACKET, 0),
		       file = open("/dev/null", O_RDONLY);
	auto_close int sealed = sealed_archive(ARCHIVE_ARGUMENT, ""),
		       unsealed = archive_create(&err);
	assert_int_equal(pipe(ends), 0);
	const struct message_fds good = { { channel, file, ends[0], ends[1], ends[1], sealed }, 6 };
	const struct request fine = { .type = REQUEST_RUN, .limits = { 1, 1, 1, 1, 1, 1, 0, 0 } };
	assert_int_equal(request_check(&fine, &good, &err), 0);

	struct message_fds with_file = good;
	with_file.fd[RUN_FD_STDIN] = sealed;
	assert_int_equal(request_check(&fine, &with_file, &err), 0);

	struct request requests[] = { fine, fine, fine, fine, fine, fine };
	requests[0].type = REQUEST_TYPE_COUNT;
	requests[1].limits.memory_bytes = 0;
	requests[2].limits.input_bytes = -1;
	requests[3].limits.wall_us = INT64_MAX;
	requests[4].limits.file_bytes = -1;
	requests[5].limits.file_bytes = RUN_MAX_FILE_BYTES + 1;
	for (size_t i = 0; i < COUNT_OF(requests); i++)
		assert_int_equal(request_check(&requests[i], &good, &err), -1);

	struct message_fds lists[] = { good, good, good, good, good, good, good };
	lists[0].count = RUN_FD_ARCHIVES;
	lists[1].fd[RUN_FD_CHANNEL] = file;
	lists[2].fd[RUN_FD_STDOUT] = file;
	lists[3].fd[RUN_FD_ARCHIVES] = unsealed;
	lists[4].fd[RUN_FD_STDIN] = file;
	lists[5].fd[RUN_FD_STDIN] = unsealed;
	lists[6].fd[RUN_FD_STDOUT] = sealed;
	for (size_t i = 0; i < COUNT_OF(lists); i++)
		assert_int_equal(request_check(&fine, &lists[i], &err), -1);
	close(ends[0]);
	close(ends[1]);
}

TEST(further_pipes_are_pipes_and_follow_an_archive)
{
	int ends[2];
	struct error err;
	auto_close int channel = socket(AF_UNIX, SOCK_SEQPACKET, 0),
		       file = open("/dev/null", O_RDONLY);
	auto_close int sealed = sealed_archive(ARCHIVE_ARGUMENT, "");
	assert_int_equal(pipe(ends), 0);
	struct message_fds fds = { { channel, file, ends[0], ends[1], ends[1], sealed, ends[0] },
				   7 };
	struct request request = { .type = REQUEST_RUN, .limits = { 1, 1, 1, 1, 1, 1 } };
	for (request.limits.pipes = -1; request.limits.pipes < 4; request.limits.pipes++)
		assert_int_equal(request_check(&request, &fds, &err),
				 request.limits.pipes == 1 ? 0 : -1);
	request.limits.pipes = request.warm_profile = 1;
	assert_int_equal(request_check(&request, &fds, &err), -1);
	request.warm_profile = 0;
	fds.fd[fds.count - 1] = file;
	assert_int_equal(request_check(&request, &fds, &err), -1);
	close(ends[0]);
	close(ends[1]);
}

TEST(a_message_of_another_size_is_dropped_with_its_descriptors)
{
	auto_close int one = -1, other = -1;
	int ends[2];
	char text[4];
	struct message_fds fds;
	assert_int_equal(message_pair(&one, &other) | pipe(ends), 0);
	assert_int_equal(message_send(one, "12345", 5, &(struct message_fds){ { ends[1] }, 1 }, 0),
			 0);
	close(ends[1]);
	assert_int_equal(message_receive(other, text, sizeof text, &fds, 0), -1);
	assert_int_equal(errno, EBADMSG);
	assert_int_equal(read(ends[0], text, 1), 0);
	close(ends[0]);
}

TEST(a_worker_can_neither_fork_nor_execute_nor_reach_a_network)
{
	skip_if_emulated();
	struct filter filter;
	struct error err;
	assert_int_equal(filter_compile(FILTER_WORKER, &filter, &err), 0);
	pid_t child = fork();
	if (child == 0)
		_exit(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0 ||
		      filter_load(&filter, &err) < 0 || fork() >= 0 ||
		      execl("/bin/false", "false", NULL) >= 0 ||
		      socket(AF_INET, SOCK_STREAM, 0) >= 0 || socket(AF_UNIX, SOCK_STREAM, 0) < 0);
	int status;
	assert_int_equal(waitpid(child, &status, 0), child);
	assert_int_equal(status, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_file_set_keeps_its_files_and_counts_their_room),
		cmocka_unit_test(an_archive_from_a_box_holds_only_plain_files),
		cmocka_unit_test(a_mangled_archive_is_read_or_refused_within_bounds),
		cmocka_unit_test(the_launcher_checks_a_request_again),
		cmocka_unit_test(further_pipes_are_pipes_and_follow_an_archive),
		cmocka_unit_test(a_message_of_another_size_is_dropped_with_its_descriptors),
		cmocka_unit_test(a_worker_can_neither_fork_nor_execute_nor_reach_a_network),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
