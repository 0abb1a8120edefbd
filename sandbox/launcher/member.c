#include "sandbox/launcher/member.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#include "lib/config/keys.h"
#include "lib/files.h"
#include "lib/log.h"
#include "lib/scope.h"
#include "sandbox/kernel/privileges.h"
#include "sandbox/launcher/launcher.h"
#include "sandbox/launcher/store_folder.h"

#define RESTART_PAUSE_US 50000

static int open_folder(const char *path, struct error *err)
{
	int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	return fd < 0 ? fail_errno(err, "open %s", path) : fd;
}

/* It is made now, so that a later import is seen, and for whoever may write beside it. A pool needs
 * no datasets, so a data folder that is read-only or full does not stop it. */
static int open_datasets(const struct settings *settings)
{
	struct stat parent;
	bool is_new =
		stat(settings->data_dir, &parent) == 0 && mkdir(settings->datasets_dir, 0755) == 0;
	int folder = open(settings->datasets_dir,
			  O_RDONLY | O_DIRECTORY | O_CLOEXEC | (is_new ? O_NOFOLLOW : 0));
	if (is_new &&
	    (fchmod(folder, 0755) < 0 || fchown(folder, parent.st_uid, parent.st_gid) < 0))
		log_message("warning", "datasets",
			    "their folder could not be given to the data folder's owner");
	return folder;
}

static int open_inheritance(const struct settings *settings, struct worker_inheritance *given,
			    struct error *err)
{
	if (make_directories(settings->bundles_dir, 0755, err) < 0 ||
	    (given->bundles_dir = open_folder(settings->bundles_dir, err)) < 0)
		return -1;
	given->datasets_dir = open_datasets(settings);
	given->keys_dir = open_folder(settings->keys_dir, err);
	given->secret = openat(given->keys_dir, KEYS_SECRET_FILE, O_RDONLY | O_CLOEXEC);
	if (given->secret < 0)
		return fail(err, "%s/" KEYS_SECRET_FILE " is missing; run `squashbox key add NAME`",
			    settings->keys_dir);
	given->store_dir = store_folder_open(settings->store_dir);
	given->problems_dir = store_folder_open(settings->problems_dir);
	return 0;
}

static _Noreturn void run_worker(const struct launcher *launcher,
				 const struct worker_inheritance *given, worker_main *worker)
{
	int keep[] = { 0,
		       1,
		       2,
		       given->control,
		       given->bundles_dir,
		       given->keys_dir,
		       given->secret,
		       given->datasets_dir,
		       given->store_dir,
		       given->problems_dir };
	close_other_fds(keep, COUNT_OF(keep));
	umask(077);
	struct error err;
	struct filter filter;
	enum filter_role role = *launcher->table.site.settings->pip_proxy ? FILTER_WORKER_WITH_PROXY
									  : FILTER_WORKER;
	if (filter_compile(role, &filter, &err) < 0 ||
	    privileges_give_up(launcher->table.site.pool.worker_uid, &err) < 0 ||
	    filter_load(&filter, &err) < 0) {
		log_message("error", "worker", err.text);
		_exit(EXIT_FAILURE);
	}
	_exit(worker(launcher->table.site.settings, given));
}

/* Returns 1 if the worker should be replaced, and 0 if the member is done. */
static int serve_one_worker(struct launcher *launcher, struct worker_inheritance *given,
			    worker_main *worker, struct error *err)
{
	auto_close int control = -1;
	pid_t pid = message_pair(&control, &given->control) < 0 ? -1 : fork();
	if (pid == 0)
		run_worker(launcher, given, worker);
	close_fd(&given->control);
	if (pid < 0)
		return fail_errno(err, "start a worker");
	if (launcher_attach(launcher, take_fd(&control), err) < 0)
		return -1;
	bool stopping = false;
	while (launcher_serve(launcher) == LAUNCHER_SIGNALLED) {
		stopping = true;
		kill(pid, SIGTERM);
	}
	/* Its socket is closed, so it is exiting, or has no business running. */
	int status = 0;
	kill(pid, SIGKILL);
	waitpid(pid, &status, 0);
	if (stopping)
		return 0;
	if (WIFEXITED(status) && WEXITSTATUS(status))
		return fail(err, "the worker could not start");
	log_message("error", "worker",
		    WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "It was asked to stop");
	usleep(RESTART_PAUSE_US);
	return 1;
}

int member_run(const struct settings *settings, worker_main *worker, struct error *err)
{
	struct launcher launcher;
	struct worker_inheritance given = { -1, -1, -1, -1, -1, -1, -1 };
	/* Before the launcher leaves the host's mounts, as it covers /dev/shm. */
	int status = open_inheritance(settings, &given, err);
	if (status == 0) {
		status = launcher_open(&launcher, settings, false, err) < 0 ? -1 : 1;
		if (status > 0) {
			uid_t uid = launcher.table.site.pool.worker_uid;
			store_folder_give(&given.store_dir, settings->store_dir, "store.", uid);
			store_folder_give(&given.problems_dir, settings->problems_dir, "problem.",
					  uid);
		}
		while (status > 0)
			status = serve_one_worker(&launcher, &given, worker, err);
		launcher_close(&launcher);
	}
	close_fd(&given.bundles_dir);
	close_fd(&given.keys_dir);
	close_fd(&given.secret);
	close_fd(&given.datasets_dir);
	close_fd(&given.store_dir);
	close_fd(&given.problems_dir);
	return status;
}

static _Noreturn void run_private(const struct settings *settings, int control)
{
	close_other_fds((int[]){ 0, 1, 2, control }, 4);
	struct launcher launcher;
	struct error err;
	if (launcher_open(&launcher, settings, true, &err) == 0)
		err.text[0] = '\0';
	/* A signal from the terminal reaches the command too, whose exit closes the socket. */
	if (message_send(control, &err, sizeof err, NULL, 0) == 0 && !err.text[0] &&
	    launcher_attach(&launcher, control, &err) == 0)
		while (launcher_serve(&launcher) == LAUNCHER_SIGNALLED)
			continue;
	launcher_close(&launcher);
	_exit(0);
}

pid_t member_start_private(const struct settings *settings, int *control, struct error *err)
{
	auto_close int ours = -1, theirs = -1;
	pid_t pid = message_pair(&ours, &theirs) < 0 ? -1 : fork();
	if (pid < 0)
		return fail_errno(err, "start a launcher");
	if (pid == 0)
		run_private(settings, theirs);
	close_fd(&theirs);
	if (message_receive(ours, err, sizeof *err, NULL, 0) < 0)
		error_set_errno(err, "start a launcher");
	if (err->text[0]) {
		waitpid(pid, NULL, 0);
		return -1;
	}
	*control = take_fd(&ours);
	return pid;
}
