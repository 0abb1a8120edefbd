#include "engine/problems/stored/folder.h"

#include <ctype.h>
#include <sodium.h>
#include <sys/file.h>

#include "engine/problems/writer.h"
#include "lib/scope.h"

#define PREFIX "problem." /* the launcher knows it too */
#define LOCK_FILE PREFIX "lock"

struct problem_owner problem_owner_of(const struct key *key)
{
	struct problem_owner owner = { 0 };
	unsigned char digest[PROBLEM_DIGEST_SIZE];
	snprintf(owner.name, sizeof owner.name, "%s", key->name);
	problem_digest(text_bytes(key->id), digest);
	sodium_bin2hex(owner.mark, sizeof owner.mark, digest, sizeof owner.mark / 2);
	return owner;
}

bool problem_owners_equal(const struct problem_owner *a, const struct problem_owner *b)
{
	return strcmp(a->name, b->name) == 0 && strcmp(a->mark, b->mark) == 0;
}

bool problem_ids_equal(const struct problem_id *a, const struct problem_id *b)
{
	return strcmp(a->name, b->name) == 0 && problem_owners_equal(&a->owner, &b->owner);
}

static bool is_problem_name(const char *name)
{
	bool valid = isalnum((unsigned char)*name) && strlen(name) < PROBLEM_NAME_SIZE;
	for (const char *letter = name; *letter; letter++)
		valid &= isalnum((unsigned char)*letter) || strchr("._-", *letter);
	return valid;
}

int problem_id_make(struct problem_id *id, const struct key *key, const char *name,
		    struct error *err)
{
	if (!is_problem_name(name))
		return fail_invalid(err, "a problem's name is up to 100 letters, digits and signs "
					 "from ._- and starts with no sign");
	*id = (struct problem_id){ .owner = problem_owner_of(key) };
	snprintf(id->name, sizeof id->name, "%s", name);
	return 0;
}

int fail_no_problem(struct error *err, const char *name)
{
	return fail_as(err, ERROR_NOT_FOUND, "there is no problem '%.160s'", name);
}

char *problems_file_name(const struct problem_id *id, const char *part,
			 char out[static ENTRY_NAME_SIZE])
{
	snprintf(out, ENTRY_NAME_SIZE, PREFIX "%s+%s+%s%s%.64s", id->owner.name, id->owner.mark,
		 id->name, *part ? "+" : "", part);
	return out;
}

static bool parse_name(const char *file_name, struct folder_entry *entry)
{
	struct problem_id *id = &entry->id;
	*entry = (struct folder_entry){ 0 };
	return sscanf(file_name, PREFIX "%48[^+]+%16[0-9a-f]+%100[^+]+%64s", id->owner.name,
		      id->owner.mark, id->name, entry->part) >= 3 &&
	       key_name_is_valid(id->owner.name) && is_problem_name(id->name) &&
	       strcmp(problems_file_name(id, entry->part, entry->file_name), file_name) == 0;
}

bool problems_next(DIR *listing, struct folder_entry *entry)
{
	for (const struct dirent *found; listing && (found = readdir(listing));)
		if (parse_name(found->d_name, entry))
			return true;
	return false;
}

bool entry_is_part(const struct folder_entry *entry, const char *start)
{
	return strncmp(entry->part, start, strlen(start)) == 0;
}

