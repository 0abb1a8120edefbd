#include "mounts/loop.h"

#include <errno.h>
#include <libmount/libmount.h>
#include <stdio.h>
#include <sys/mount.h>
#include <sys/stat.h>

static void free_context(struct libmnt_context **context)
{
	mnt_free_context(*context);
}

static int mount_path(const char *source, const char *target, struct error *err)
{
	__attribute__((cleanup(free_context))) struct libmnt_context *context = mnt_new_context();
	if (!context || mnt_context_disable_helpers(context, 1) ||
	    mnt_context_disable_mtab(context, 1) || mnt_context_disable_canonicalize(context, 1) ||
	    mnt_context_set_source(context, source) || mnt_context_set_target(context, target) ||
	    mnt_context_set_fstype(context, "squashfs") ||
	    mnt_context_set_options(context, "loop,ro,nosuid,nodev"))
		return fail_memory(err);
	int status = mnt_context_mount(context);
	/* A damaged image gives a positive status; other failures give a negative one. */
	if (status == 0 && mnt_context_get_status(context) == 1)
		return 0;
	if (!mnt_context_syscall_called(context))
		return fail(err,
			    "no loop device could be set up for the bundle; check that "
			    "/dev/loop-control exists, and that `losetup -f` finds a free one");
	int errnum = mnt_context_get_syscall_errno(context);
	if (errnum == EINVAL || errnum == EIO)
		return fail(err, "the bundle is damaged, or the kernel's SquashFS lacks zstd; "
				 "install the bundle again");
	char reason[200] = "";
	mnt_context_get_excode(context, status, reason, sizeof reason);
	return fail(err, "mount the bundle: %s", reason);
}

int loop_mount(int image, const char *target, struct error *err)
{
	char source[32];
	snprintf(source, sizeof source, "/proc/self/fd/%d", image);
	struct stat before, after;
	if (fstat(image, &before) < 0)
		return fail_errno(err, "examine the bundle");
	if (mount_path(source, target, err) < 0)
		return -1;
	/* libmount opens the file again by its name, which an upgrade may just have taken. Once the
	 * file has no name, it uses our descriptor. */
	if (fstat(image, &after) == 0 && after.st_nlink == before.st_nlink)
		return 0;
	loop_unmount(target);
	return fail_as(err, ERROR_BUSY, "the bundle was replaced while it was being mounted");
}

void loop_unmount(const char *target)
{
	while (umount2(target, MNT_DETACH | UMOUNT_NOFOLLOW) == 0)
		continue;
}
