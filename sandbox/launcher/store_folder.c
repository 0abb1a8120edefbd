#include "sandbox/launcher/store_folder.h"

#include "lib/files.h"
#include "lib/log.h"
#include "lib/scope.h"

int store_folder_open(const char *path)
{
	struct error err;
	int folder = -1;
	if (make_directories(path, 0700, &err) == 0 &&
	    (folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0)
		error_set_errno(&err, "open %s", path);
	if (folder < 0)
		log_message("warning", "store", err.text);
	return folder;
}

static bool is_stores(const char *name, const char *prefix)
{
	return strncmp(name, prefix, strlen(prefix)) == 0;
}

/* Or a slip in a setting could give the workers a folder of the system's. */
static int check_dedicated(DIR *listing, const char *prefix, struct error *err)
{
	for (const struct dirent *entry; (entry = readdir(listing));) {
		const char *name = entry->d_name;
		if (!is_stores(name, prefix) && strcmp(name, ".") != 0 && strcmp(name, "..") != 0 &&
		    strcmp(name, "lost+found") != 0)
			return fail(err, "it must be a folder of its own, but it holds '%s'", name);
	}
	return 0;
}

/* A worker may have made the entry, so no link is followed. */
static int give_file(int folder, const char *name, uid_t uid, struct error *err)
{
	auto_close int file = openat(folder, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	struct stat status;
	if (file < 0 || fstat(file, &status) < 0 || !S_ISREG(status.st_mode) ||
	    status.st_nlink != 1 || status.st_uid == uid)
		return 0;
	return fchownat(file, "", uid, uid, AT_EMPTY_PATH) < 0 ? fail_errno(err, "chown %s", name)
							       : 0;
}

static int give(int folder, const char *prefix, uid_t uid, struct error *err)
{
	auto_dir DIR *listing = open_listing(folder, ".");
	struct stat status;
	if (!listing || fstat(folder, &status) < 0)
		return fail_errno(err, "list it");
	if (status.st_uid != uid && check_dedicated(listing, prefix, err) < 0)
		return -1;
	/* Without CAP_FOWNER, only its owner may change its mode. */
	if (status.st_uid != uid && (((status.st_mode & 07777) != 0700 &&
				      (fchown(folder, 0, 0) < 0 || fchmod(folder, 0700) < 0)) ||
				     fchown(folder, uid, uid) < 0))
		return fail_errno(err, "give it to the workers");
	rewinddir(listing);
	for (const struct dirent *entry; (entry = readdir(listing));)
		if (is_stores(entry->d_name, prefix) &&
		    give_file(folder, entry->d_name, uid, err) < 0)
			return -1;
	return 0;
}

void store_folder_give(int *folder, const char *path, const char *prefix, uid_t worker_uid)
{
	struct error err;
	if (*folder < 0 || give(*folder, prefix, worker_uid, &err) == 0)
		return;
	error_prepend(&err, "%s", path);
	log_message("warning", "store", err.text);
	close_fd(folder);
}
