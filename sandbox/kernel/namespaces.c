#include "sandbox/kernel/namespaces.h"

#include <inttypes.h>
#include <linux/securebits.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "lib/files.h"
#include "lib/message.h"
#include "lib/scope.h"
#include "sandbox/kernel/devices.h"
#include "sandbox/kernel/gpu.h"
#include "sandbox/kernel/linux.h"
#include "sandbox/kernel/proc_files.h"

#define BASE_DIR "/dev/shm/base" /* where the root of the base namespace is first mounted */

/* Runs in a child. The kernel charges some of a namespace's use to its owner, so the owner is a
 * uid that nothing else has: were it root, boxes could use up root's inotify instances. */
static int enter_user_namespace(uid_t owner, struct error *err)
{
	static const char *const quotas[][2] = {
		{ "/proc/sys/user/max_user_namespaces", "0" },
		{ "/proc/sys/user/max_inotify_instances", "4" },
		{ "/proc/sys/user/max_inotify_watches", "1024" },
	};
	/* With capabilities kept, a ban on unprivileged user namespaces does not apply. */
	if (prctl(PR_SET_SECUREBITS, SECBIT_NO_SETUID_FIXUP) < 0 ||
	    setresuid(owner, owner, owner) < 0 || unshare(CLONE_NEWUSER) < 0)
		return fail_errno(err, "create a user namespace (is user.max_user_namespaces 0?)");
	for (size_t i = 0; i < COUNT_OF(quotas); i++)
		if (file_write_value(AT_FDCWD, quotas[i][0], err, "%s", quotas[i][1]) < 0 &&
		    err->errnum != ENOENT)
			return -1;
	return 0;
}

/* Maps the boxes' uids to themselves. Root is left out, so nothing inside can become it. */
static int keep_user_namespace(pid_t child, int64_t uid_base, struct error *err)
{
	char path[64];
	int64_t first = uid_base + UID_WORKERS;
	for (const char *kind = "ug"; *kind; kind++) {
		snprintf(path, sizeof path, "/proc/%d/%cid_map", child, *kind);
		if (file_write_value(AT_FDCWD, path, err, "%" PRId64 " %" PRId64 " %d", first,
				     first, UID_BLOCKS * UID_BLOCK_SIZE) < 0)
			return fail_context(err, "map the uids above the uid_base setting");
	}
	snprintf(path, sizeof path, "/proc/%d/ns/user", child);
	if (mknod(POOL_USER_NAMESPACE, S_IFREG | 0400, 0) < 0 ||
	    mount(path, POOL_USER_NAMESPACE, NULL, MS_BIND, NULL) < 0)
		return fail_errno(err, "keep the user namespace (needs CAP_SYS_PTRACE)");
	return 0;
}

static int create_user_namespace(int64_t uid_base, struct error *err)
{
	auto_close int ours = -1, theirs = -1;
	pid_t child = message_pair(&ours, &theirs) < 0 ? -1 : fork();
	if (child < 0)
		return fail_errno(err, "create a user namespace");
	struct error outcome = { 0 };
	if (child == 0) {
		close(ours);
		if (enter_user_namespace((uid_t)uid_base, &outcome) == 0)
			outcome.text[0] = '\0';
		/* It stays until the parent is done with it and closes the socket. */
		_exit(message_send(theirs, &outcome, sizeof outcome, NULL, 0) < 0 ||
		      read(theirs, &outcome, 1) < 0);
	}
	close_fd(&theirs);
	int status = message_receive(ours, &outcome, sizeof outcome, NULL, 0) < 0
			     ? fail_errno(err, "create a user namespace")
		     : outcome.text[0] ? fail(err, "%s", outcome.text)
				       : keep_user_namespace(child, uid_base, err);
	close_fd(&ours);
	waitpid(child, NULL, 0);
	return status;
}

