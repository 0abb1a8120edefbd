#include "sandbox/box/rootfs.h"

#include <inttypes.h>

#include "lib/files.h"
#include "lib/scope.h"
#include "sandbox/kernel/linux.h"
#include "sandbox/kernel/proc_files.h"

/* Where the disk is mounted whole, until one of its own folders covers it. */
#define DISK "/mnt"
/* What the disk holds before any job: passwd and group, and the folders. */
#define OWN_PAGES 2
#define OWN_INODES 9

int rootfs_bind(const char *source, const char *target, bool writable, struct error *err)
{
	struct mount_attr read_only = { .attr_set = MOUNT_ATTR_RDONLY };
	if (mount(source, target, NULL, MS_BIND | MS_REC, NULL) < 0 ||
	    (!writable &&
	     mount_setattr(AT_FDCWD, target, AT_RECURSIVE, &read_only, sizeof read_only) < 0))
		return fail_errno(err, "mount %s", target);
	return 0;
}

static int fill_disk(int disk)
{
	static const char *const folders[] = { "box", "tmp", "shm", "mnt", "mnt/data", "layer" };
	for (size_t i = 0; i < COUNT_OF(folders); i++)
		if (mkdirat(disk, folders[i], 0755) < 0)
			return -1;
	auto_close int users = openat(disk, "passwd", O_WRONLY | O_CREAT | O_CLOEXEC, 0644);
	auto_close int groups = openat(disk, "group", O_WRONLY | O_CREAT | O_CLOEXEC, 0644);
	uid_t uid = getuid();
	/* The bundle's files show as nobody's, since root has no uid in the box. */
	if (dprintf(users,
		    "box:x:%u:%u::/box:/bin/bash\nroot:x:0:0::/:/bin/false\n"
		    "nobody:x:65534:65534::/:/bin/false\n",
		    uid, uid) < 0 ||
	    dprintf(groups, "box:x:%u:\nroot:x:0:\nnogroup:x:65534:\n", uid) < 0)
		return -1;
	return 0;
}

static int make_disk(int *disk, int *disk_control, struct error *err)
{
	if (mount("tmpfs", DISK, "tmpfs", MS_NOSUID | MS_NODEV,
		  "mode=755,size=256k,nr_inodes=16,huge=never") < 0)
		return fail_errno(err, "mount the disk");
	*disk = open(DISK, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	*disk_control = fspick(AT_FDCWD, DISK, FSPICK_CLOEXEC);
	if (*disk < 0 || *disk_control < 0 || fill_disk(*disk) < 0)
		return fail_errno(err, "prepare the disk");
	return 0;
}

/* It is read-only so that a program cannot lower its oom_score_adj. hidepid conceals init. */
int rootfs_make_proc(struct error *err)
{
	auto_close int proc = fsopen("proc", FSOPEN_CLOEXEC);
	if (proc < 0 || fsconfig(proc, FSCONFIG_SET_STRING, "source", "proc", 0) < 0 ||
	    fsconfig(proc, FSCONFIG_SET_STRING, "hidepid", "ptraceable", 0) < 0 ||
	    fsconfig(proc, FSCONFIG_CMD_CREATE, NULL, NULL, 0) < 0)
		return fail_errno(err, "make /proc");
	int mounted = fsmount(proc, FSMOUNT_CLOEXEC,
			      MOUNT_ATTR_RDONLY | MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV |
				      MOUNT_ATTR_NOEXEC);
	return mounted < 0 ? fail_errno(err, "make /proc") : mounted;
}

static int mount_proc(int proc, struct error *err)
{
	/* The working directory stays beneath the new mount, where the stand-ins are. */
	if (chdir("/proc") < 0 ||
	    move_mount(proc, "", AT_FDCWD, "/proc", MOVE_MOUNT_F_EMPTY_PATH) < 0)
		return fail_errno(err, "mount /proc");
	for (const struct proc_file *file = proc_files; file->name; file++) {
		char target[32];
		snprintf(target, sizeof target, "/proc/%s", file->name);
		if (mount(file->name, target, NULL, MS_BIND, NULL) < 0)
			return fail_errno(err, "mount %s", target);
	}
	return 0;
}

static int mount_folders(struct error *err)
{
	static const struct {
		const char *source, *target;
		bool writable;
	} from_disk[] = {
		{ DISK "/passwd", "/etc/passwd", false },
		{ DISK "/group", "/etc/group", false },
		{ DISK "/layer", "/layer", false },
		{ DISK "/box", "/box", true },
		{ DISK "/tmp", "/tmp", true },
		{ DISK "/shm", "/dev/shm", true },
		{ DISK "/mnt", DISK, true },
	};
	/* Linux has 3,072 terminals for all containers together, which the default max_boxes then
	 * cannot pass. */
	if (mount("devpts", "/dev/pts", "devpts", MS_NOSUID | MS_NOEXEC, "ptmxmode=0666,max=6") < 0)
		return fail_errno(err, "mount /dev/pts (needs CONFIG_UNIX98_PTYS)");
	for (size_t i = 0; i < COUNT_OF(from_disk); i++)
		if (rootfs_bind(from_disk[i].source, from_disk[i].target, from_disk[i].writable,
				err) < 0)
			return -1;
	return 0;
}

int rootfs_furnish(int proc, int *disk, int *disk_control, struct error *err)
{
	if (make_disk(disk, disk_control, err) < 0 || mount_folders(err) < 0 ||
	    (proc >= 0 && mount_proc(proc, err) < 0))
		return -1;
	return chdir("/box") < 0 ? fail_errno(err, "enter /box") : 0;
}

int rootfs_resize(int disk_control, int64_t bytes, int64_t inodes, struct error *err)
{
	char size[24], count[24];
	snprintf(size, sizeof size, "%" PRId64, bytes + OWN_PAGES * sysconf(_SC_PAGESIZE));
	snprintf(count, sizeof count, "%" PRId64, inodes + OWN_INODES);
	if (fsconfig(disk_control, FSCONFIG_SET_STRING, "size", size, 0) < 0 ||
	    fsconfig(disk_control, FSCONFIG_SET_STRING, "nr_inodes", count, 0) < 0 ||
	    fsconfig(disk_control, FSCONFIG_CMD_RECONFIGURE, NULL, NULL, 0) < 0)
		return fail_errno(err, "size the disk");
	return 0;
}
