/* Listing a folder on a disk. Its links are read, not followed, so that links.c decides on them. */
#include <limits.h>

#include "engine/problems/package/entries.h"
#include "lib/files.h"
#include "lib/scope.h"

struct level {
	const struct level *above;
	const char *path; /* as the disk spells it */
	struct stat status;
};

static int add_file(struct package *package, const struct level *file, struct entry *entry,
		    struct error *err)
{
	bool is_regular = S_ISREG(file->status.st_mode);
	struct content content = { .path = arena_printf(&package->arena, "%s", file->path),
				   .size = is_regular ? file->status.st_size : 0,
				   .is_special = !is_regular };
	if (!content.path)
		return fail_memory(err);
	if (entry_check_size(package, entry->path, content.size, package->total_bytes, err) < 0)
		return -1;
	package->total_bytes += content.size;
	entry->executable = file->status.st_mode & S_IXUSR;
	return entry_set_content(package, entry, content, err);
}

static int add_link(struct package *package, int folder, const char *name, struct entry *entry,
		    struct error *err)
{
	char target[PATH_MAX] = "";
	if (readlinkat(folder, name, target, sizeof target - 1) < 0)
		return fail_errno(err, "read the link %s", entry->path);
	return entry_set_target(package, entry, target, err);
}

static bool is_own_ancestor(const struct level *folder)
{
	for (const struct level *above = folder->above; above; above = above->above)
		if (above->status.st_ino == folder->status.st_ino &&
		    above->status.st_dev == folder->status.st_dev)
			return true;
	return false;
}

static int list_level(struct package *package, int parent, const char *name,
		      const struct level *level, struct buffer *entries, struct error *err);

/* NOLINTNEXTLINE(misc-no-recursion): entry_admit bounds the depth */
static int add_entry(struct package *package, int folder, const char *name,
		     const struct level *above, struct buffer *entries, struct error *err)
{
	char path[PACKAGE_PATH_MAX + NAME_MAX + 1];
	snprintf(path, sizeof path, "%s%s%s", above->path, *above->path ? "/" : "", name);
	struct level level = { .above = above, .path = path };
	bool follows = package->limits.links_may_leave;
	if ((!follows || fstatat(folder, name, &level.status, 0) < 0) &&
	    fstatat(folder, name, &level.status, AT_SYMLINK_NOFOLLOW) < 0)
		return fail_errno(err, "read %s", path);
	struct entry entry = { .kind = S_ISDIR(level.status.st_mode)		   ? ENTRY_FOLDER
				       : S_ISLNK(level.status.st_mode) && !follows ? ENTRY_LINK
										   : ENTRY_FILE };
	int status = entry_admit(package, path, &entry, err);
	if (status <= 0)
		return status;
	if (entry.kind == ENTRY_FILE)
		status = add_file(package, &level, &entry, err);
	else if (entry.kind == ENTRY_LINK)
		status = add_link(package, folder, name, &entry, err);
	else if (!is_own_ancestor(&level))
		status = list_level(package, folder, name, &level, entries, err);
	return status < 0 ? -1 : entry_append(entries, &entry, err);
}

static int open_flags(const struct package *package)
{
	return O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY |
	       (package->limits.links_may_leave ? 0 : O_NOFOLLOW);
}

/* NOLINTNEXTLINE(misc-no-recursion): entry_admit bounds the depth */
static int list_level(struct package *package, int parent, const char *name,
		      const struct level *level, struct buffer *entries, struct error *err)
{
	auto_close int folder = openat(parent, name, open_flags(package) | O_DIRECTORY);
	auto_dir DIR *listing = folder < 0 ? NULL : open_listing(folder, ".");
	for (struct dirent *item; listing && (errno = 0, item = readdir(listing));)
		if (strcmp(item->d_name, ".") != 0 && strcmp(item->d_name, "..") != 0 &&
		    add_entry(package, folder, item->d_name, level, entries, err) < 0)
			return -1;
	return errno ? fail_errno(err, "read the folder %s", *level->path ? level->path : ".") : 0;
}

int folder_list(struct package *package, struct buffer *entries, struct error *err)
{
	struct level root = { .path = "" };
	if (fstat(package->folder, &root.status) < 0)
		return fail_errno(err, "read the package's folder");
	return list_level(package, package->folder, ".", &root, entries, err);
}

/* Part by part, since a link may have taken a folder's place since it was listed. */
int folder_open_file(const struct package *package, const char *path)
{
	auto_close int folder = -1;
	for (;;) {
		char name[NAME_MAX + 1];
		size_t size = strcspn(path, "/");
		snprintf(name, sizeof name, "%.*s", (int)size, path);
		int next = openat(folder < 0 ? package->folder : folder, name,
				  open_flags(package) | (path[size] ? O_DIRECTORY : 0));
		if (next < 0 || !path[size])
			return next;
		close_fd(&folder);
		folder = next;
		path += size + 1;
	}
}
