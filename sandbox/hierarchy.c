#include "sandbox/hierarchy.h"

#include <libmount/libmount.h>
#include <limits.h>
#include <string.h>

#include "lib/files.h"
#include "lib/scope.h"
#include "lib/units.h"

#define LEAF "pool"
#define DELEGATE_FIX                                                                        \
	"start it with `squashbox serve`, under `systemd-run --scope -p Delegate=yes`, or " \
	"from a unit with Delegate=yes"

static bool has_word(const char *list, const char *word)
{
	size_t size = strlen(word);
	for (const char *at = strstr(list, word); at; at = strstr(at + 1, word))
		if ((at == list || strchr(", ", at[-1])) && strchr(", \n", at[size]))
			return true;
	return false;
}

/* Our path in the v1 hierarchy of `controller`, or in the v2 one if that is NULL. */
static bool find_own_path(const char *controller, char path[static PATH_MAX])
{
	auto_file FILE *file = fopen("/proc/self/cgroup", "re");
	char line[PATH_MAX];
	while (file && fgets(line, sizeof line, file)) {
		char *rest = line;
		strsep(&rest, ":");
		const char *controllers = strsep(&rest, ":");
		if (rest && (controller ? has_word(controllers, controller) : !*controllers)) {
			snprintf(path, PATH_MAX, "%s", strsep(&rest, "\n"));
			return true;
		}
	}
	return false;
}

