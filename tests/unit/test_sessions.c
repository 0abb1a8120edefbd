#include "tests/unit/check.h"

#include <signal.h>
#include <sodium.h>
#include <sys/wait.h>

#include "engine/session/interactive.h"
#include "lib/files.h"

static struct error err;
static char folder[32];
static int dir;
static struct settings settings;

static int make_folder([[maybe_unused]] void **state)
{
	snprintf(folder, sizeof folder, "/tmp/sessions-XXXXXX");
	settings_defaults(&settings);
	dir = mkdtemp(folder) ? open(folder, O_RDONLY | O_DIRECTORY) : -1;
	return dir < 0;
}

static int remove_folder([[maybe_unused]] void **state)
{
	auto_dir DIR *listing = open_listing(dir, ".");
	for (struct dirent *entry; listing && (entry = readdir(listing));)
		unlinkat(dir, entry->d_name, 0);
	close(dir);
	return rmdir(folder);
}

static struct session_id id(unsigned char number)
{
	return (struct session_id){ { number } };
}

/* Polls until the session exists, and all its output is as expected. */
static struct session_state await_text(struct sessions *sessions, struct session_id which,
				       const char *expected)
{
	for (int tries = 0; tries < 60000; tries++, usleep(1000)) {
		auto_arena struct arena arena = { 0 };
		auto_buffer struct buffer text = { 0 };
		struct session_state state;
		struct session_events events;
		if (sessions_poll(sessions, &which, 0, &arena, &state, &events, &err) < 0)
			continue;
		for (size_t i = 0; i < events.count; i++)
			buffer_append(&text, events.items[i].text.data, events.items[i].text.size);
		if (strcmp(buffer_text(&text), expected) == 0)
			return state;
	}
	abort();
}

/* A worker whose one session echoes its input. */
static _Noreturn void run_owner(void)
{
	struct sessions *sessions = sessions_open(dir, &interactive_sessions, 4, &err);
	struct session session;
	struct session_id which = id(1);
	if (!sessions || session_open(sessions, &which, "key", &settings, &session, &err) < 0)
		_exit(1);
	session_write(&session, EVENT_STDOUT, BYTES(">"));
	char chunk[16];
	for (ssize_t count; (count = read(session.input, chunk, sizeof chunk)) > 0;)
		session_write(&session, EVENT_STDOUT, (struct bytes){ chunk, (size_t)count });
	_exit(0);
}

TEST(another_process_answers_and_outlives_the_owner)
{
	pid_t owner = fork();
	if (owner == 0)
		run_owner();
	struct sessions *sessions = sessions_open(dir, &interactive_sessions, 4, &err);
	struct session_id which = id(1);
	await_text(sessions, which, ">");
	for (int64_t i = 0; i < 4; i++) {
		struct session_input input = { .sequence = 1 + i / 2, .text = { &"abcd"[i], 1 } };
		assert_int_equal(sessions_send(sessions, &which, &input, &err), 0);
	}
	assert_int_equal(await_text(sessions, which, ">ac").phase, PHASE_STARTING);
	kill(owner, SIGKILL);
	waitpid(owner, NULL, 0);
	assert_int_equal(await_text(sessions, which, ">ac").phase, PHASE_ERROR);

	/* The dead session no longer counts against its key. */
	struct session session;
	settings.max_key_sessions = 1;
	which = id(2);
	assert_int_equal(session_open(sessions, &which, "key", &settings, &session, &err), 0);
	session_close(&session);
	sessions_close(sessions);
}

TEST(an_end_that_was_not_seen_keeps_its_place)
{
	struct sessions *sessions = sessions_open(dir, &interactive_sessions, 1, &err);
	struct session session;
	struct session_id first = id(1), second = id(2);
	assert_int_equal(session_open(sessions, &first, "key", &settings, &session, &err), 0);
	session_write(&session, EVENT_STDERR, BYTES("last words"));
	session_set_state(&session, &(struct session_state){ .phase = PHASE_EXITED, .code = 3 });
	session_write(&session, EVENT_STDERR, BYTES("too late"));
	session_close(&session);
	assert_int_equal(session_open(sessions, &second, "key", &settings, &session, &err), -1);
	assert_int_equal(err.kind, ERROR_BUSY);

	assert_int_equal(await_text(sessions, first, "last words").code, 3);
	assert_int_equal(session_open(sessions, &second, "key", &settings, &session, &err), 0);
	await_text(sessions, second, "");
	assert_int_equal(sessions_stop(sessions, &first, &err), -1);
	session_close(&session);
	sessions_close(sessions);
}

/* Appends each byte that follows `after` with its stream, and returns the last number. */
static int64_t read_log(struct session_log *log, int file, int64_t after, struct buffer *out)
{
	auto_arena struct arena arena = { 0 };
	struct session_events events;
	assert_int_equal(session_log_read(log, file, after, &arena, &events, &err), 0);
	for (size_t i = 0; i < events.count; i++) {
		assert_int_equal(events.items[i].number, ++after);
		for (size_t at = 0; at < events.items[i].text.size; at++)
			buffer_printf(out, "%d%c", events.items[i].stream,
				      events.items[i].text.data[at]);
	}
	return after;
}

TEST(a_reader_gets_each_byte_once_however_it_polls)
{
	auto_close int file = openat(dir, "log", O_RDWR | O_CREAT, 0600);
	auto_buffer struct buffer written = { 0 }, seen = { 0 }, ignored = { 0 };
	struct session_log log = { 0 };
	uint64_t seed = 1;
	int64_t after = 0;
	for (int step = 0; step < 2000; step++) {
		struct bytes text = { &"abcdefgh"[chance(&seed, 4)], chance(&seed, 4) };
		int stream = (int)chance(&seed, EVENT_STREAM_COUNT);
		assert_int_equal(session_log_append(&log, file, stream, text), 0);
		for (size_t at = 0; at < text.size; at++)
			buffer_printf(&written, "%d%c", stream, text.data[at]);
		if (chance(&seed, 50) == 0)
			read_log(&log, file, (int64_t)chance(&seed, (size_t)after + 9), &ignored);
		if (chance(&seed, 5) == 0)
			after = read_log(&log, file, after, &seen);
	}
	read_log(&log, file, after, &seen);
	assert_string_equal(buffer_text(&seen), buffer_text(&written));
}

TEST(streams_that_take_turns_make_few_events)
{
	auto_close int file = openat(dir, "log", O_RDWR | O_CREAT, 0600);
	auto_buffer struct buffer seen = { 0 };
	struct session_log log = { 0 };
	for (int i = 0; i < 2 * SESSION_LOG_MANY_EVENTS; i++)
		assert_int_equal(session_log_append(&log, file, i % 2, BYTES("x")), 0);
	assert_int_equal(read_log(&log, file, 0, &seen), SESSION_LOG_MANY_EVENTS);
	assert_int_equal(seen.size, 4 * SESSION_LOG_MANY_EVENTS);
}

#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, make_folder, remove_folder)

int main(void)
{
	const struct CMUnitTest tests[] = {
		IN_FOLDER(another_process_answers_and_outlives_the_owner),
		IN_FOLDER(an_end_that_was_not_seen_keeps_its_place),
		IN_FOLDER(a_reader_gets_each_byte_once_however_it_polls),
		IN_FOLDER(streams_that_take_turns_make_few_events),
	};
	return sodium_init() < 0 || cmocka_run_group_tests(tests, NULL, NULL);
}
