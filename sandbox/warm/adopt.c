#include "sandbox/warm/adopt.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#include "lib/files.h"
#include "lib/message.h"
#include "lib/scope.h"
#include "lib/units.h"
#include "sandbox/kernel/shared_file.h"

#define TEMPLATE_SOCKET 3

int warm_become_template(int socket, int profile, struct error *err)
{
	/* An interpreter sets its streams up by their kind, so they are pipes, as a job's will be.
	 */
	int ends[2];
	int kept = fcntl(socket, F_DUPFD, TEMPLATE_SOCKET + 1);
	if (kept < 0 || pipe(ends) < 0 || dup2(ends[0], 0) < 0 || dup2(ends[1], 1) < 0 ||
	    dup2(ends[1], 2) < 0 || dup2(kept, TEMPLATE_SOCKET) < 0)
		return fail_errno(err, "prepare the template's descriptors");
	close_range(TEMPLATE_SOCKET + 1, ~0U, 0);
	sigset_t none;
	sigemptyset(&none);
	for (int number = 1; number < NSIG; number++)
		signal(number, SIG_DFL);
	sigprocmask(SIG_SETMASK, &none, NULL);
	char argument[16];
	snprintf(argument, sizeof argument, "%d", profile);
	execle(TEMPLATE_PROGRAM, TEMPLATE_PROGRAM, argument, NULL, (char *[]){ NULL });
	return fail_errno(err, "execute " TEMPLATE_PROGRAM);
}

static void append_link(int process, const char *name, struct buffer *out)
{
	char target[64];
	ssize_t size = readlinkat(process, name, target, sizeof target);
	out->failed |= size <= 0;
	buffer_append(out, target, (size_t)greatest(size, 0));
}

/* All that confines a process, as text. */
static void describe(const char *path, struct buffer *out)
{
	static const char *const links[] = { "ns/cgroup", "ns/ipc", "ns/mnt", "ns/net", "ns/pid",
					     "ns/user",	  "ns/uts", "root",   "cwd" };
	static const char *const fields[] = { "Uid:", "Gid:",	     "Groups:", "Threads:",
					      "Cap",  "NoNewPrivs:", "Seccomp" };
	auto_close int process = open(path, O_PATH | O_CLOEXEC);
	auto_buffer struct buffer status = { 0 };
	struct error ignored;
	for (size_t i = 0; i < COUNT_OF(links); i++)
		append_link(process, links[i], out);
	out->failed |= file_read(process, "cgroup", MIB, out, &ignored) < 0 ||
		       file_read(process, "status", MIB, &status, &ignored) < 0;
	for (char *rest = status.data, *line; (line = strsep(&rest, "\n"));)
		for (size_t i = 0; i < COUNT_OF(fields); i++)
			if (strncmp(line, fields[i], strlen(fields[i])) == 0)
				buffer_append_text(out, line);
}

static bool is_confined(pid_t child)
{
	char path[32];
	auto_buffer struct buffer own = { 0 }, theirs = { 0 };
	snprintf(path, sizeof path, "/proc/%d", child);
	describe("/proc/self", &own);
	describe(path, &theirs);
	return !own.failed && !theirs.failed &&
	       strcmp(buffer_text(&own), buffer_text(&theirs)) == 0;
}

pid_t warm_adopt(int link, struct error *err)
{
	pid_t child;
	if (message_receive(link, &child, sizeof child, NULL, 0) < 0) {
		/* Every copy of the link is closed, so whatever came is on its way out. */
		while (waitpid(-1, NULL, __WALL) > 0)
			continue;
		return 0;
	}
	/* It becomes ours when the process that forked it has exited. */
	siginfo_t ignored;
	while (waitid(P_PID, (id_t)child, &ignored, WEXITED | WNOHANG | WNOWAIT) < 0)
		usleep(100);
	if (!is_confined(child))
		return fail(err, "a template's child is not confined");
	/* This link leads to the template's inode. */
	char interpreter[32];
	snprintf(interpreter, sizeof interpreter, "/proc/%d/exe", child);
	return shared_file_hold(AT_FDCWD, interpreter, err) < 0 ? -1 : child;
}

int warm_hand_over(int link, const struct buffer texts[ARCHIVE_KIND_COUNT], int64_t stack_bytes)
{
	static const enum archive_kind kinds[] = { ARCHIVE_SEARCH_PATH, ARCHIVE_ARGUMENT,
						   ARCHIVE_VARIABLE };
	const struct buffer *arguments = &texts[ARCHIVE_ARGUMENT];
	int64_t numbers[] = { stack_bytes, 0 };
	for (size_t at = 0; at < arguments->size; at++)
		numbers[1] += !arguments->data[at];
	auto_buffer struct buffer message = { 0 };
	buffer_append(&message, numbers, sizeof numbers);
	for (size_t i = 0; i < COUNT_OF(kinds); i++)
		buffer_append(&message, texts[kinds[i]].data, texts[kinds[i]].size);
	if (message.failed || message.size > 64 * KIB)
		return E2BIG;
	return message_send(link, message.data, message.size,
			    &(struct message_fds){ { 0, 1, 2 }, 3 }, 0) < 0
		       ? errno
		       : 0;
}
