#include "cli/workspace.h"

#include <fnmatch.h>
#include <fts.h>
#include <libmount/libmount.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mount.h>
#include <sys/wait.h>

#include "lib/files.h"
#include "lib/scope.h"

static const int ending_signals[] = { SIGINT, SIGTERM, SIGHUP };

/* For the signal handler. */
static volatile sig_atomic_t open_in_use = -1, open_janitor, open_child, open_owner;

static void end_cleanly(int number)
{
	if (getpid() == open_owner) {
		if (open_child)
			kill(open_child, SIGKILL);
		close(open_in_use);
		waitpid(open_janitor, NULL, 0);
	}
	signal(number, SIG_DFL);
	raise(number);
}

static void handle_ending_signals(void (*handler)(int))
{
	for (size_t i = 0; i < COUNT_OF(ending_signals); i++)
		if (signal(ending_signals[i], handler) == SIG_IGN)
			signal(ending_signals[i], SIG_IGN); /* as under nohup */
}

void workspace_set_child(pid_t child)
{
	open_child = child;
}

static _Noreturn void run_janitor(const char *path, int in_use, int lock)
{
	handle_ending_signals(SIG_IGN);
	setsid(); /* it must outlive a kill of the whole process group */
	close_other_fds((int[]){ STDERR_FILENO, in_use, lock }, 3);
	char byte;
	while (read(in_use, &byte, 1) < 0 && errno == EINTR)
		continue;
	execlp("rm", "rm", "-rf", "--one-file-system", "--", path, NULL);
	_exit(EXIT_FAILURE);
}

int workspace_open(struct workspace *workspace, const char *bundles_dir, struct error *err)
{
	*workspace = (struct workspace){ .in_use = -1 };
	if (make_directories(bundles_dir, 0755, err) < 0)
		return -1;
	struct workspace_sweep swept;
	if (workspace_remove_stale(bundles_dir, &swept, err) < 0)
		fprintf(stderr, "squashbox: %s\n", err->text); /* old debris stops no new build */
	/* A sweep waits for this lock, so it never meets a new folder that has no lock yet. */
	auto_close int parent = open(bundles_dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (parent < 0 || flock(parent, LOCK_SH) < 0)
		return fail_errno(err, "open %s", bundles_dir);
	snprintf(workspace->path, sizeof workspace->path, "%s/" WORKSPACE_PREFIX "XXXXXX",
		 bundles_dir);
	int ends[2];
	auto_close int lock =
		mkdtemp(workspace->path) ? open(workspace->path, O_RDONLY | O_DIRECTORY) : -1;
	if (lock < 0 || flock(lock, LOCK_SH) < 0 || pipe(ends) < 0)
		return fail_errno(err, "create a folder in %s", bundles_dir);
	workspace->janitor = fork();
	if (workspace->janitor == 0)
		run_janitor(workspace->path, ends[0], lock);
	close(ends[0]);
	workspace->in_use = ends[1];
	if (workspace->janitor < 0) {
		rmdir(workspace->path);
		return fail_errno(err, "start a process");
	}
	open_in_use = workspace->in_use;
	open_janitor = workspace->janitor;
	open_owner = getpid();
	handle_ending_signals(end_cleanly);
	return 0;
}

void workspace_close(struct workspace *workspace)
{
	handle_ending_signals(SIG_DFL);
	close_fd(&workspace->in_use);
	if (workspace->janitor > 0)
		waitpid(workspace->janitor, NULL, 0);
}

/* Removing files through a mount would take what is not ours. Returns how many there were. */
static int detach_mounts(const char *folder, struct error *err)
{
	struct libmnt_table *table = mnt_new_table_from_file("/proc/self/mountinfo");
	struct libmnt_iter *position = mnt_new_iter(MNT_ITER_BACKWARD);
	struct libmnt_fs *mount;
	size_t size = strlen(folder);
	int count = table && position ? 0 : fail_errno(err, "list the mounts");
	while (count >= 0 && mnt_table_next_fs(table, position, &mount) == 0) {
		const char *target = mnt_fs_get_target(mount);
		if (strncmp(target, folder, size) == 0 && (!target[size] || target[size] == '/'))
			count = umount2(target, MNT_DETACH | UMOUNT_NOFOLLOW) == 0
					? count + 1
					: fail_errno(err, "unmount %s", target);
	}
	mnt_free_iter(position);
	mnt_unref_table(table);
	return count;
}

static int remove_tree(char *folder, int64_t *bytes, struct error *err)
{
	FTS *walk =
		fts_open((char *[]){ folder, NULL }, FTS_PHYSICAL | FTS_XDEV | FTS_NOCHDIR, NULL);
	int status = walk ? 0 : fail_errno(err, "list %s", folder);
	for (FTSENT *entry; status == 0 && (entry = fts_read(walk));) {
		if (entry->fts_info == FTS_F)
			*bytes += entry->fts_statp->st_blocks * 512;
		if (entry->fts_info != FTS_D && remove(entry->fts_path) < 0 && errno != ENOENT)
			status = fail_errno(err, "remove %s", entry->fts_path);
	}
	if (walk)
		fts_close(walk);
	return status;
}

static int remove_if_stale(const char *bundles_dir, const char *name, struct workspace_sweep *swept,
			   struct error *err)
{
	char path[PATH_MAX];
	snprintf(path, sizeof path, "%s/%s", bundles_dir, name);
	auto_close int lock = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	if (lock < 0 || flock(lock, LOCK_EX | LOCK_NB) < 0)
		return 0;
	auto_free char *folder = realpath(path, NULL);
	if (!folder)
		return 0; /* its janitor has just finished */
	int mounts = detach_mounts(folder, err);
	if (mounts < 0 || remove_tree(folder, &swept->bytes, err) < 0)
		return -1;
	swept->mounts += mounts;
	swept->folders++;
	return 0;
}

int workspace_remove_stale(const char *bundles_dir, struct workspace_sweep *swept,
			   struct error *err)
{
	*swept = (struct workspace_sweep){ 0 };
	auto_dir DIR *listing = open_listing(AT_FDCWD, bundles_dir);
	if (!listing || flock(dirfd(listing), LOCK_EX) < 0)
		return errno == ENOENT ? 0 : fail_errno(err, "open %s", bundles_dir);
	for (struct dirent *entry; (entry = readdir(listing));)
		if (fnmatch(WORKSPACE_PREFIX "??????", entry->d_name, 0) == 0 &&
		    remove_if_stale(bundles_dir, entry->d_name, swept, err) < 0)
			return -1;
	return 0;
}