static int open_below_mount(struct libmnt_fs *mount, const char *controller, const char *path)
{
	const char *options = mnt_fs_get_fs_options(mount);
	if (strcmp(mnt_fs_get_fstype(mount), controller ? "cgroup" : "cgroup2") != 0 ||
	    (controller && !(options && has_word(options, controller))))
		return -1;
	/* A container may be given only its own part of the hierarchy. */
	const char *root = mnt_fs_get_root(mount);
	size_t size = strcmp(root, "/") ? strlen(root) : 0;
	char full[2 * PATH_MAX];
	if (strncmp(path, root, size) != 0 || (path[size] && path[size] != '/'))
		return -1;
	snprintf(full, sizeof full, "%s%s", mnt_fs_get_target(mount), path + size);
	return open(full, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

static int open_cgroup(const char *controller, const char *path)
{
	struct libmnt_table *table = mnt_new_table_from_file("/proc/self/mountinfo");
	struct libmnt_iter *position = mnt_new_iter(MNT_ITER_BACKWARD);
	struct libmnt_fs *mount;
	int dir = -1;
	while (dir < 0 && table && position && mnt_table_next_fs(table, position, &mount) == 0)
		dir = open_below_mount(mount, controller, path);
	mnt_free_iter(position);
	mnt_unref_table(table);
	return dir;
}

/* Controllers that are mounted together share one entry. */
static bool add_hierarchy(struct cgroup *own, enum controller controller, const char *name)
{
	char path[PATH_MAX];
	struct stat added, known;
	auto_close int dir = find_own_path(name, path) ? open_cgroup(name, path) : -1;
	if (dir < 0 || fstat(dir, &added) < 0)
		return false;
	int index = 0;
	while (index < own->count &&
	       (fstat(own->dirs[index], &known) < 0 || known.st_dev != added.st_dev))
		index++;
	if (index == own->count)
		own->dirs[own->count++] = take_fd(&dir);
	own->index[controller] = index;
	if (!name)
		own->unified = index;
	return true;
}

static int open_v1(struct cgroup *own, struct error *err)
{
	static const char *const names[CONTROLLER_COUNT] = { "memory", "pids", "cpu", "cpuacct" };
	for (int controller = 0; controller < CONTROLLER_COUNT; controller++) {
		/* A hybrid host's v2 hierarchy also tells how long a box waited for a CPU. */
		if (controller == CONTROLLER_USAGE && add_hierarchy(own, controller, NULL))
			continue;
		if (!add_hierarchy(own, controller, names[controller]))
			return fail(err,
				    "the %s cgroup controller is not mounted; mount it, or boot "
				    "with cgroup v2",
				    names[controller]);
	}
	return 0;
}

/* A process that has ended counts too, as there is nothing of it to disturb. */
static bool is_pool_process(const char *pid)
{
	static const char *const names[] = { "squashbox\n", "squashbox-fcgi\n", "multiwatch\n",
					     "spawn-fcgi\n" };
	char path[64];
	auto_buffer struct buffer name = { 0 };
	struct error ignored;
	snprintf(path, sizeof path, "/proc/%s/comm", pid);
	if (strtol(pid, NULL, 10) == getpid() || file_read(AT_FDCWD, path, 64, &name, &ignored) < 0)
		return strcmp(pid, "0") != 0; /* 0 is a process of another PID namespace */
	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (strcmp(buffer_text(&name), names[i]) == 0)
			return true;
	return false;
}

static int move_to_leaf(int dir, bool is_container, struct error *err)
{
	auto_buffer struct buffer list = { 0 };
	if (file_read(dir, "cgroup.procs", 16 * MIB, &list, err) < 0)
		return -1;
	for (size_t i = 0; i < list.size; i++)
		if (list.data[i] == '\n')
			list.data[i] = '\0';
	for (size_t at = 0; at < list.size && !is_container; at += strlen(list.data + at) + 1)
		if (!is_pool_process(list.data + at))
			return fail_as(err, ERROR_FORBIDDEN,
				       "this cgroup is shared with process %s; " DELEGATE_FIX,
				       list.data + at);
	if (mkdirat(dir, LEAF, 0755) < 0 && errno != EEXIST)
		return fail_errno(err,
				  "create a cgroup (a container needs /sys/fs/cgroup writable)");
	for (size_t at = 0; at < list.size; at += strlen(list.data + at) + 1)
		if (file_set(dir, LEAF "/cgroup.procs", err, "%s", list.data + at) < 0 &&
		    err->errnum != ESRCH)
			return -1;
	return 0;
}

static int check_controllers(int dir, struct error *err)
{
	static const char *const names[] = { "memory", "pids", "cpu" };
	auto_buffer struct buffer offered = { 0 };
	if (file_read(dir, "cgroup.controllers", 4 * KIB, &offered, err) < 0)
		return -1;
	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (!has_word(buffer_text(&offered), names[i]))
			return fail_as(err, ERROR_FORBIDDEN,
				       "this cgroup lacks the %s controller; " DELEGATE_FIX,
				       names[i]);
	return 0;
}

static int open_v2(struct cgroup *own, struct error *err)
{
	char path[PATH_MAX];
	if (!find_own_path(NULL, path))
		return fail(err, "the kernel has no memory cgroup; boot with cgroup v2");
	char *last = strrchr(path, '/');
	if (last && strcmp(last + 1, LEAF) == 0)
		last[last == path] = '\0';
	int dir = open_cgroup(NULL, path);
	if (dir < 0)
		return fail(err, "cgroup v2 is not mounted; mount it on /sys/fs/cgroup");
	*own = (struct cgroup){ .count = 1, .dirs = { dir }, .unified = 0 };
	if (check_controllers(dir, err) < 0)
		return -1;
	/* The host's root is the one cgroup that may hold both processes and limited children. */
	bool is_host_root = faccessat(dir, "cgroup.type", F_OK, 0) < 0;
	/* A supervisor may start another launcher between the move and the write. */
	for (int tries = 1;; tries++) {
		if (!is_host_root && move_to_leaf(dir, strcmp(path, "/") == 0, err) < 0)
			return -1;
		if (hierarchy_enable(own, err) == 0)
			return 0;
		if (err->errnum != EBUSY || tries == 100)
			return -1;
		usleep(10000);
	}
}

int hierarchy_open(struct cgroup *own, struct error *err)
{
	char path[PATH_MAX];
	*own = (struct cgroup){ .unified = -1 };
	if ((find_own_path("memory", path) ? open_v1(own, err) : open_v2(own, err)) == 0)
		return 0;
	cgroup_close(own);
	return -1;
}

int hierarchy_enable(const struct cgroup *cgroup, struct error *err)
{
	if (!cgroup_is_v2(cgroup, CONTROLLER_MEMORY))
		return 0;
	return file_set(cgroup->dirs[0], "cgroup.subtree_control", err, "+memory +pids +cpu");
}

int64_t hierarchy_memory_bytes(const struct cgroup *own)
{
	int64_t bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
	bool is_v2 = cgroup_is_v2(own, CONTROLLER_MEMORY);
	auto_buffer struct buffer above = { 0 };
	/* v1 states the limit in force. On v2, go up until there is no such file. */
	for (;; buffer_append_text(&above, "../")) {
		char path[PATH_MAX];
		auto_buffer struct buffer text = { 0 };
		struct error ignored;
		snprintf(path, sizeof path, "%s%s", buffer_text(&above),
			 is_v2 ? "memory.max" : "memory.stat");
		if (above.failed ||
		    file_read(cgroup_dir(own, CONTROLLER_MEMORY), path, MIB, &text, &ignored) < 0)
			return bytes;
		int64_t limit = labelled_number(buffer_text(&text),
						is_v2 ? "" : "hierarchical_memory_limit ");
		if (limit > 0)
			bytes = least(bytes, limit);
		if (!is_v2)
			return bytes;
	}
}

void cgroup_close(struct cgroup *cgroup)
{
	for (int i = 0; i < cgroup->count; i++)
		close_fd(&cgroup->dirs[i]);
	cgroup->count = 0;
}
