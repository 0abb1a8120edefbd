#include "cli/callbacks/parent.h"

#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include "cli/callbacks/certificates.h"
#include "cli/callbacks/secrets.h"
#include "cli/callbacks/sender.h"
#include "lib/log.h"
#include "lib/message.h"
#include "lib/scope.h"
#include "lib/units.h"
#include "sandbox/kernel/privileges.h"

#define LOCK_FILE "callbacks.lock"
#define CHECK_MS 1000

struct parent {
	struct sender_plan plan;
	int lock, questions;
	struct stat folder; /* the store's, when it was opened */
	pid_t sender;
};

static int open_lock(const struct settings *settings, int flags)
{
	char path[PATH_MAX];
	snprintf(path, sizeof path, "%s/" LOCK_FILE, settings->run_dir);
	return open(path, O_RDWR | O_CLOEXEC | flags, 0600);
}

bool callbacks_are_running(const struct settings *settings)
{
	auto_close int file = open_lock(settings, 0);
	struct flock lock = { .l_type = F_WRLCK };
	return file >= 0 && fcntl(file, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

/* Two senders would each send every callback. */
static int claim_instance(struct parent *parent, struct error *err)
{
	const char *path = parent->plan.settings->run_dir;
	if (make_directories(path, 0755, err) < 0)
		return -1;
	parent->lock = open_lock(parent->plan.settings, O_CREAT);
	if (parent->lock < 0)
		return fail_errno(err, "open %s/" LOCK_FILE, path);
	if (fcntl(parent->lock, F_OFD_SETLK, &(struct flock){ .l_type = F_WRLCK }) < 0)
		return fail(err, "`squashbox callbacks` is already running in %s", path);
	return 0;
}

/* The sender inherits the descriptor, and reads its own signals from it. */
static int watch_signals(struct parent *parent, struct error *err)
{
	sigset_t signals;
	sigemptyset(&signals);
	sigaddset(&signals, SIGTERM);
	sigaddset(&signals, SIGINT);
	if (signal(SIGHUP, SIG_IGN) != SIG_IGN) /* as under nohup */
		sigaddset(&signals, SIGHUP);
	signal(SIGCHLD, SIG_DFL);
	signal(SIGPIPE, SIG_IGN);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	parent->plan.signals = signalfd(-1, &signals, SFD_CLOEXEC);
	return parent->plan.signals < 0 ? fail_errno(err, "watch for signals") : 0;
}

/* Returns false if a signal came first. */
static bool await_folder(struct parent *parent)
{
	struct sender_plan *plan = &parent->plan;
	for (bool is_first = true;; is_first = false) {
		plan->store_dir =
			open(plan->settings->store_dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
		if (plan->store_dir >= 0 && fstat(plan->store_dir, &parent->folder) == 0 &&
		    parent->folder.st_uid != 0)
			return true;
		close_fd(&plan->store_dir);
		if (is_first)
			log_message("warning", "callbacks",
				    "waiting for the pool to make store_dir its workers' own");
		if (poll(&(struct pollfd){ plan->signals, POLLIN, 0 }, 1, CHECK_MS) > 0)
			return false;
	}
}

/* The operator's may hold a token, in SQUASHBOX_KEY, or tell libcurl where to log TLS keys. */
static void wipe_environment(void)
{
	for (char **variable = environ; variable && *variable; variable++)
		explicit_bzero(*variable, strlen(*variable));
	clearenv();
}

static int confine(const struct parent *parent, pid_t parent_pid, struct error *err)
{
	const struct sender_plan *plan = &parent->plan;
	int keep[] = { 0, 1, 2, plan->store_dir, plan->secrets, plan->certificates, plan->signals };
	close_other_fds(keep, COUNT_OF(keep));
	wipe_environment();
	umask(077);
	struct rlimit files;
	if (getrlimit(RLIMIT_NOFILE, &files) == 0)
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ files.rlim_max, files.rlim_max });
	if (chdir("/") < 0)
		return fail_errno(err, "leave the working folder");
	if (privileges_give_up(parent->folder.st_uid, err) < 0)
		return -1;
	return getppid() == parent_pid ? 0 : fail(err, "the sender's parent has gone");
}

static int start_sender(struct parent *parent, struct error *err)
{
	if (message_pair(&parent->questions, &parent->plan.secrets) < 0)
		return fail_errno(err, "start the sender");
	pid_t parent_pid = getpid();
	parent->sender = fork();
	if (parent->sender == 0) {
		bool failed =
			confine(parent, parent_pid, err) < 0 || sender_run(&parent->plan, err) < 0;
		if (failed)
			log_message("error", "callbacks", err->text);
		_exit(failed);
	}
	close_fd(&parent->plan.secrets);
	return parent->sender < 0 ? fail_errno(err, "start the sender") : 0;
}

/* As after a backup was put back, or uid_base was changed. */
static bool folder_has_changed(const struct parent *parent)
{
	struct stat now;
	return stat(parent->plan.settings->store_dir, &now) == 0 &&
	       (now.st_ino != parent->folder.st_ino || now.st_dev != parent->folder.st_dev ||
		now.st_uid != parent->folder.st_uid);
}

static int answer_sender(const struct parent *parent, struct error *err)
{
	__attribute__((cleanup(secrets_close))) struct secrets secrets =
		SECRETS_EMPTY(parent->plan.settings);
	struct pollfd fds[] = { { parent->questions, POLLIN, 0 },
				{ parent->plan.signals, POLLIN, 0 } };
	for (int64_t stop_us = 0; !stop_us || now_us() < stop_us;) {
		if (poll(fds, COUNT_OF(fds), CHECK_MS) == 0 && folder_has_changed(parent))
			return fail(err, "store_dir was replaced, or has a new owner");
		if (fds[1].revents) {
			fds[1].fd = -1;
			kill(parent->sender, SIGTERM);
			stop_us = now_us() + (SENDER_STOP_MS + CHECK_MS) * US_PER_MS;
		}
		if (fds[0].revents && secrets_answer(&secrets, parent->questions) < 0)
			return stop_us ? 0 : fail(err, "the sender of callbacks stopped");
	}
	return 0;
}

static void close_parent(struct parent *parent)
{
	if (parent->sender > 0) {
		kill(parent->sender, SIGKILL);
		waitpid(parent->sender, NULL, 0);
	}
	int *fds[] = { &parent->plan.store_dir, &parent->plan.secrets, &parent->plan.certificates,
		       &parent->plan.signals,	&parent->questions,    &parent->lock };
	for (size_t i = 0; i < COUNT_OF(fds); i++)
		close_fd(fds[i]);
}

int callbacks_run(const struct settings *settings, struct error *err)
{
	__attribute__((cleanup(close_parent))) struct parent parent = {
		.plan = { settings, .store_dir = -1, .secrets = -1, .certificates = -1,
			  .signals = -1 },
		.lock = -1,
		.questions = -1,
	};
	if (claim_instance(&parent, err) < 0 || watch_signals(&parent, err) < 0 ||
	    certificates_gather(settings, &parent.plan.certificates, err) < 0)
		return -1;
	if (!await_folder(&parent))
		return 0;
	return start_sender(&parent, err) < 0 ? -1 : answer_sender(&parent, err);
}
