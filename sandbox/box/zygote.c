#include "sandbox/box/zygote.h"

#include <linux/sched.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "lib/scope.h"
#include "sandbox/box/init.h"
#include "sandbox/box/rlimits.h"
#include "sandbox/kernel/privileges.h"

#define LAUNCHER_SOCKET 0

/* A namespace belongs to the user namespace of whoever creates it, so the zygote enters the
 * pool's, which a launcher must stay outside. Init may make its /proc only in a mount namespace
 * that the pool's owns. */
static int enter_pool(struct filter *filter, struct error *err)
{
	__attribute__((cleanup(message_fds_close))) struct message_fds fds = { .count = 0 };
	if (message_receive(LAUNCHER_SOCKET, filter, sizeof *filter, &fds, 0) < 0)
		return fail(err,
			    ZYGOTE_PROGRAM " is started only by the launcher of its own version");
	if (setns(fds.fd[0], CLONE_NEWNS) < 0 || setns(fds.fd[1], CLONE_NEWUSER) < 0 ||
	    unshare(CLONE_NEWNS) < 0)
		return fail_errno(err, "enter the pool's namespaces");
	return 0;
}

/* Does once what every init would do alike. */
static int prepare(struct filter *filter, struct error *err)
{
	sigset_t signals;
	sigfillset(&signals);
	sigprocmask(SIG_SETMASK, &signals, NULL);
	close_range(STDERR_FILENO + 1, ~0U, 0);
	prctl(PR_SET_NAME, ZYGOTE_NAME);
	umask(022);
	/* With huge pages, a program's memory would depend on the host's setting and its free
	 * pages. */
	if (prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0) < 0)
		return fail_errno(err, "turn huge pages off");
	if (enter_pool(filter, err) < 0 || rlimits_set_fixed(err) < 0 ||
	    privileges_keep_for_template(err) < 0)
		return -1;
	return privileges_forbid_gains(err);
}

static pid_t fork_init(const struct init_plan *plan, struct message_fds *fds,
		       const struct filter *filter, struct error *err)
{
	struct clone_args arguments = { .flags = CLONE_PARENT |
						 (plan->template_profile ? 0 : CLONE_NEWPID) };
	auto_close int cgroup = plan->has_v2_cgroup ? fds->fd[--fds->count] : -1;
	if (cgroup >= 0) {
		arguments.flags |= CLONE_INTO_CGROUP;
		arguments.cgroup = (unsigned)cgroup;
	}
	long init = syscall(SYS_clone3, &arguments, sizeof arguments);
	if (init)
		return init < 0 ? fail_errno(err, "start init") : (pid_t)init;
	close_fd(&cgroup);
	prctl(PR_SET_NAME, ZYGOTE_PROGRAM);
	init_main(plan, fds, filter);
}

int main(void)
{
	struct filter filter;
	struct init_plan plan;
	struct message_fds fds;
	struct zygote_reply reply = { 0 };
	reply.init = prepare(&filter, &reply.error);
	bool is_ready = reply.init == 0;
	while (message_send(LAUNCHER_SOCKET, &reply, sizeof reply, NULL, 0) == 0 && is_ready &&
	       message_receive(LAUNCHER_SOCKET, &plan, sizeof plan, &fds, 0) == 0) {
		reply.init = fork_init(&plan, &fds, &filter, &reply.error);
		message_fds_close(&fds);
	}
	if (!is_ready)
		dprintf(STDERR_FILENO, "%s\n", reply.error.text);
	/* A sanitizer's check at exit needs ptrace, which the launcher's filter refuses. */
	_exit(!is_ready);
}