/* A bundle need not have these. */
static int create_mount_points(struct error *err)
{
	if (make_directories(POOL_EXTRAS_DIR "/mnt", 0755, err) < 0 ||
	    make_directories(POOL_EXTRAS_DIR "/etc", 0755, err) < 0)
		return -1;
	if (mknod(POOL_EXTRAS_DIR "/etc/passwd", S_IFREG | 0644, 0) < 0 ||
	    mknod(POOL_EXTRAS_DIR "/etc/group", S_IFREG | 0644, 0) < 0)
		return fail_errno(err, "create the boxes' mount points");
	return 0;
}

int namespaces_create(const struct settings *settings, uid_t worker_uid, struct error *err)
{
	/* As a slave, the namespace follows the host's unmounts, and shows the host none of ours.
	 */
	if (unshare(CLONE_NEWNS) < 0 || mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) < 0)
		return fail_errno(err, "create a mount namespace (needs root, with CAP_SYS_ADMIN)");
	/* A box may mount /proc only where one is wholly visible, which a container's is not. */
	if (mount("proc", "/proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL) < 0 ||
	    mount("tmpfs", "/dev/shm", "tmpfs", MS_NOSUID | MS_NOEXEC, "mode=755") < 0 ||
	    mount(NULL, "/dev/shm", NULL, MS_SHARED, NULL) < 0)
		return fail_errno(err, "mount the pool's /proc and /dev/shm");
	if (mkdir(BASE_DIR, 0755) < 0 || mkdir(POOL_WORKERS_DIR, 0700) < 0 ||
	    chown(POOL_WORKERS_DIR, worker_uid, worker_uid) < 0)
		return fail_errno(err, "create the pool's folders");
	if (create_mount_points(err) < 0)
		return -1;
	/* A pool that cannot make nodes is to fail now. */
	if (devices_create(POOL_DEVICES_DIR, false, err) < 0 ||
	    proc_files_create(POOL_EXTRAS_DIR "/proc", err) < 0 ||
	    (settings->allow_gpu && gpu_prepare(err) < 0))
		return -1;
	return create_user_namespace(settings->uid_base, err);
}

int namespaces_join(pid_t member, struct error *err)
{
	char path[64];
	snprintf(path, sizeof path, "/proc/%d/ns/mnt", member);
	auto_close int fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0 || setns(fd, CLONE_NEWNS) < 0)
		return fail_errno(err, "join the pool of process %d", member);
	return 0;
}

static int enter_base(void)
{
	if (unshare(CLONE_NEWNS) < 0 || mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) < 0)
		return -1;
	auto_close int pool =
		open_tree(AT_FDCWD, "/dev/shm", OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | AT_RECURSIVE);
	if (pool < 0 || mount("tmpfs", BASE_DIR, "tmpfs", MS_NOEXEC, "mode=755") < 0 ||
	    chdir(BASE_DIR) < 0 || mkdir("dev", 0755) < 0 || mkdir("dev/shm", 0755) < 0 ||
	    mkdir("proc", 0755) < 0 ||
	    move_mount(pool, "", AT_FDCWD, "dev/shm", MOVE_MOUNT_F_EMPTY_PATH) < 0 ||
	    mount("/proc", "proc", NULL, MS_BIND, NULL) < 0)
		return -1;
	return syscall(SYS_pivot_root, ".", ".") < 0 ? -1 : umount2(".", MNT_DETACH);
}

int namespaces_create_base(struct error *err)
{
	auto_close int own = open("/proc/self/ns/mnt", O_RDONLY | O_CLOEXEC);
	auto_close int folder = open(".", O_PATH | O_CLOEXEC);
	auto_close int base =
		own < 0 || enter_base() < 0 ? -1 : open("/proc/self/ns/mnt", O_RDONLY | O_CLOEXEC);
	if (base < 0 || setns(own, CLONE_NEWNS) < 0 || fchdir(folder) < 0)
		return fail_errno(err, "prepare the boxes' mounts (needs CAP_SYS_CHROOT)");
	return take_fd(&base);
}
