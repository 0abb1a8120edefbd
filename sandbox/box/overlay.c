#include "sandbox/box/overlay.h"

#include <sched.h>
#include <string.h>
#include <sys/syscall.h>

#include "lib/files.h"
#include "lib/scope.h"
#include "sandbox/box/rootfs.h"
#include "sandbox/kernel/gpu.h"
#include "sandbox/kernel/linux.h"
#include "sandbox/kernel/namespaces.h"
#include "sandbox/kernel/shared_file.h"

/* Without xino, folders get their inode numbers in the order of their first use, which would show a
 * job where an earlier one had been. It puts a layer's place in the top bits, so only the first
 * layer's numbers fit a signed integer. */
static int mount_bundle(int slot, struct error *err)
{
	char root[32], layers[128];
	mounts_path(slot, root);
	snprintf(layers, sizeof layers, "xino=on,lowerdir=%s:" POOL_EXTRAS_DIR, root);
	if (mount("overlay", root, "overlay", MS_RDONLY | MS_NOSUID | MS_NODEV, layers) < 0 ||
	    chdir(root) < 0)
		return fail_errno(err, "mount the bundle (needs CONFIG_OVERLAY_FS)");
	return 0;
}

/* Each library is a mount, and an overlay does not look into those. */
static int mount_gpu_driver(struct error *err)
{
	if (rootfs_bind(GPU_DRIVER_DIR, GPU_DRIVER_DIR_IN_BOX, false, err) < 0)
		return -1;
	auto_dir DIR *listing = open_listing(AT_FDCWD, GPU_DRIVER_DIR_IN_BOX);
	for (struct dirent *entry; listing && (entry = readdir(listing));)
		if (strcmp(entry->d_name, "..") != 0 &&
		    shared_file_hold(dirfd(listing), entry->d_name, err) < 0)
			return -1;
	return 0;
}

static int create(struct mount_ref bundle, const char *devices, struct error *err)
{
	auto_close int made =
		unshare(CLONE_NEWNS) < 0 ? -1 : open("/proc/self/ns/mnt", O_RDONLY | O_CLOEXEC);
	if (made < 0 || mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) < 0)
		return fail_errno(err, "stop following the pool's mounts");
	if (mount_bundle(bundle.slot, err) < 0 || rootfs_bind(devices, "dev", false, err) < 0 ||
	    (bundle.wants_gpu && gpu_is_prepared() && mount_gpu_driver(err) < 0))
		return -1;
	if (syscall(SYS_pivot_root, ".", ".") < 0 || umount2(".", MNT_DETACH) < 0)
		return fail_errno(err, "change the root");
	return take_fd(&made);
}

int overlay_enter(int *kept, struct mount_ref bundle, const char *devices, struct error *err)
{
	if (*kept < 0 && (*kept = create(bundle, devices, err)) < 0)
		return -1;
	if (setns(*kept, CLONE_NEWNS) < 0 || unshare(CLONE_NEWNS) < 0)
		return fail_errno(err, "enter the bundle");
	return 0;
}