int problems_open_file(int dir, const char *file_name, int access)
{
	auto_close int file = openat(dir, file_name, access | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	struct stat status;
	if (file < 0 || fstat(file, &status) < 0)
		return -1;
	errno = EINVAL;
	return S_ISREG(status.st_mode) ? take_fd(&file) : -1;
}

int problems_create_file(int dir, const char *file_name)
{
	auto_close int file = openat(dir, file_name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	struct stat folder;
	if (file < 0)
		return -1;
	if (fchmod(file, 0600) == 0 && fstat(dir, &folder) == 0 &&
	    (folder.st_uid == geteuid() || fchown(file, folder.st_uid, folder.st_gid) == 0))
		return take_fd(&file);
	unlinkat(dir, file_name, 0);
	return -1;
}

int problems_lock(int dir, struct error *err)
{
	auto_close int lock = problems_open_file(dir, LOCK_FILE, O_RDWR);
	if (lock < 0 && errno == ENOENT && (lock = problems_create_file(dir, LOCK_FILE)) < 0 &&
	    errno == EEXIST)
		lock = problems_open_file(dir, LOCK_FILE, O_RDWR);
	if (lock >= 0 && TEMP_FAILURE_RETRY(flock(lock, LOCK_EX)) == 0)
		return take_fd(&lock);
	error_set_errno(err, "lock the folder of problems");
	return fail_if_full(err);
}

int problems_sync(int dir, struct error *err)
{
	return fsync(dir) < 0 ? fail_errno(err, "flush the folder of problems") : 0;
}

int problems_open(int dir, const struct problem_id *id, struct problem_file *file,
		  struct error *err)
{
	char name[ENTRY_NAME_SIZE];
	*file = PROBLEM_FILE_EMPTY;
	int fd = problems_open_file(dir, problems_file_name(id, "", name), O_RDONLY);
	if (fd < 0 && errno == ENOENT)
		return fail_no_problem(err, id->name);
	if (fd < 0)
		return fail_errno(err, "open the problem '%s'", id->name);
	return problem_file_open(file, fd, err) < 0 ? fail_context(err, "problem '%s'", id->name)
						    : 0;
}

bool problems_have(int dir, const struct problem_id *id)
{
	char name[ENTRY_NAME_SIZE];
	struct stat status;
	return fstatat(dir, problems_file_name(id, "", name), &status, AT_SYMLINK_NOFOLLOW) == 0;
}

static int by_name(const void *a, const void *b)
{
	const struct problem_id *first = a, *second = b;
	int order = strcmp(first->name, second->name);
	return order ? order : strcmp(first->owner.name, second->owner.name);
}

int problems_list(int dir, struct buffer *ids, struct error *err)
{
	auto_dir DIR *listing = open_listing(dir, ".");
	if (!listing)
		return fail_errno(err, "list the problems");
	for (struct folder_entry entry; problems_next(listing, &entry);)
		if (!*entry.part)
			buffer_append(ids, &entry.id, sizeof entry.id);
	if (ids->size)
		qsort(ids->data, ids->size / sizeof(struct problem_id), sizeof(struct problem_id),
		      by_name);
	return ids->failed ? fail_memory(err) : 0;
}

void problems_remove_parts(int dir, const struct problem_id *id, const char *start)
{
	auto_dir DIR *listing = open_listing(dir, ".");
	for (struct folder_entry entry; problems_next(listing, &entry);)
		if (problem_ids_equal(&entry.id, id) && entry_is_part(&entry, start))
			unlinkat(dir, entry.file_name, 0);
}

/* The sharing goes first, so that a crash cannot leave it to a later problem of the same name. */
int problems_remove(int dir, const struct problem_id *id, struct error *err)
{
	char name[ENTRY_NAME_SIZE];
	if (!problems_have(dir, id))
		return fail_no_problem(err, id->name);
	auto_close int lock = problems_lock(dir, err);
	if (lock < 0)
		return -1;
	problems_remove_parts(dir, id, PART_SHARED);
	problems_remove_parts(dir, id, PART_BUILT);
	if (unlinkat(dir, problems_file_name(id, "", name), 0) < 0)
		return errno == ENOENT ? fail_no_problem(err, id->name)
				       : fail_errno(err, "remove the problem '%s'", id->name);
	return problems_sync(dir, err);
}

static int move_part(int dir, const struct problem_id *from, const struct problem_id *to,
		     const char *part)
{
	char old[ENTRY_NAME_SIZE], new[ENTRY_NAME_SIZE];
	return renameat(dir, problems_file_name(from, part, old), dir,
			problems_file_name(to, part, new));
}

int problems_move(int dir, const struct problem_id *id, const struct problem_owner *to,
		  struct error *err)
{
	struct problem_id moved = *id;
	moved.owner = *to;
	auto_close int lock = problems_lock(dir, err);
	if (lock < 0)
		return -1;
	if (problems_have(dir, &moved))
		return fail_as(err, ERROR_CONFLICT, "the key %s has a problem '%s' already",
			       to->name, id->name);
	problems_remove_parts(dir, &moved, PART_SHARED);
	problems_remove_parts(dir, id, PART_BUILT);
	if (move_part(dir, id, &moved, "") < 0 ||
	    (move_part(dir, id, &moved, PART_SHARED) < 0 && errno != ENOENT))
		return fail_errno(err, "move the problem '%s'", id->name);
	return problems_sync(dir, err);
}
