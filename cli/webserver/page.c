#include "cli/webserver/page.h"

#include <fnmatch.h>
#include <limits.h>
#include <string.h>

#include "lib/files.h"
#include "lib/scope.h"
#include "lib/units.h"

#define MAX_FILE_SIZE (16 * MIB)

/* The kinds for which the web servers' templates have a content type. */
static bool is_served(const char *name)
{
	return fnmatch("*.@(html|css|js|json|svg)", name, FNM_EXTMATCH | FNM_PERIOD) == 0;
}

/* A copy that is already right keeps its time, so that browsers keep theirs. */
static int copy_file(int from, const char *to, const char *name, struct error *err)
{
	char path[PATH_MAX + NAME_MAX + 1];
	snprintf(path, sizeof path, "%s/%s", to, name);
	auto_buffer struct buffer wanted = { 0 }, present = { 0 };
	struct error ignored;
	if (file_read(from, name, MAX_FILE_SIZE, &wanted, err) < 0)
		return -1;
	if (file_read(AT_FDCWD, path, MAX_FILE_SIZE, &present, &ignored) == 0 &&
	    present.size == wanted.size &&
	    memcmp(buffer_text(&present), buffer_text(&wanted), wanted.size) == 0)
		return 0;
	return file_replace(path, buffer_bytes(&wanted), 0644, (gid_t)-1, err);
}

static int copy_folder(const char *from, const char *to, struct error *err)
{
	auto_dir DIR *originals = open_listing(AT_FDCWD, from);
	if (!originals)
		return fail_errno(err, "list %s", from);
	for (const struct dirent *entry; (entry = readdir(originals));)
		if (is_served(entry->d_name) &&
		    copy_file(dirfd(originals), to, entry->d_name, err) < 0)
			return fail_context(err, "copy %s", from);
	return 0;
}

static bool holds(const char *folder, const char *name)
{
	char path[PATH_MAX + NAME_MAX + 1];
	snprintf(path, sizeof path, "%s/%s", folder, name);
	return access(path, F_OK) == 0;
}

static int remove_strays(const char *own, const char *libraries, const char *to, struct error *err)
{
	auto_dir DIR *copies = open_listing(AT_FDCWD, to);
	if (!copies)
		return fail_errno(err, "list %s", to);
	for (const struct dirent *entry; (entry = readdir(copies));)
		if (!holds(own, entry->d_name) && !holds(libraries, entry->d_name) &&
		    unlinkat(dirfd(copies), entry->d_name, 0) < 0)
			return fail_errno(err, "remove %s/%s", to, entry->d_name);
	return 0;
}

int webserver_copy_page(const struct cli *cli, struct error *err)
{
	char own[PATH_MAX], to[PATH_MAX];
	snprintf(own, sizeof own, "%s/web", cli->share_dir);
	snprintf(to, sizeof to, "%s/" PAGE_FOLDER, cli->settings.run_dir);
	const char *libraries = cli->page_libraries_dir;
	if (make_directories(to, 0755, err) < 0 || copy_folder(own, to, err) < 0)
		return -1;
	if (holds(libraries, ".") && copy_folder(libraries, to, err) < 0)
		return -1;
	return remove_strays(own, libraries, to, err);
}
