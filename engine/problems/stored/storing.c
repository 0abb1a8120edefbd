#include "engine/problems/stored/storing.h"

#include <inttypes.h>
#include <sys/statvfs.h>

#include "engine/problems/stored/sharing.h"
#include "lib/scope.h"

#define MAX_IMPORTS 32
#define SPARE_BYTES (128 * MIB)
#define MAX_AHEAD_BYTES (16 * MIB)

struct holdings {
	int64_t problems, imports, bytes;
};

static bool adds_another(const struct new_file *own, const struct folder_entry *import)
{
	return strcmp(import->id.name, own->id.name) != 0 && !problems_have(own->dir, &import->id);
}

/* What the key has besides this import and the problem that it replaces. Hold the lock. */
static int measure(const struct new_file *own, struct holdings *holdings, struct error *err)
{
	auto_dir DIR *listing = open_listing(own->dir, ".");
	if (!listing)
		return fail_errno(err, "list the problems");
	*holdings = (struct holdings){ 0 };
	struct stat status;
	for (struct folder_entry entry; problems_next(listing, &entry);) {
		bool is_new = entry_is_part(&entry, PART_NEW);
		if (!problem_owners_equal(&entry.id.owner, &own->id.owner) ||
		    strcmp(entry.file_name, own->name) == 0 ||
		    (!is_new && strcmp(entry.id.name, own->id.name) == 0) ||
		    fstatat(own->dir, entry.file_name, &status, AT_SYMLINK_NOFOLLOW) < 0)
			continue;
		holdings->imports += is_new;
		holdings->bytes += status.st_size;
		holdings->problems += !*entry.part || (is_new && adds_another(own, &entry));
	}
	return 0;
}

/* The last of the disk is left to stored jobs and to the log, which often share it. */
static int check_disk(const struct storing *storing, int64_t more_bytes, struct error *err)
{
	struct statvfs disk;
	if (fstatvfs(storing->file.dir, &disk) < 0 || !disk.f_blocks)
		return 0;
	int64_t spare = least((int64_t)(disk.f_blocks * disk.f_frsize) / 8, SPARE_BYTES);
	return more_bytes > (int64_t)(disk.f_bavail * disk.f_frsize) - spare
		       ? fail_as(err, ERROR_NO_SPACE, "the disk is full")
		       : 0;
}

/* Raises one of the three parts to `bytes`. It claims ahead, as a claim reads the whole folder. */
static int claim(struct storing *storing, int64_t *part, int64_t bytes, struct error *err)
{
	int64_t more = greatest(bytes - *part, 0);
	*part += more;
	int64_t needed = storing->upload_bytes + storing->spool_bytes + storing->file_bytes;
	if (needed <= storing->claimed_bytes)
		return 0;
	struct holdings holdings;
	auto_close int lock = problems_lock(storing->file.dir, err);
	if (lock < 0 || measure(&storing->file, &holdings, err) < 0)
		return -1;
	int64_t most_mb = storing->settings->max_problems_mb, room = most_mb * MIB - holdings.bytes;
	if (needed > room)
		return fail_as(err, ERROR_QUOTA,
			       "this key's problems and imports may take %" PRId64
			       " MiB (max_problems_mb); delete some",
			       most_mb);
	if (check_disk(storing, more, err) < 0)
		return -1;
	storing->claimed_bytes = least(needed + least(needed / 8 + 4 * KIB, MAX_AHEAD_BYTES), room);
	if (ftruncate(storing->file.fd, storing->claimed_bytes) == 0)
		return 0;
	error_set_errno(err, "write the problem's file");
	return fail_if_full(err);
}

static int claim_file(void *storing, int64_t bytes, struct error *err)
{
	return claim(storing, &((struct storing *)storing)->file_bytes, bytes, err);
}

static int claim_spool(void *storing, int64_t bytes, struct error *err)
{
	return claim(storing, &((struct storing *)storing)->spool_bytes, bytes, err);
}

int storing_expect_upload(void *storing, int64_t bytes, struct error *err)
{
	return claim(storing, &((struct storing *)storing)->upload_bytes, bytes, err);
}

int storing_begin(struct storing *storing, int dir, const struct key *key, const char *name,
		  struct error *err)
{
	*storing = (struct storing){ .settings = &key->settings, .file = NEW_FILE_EMPTY };
	struct problem_id id;
	struct holdings holdings;
	if (problem_id_make(&id, key, name, err) < 0)
		return -1;
	new_files_sweep(dir);
	auto_close int lock = problems_lock(dir, err);
	if (lock < 0 || new_file_open(&storing->file, dir, &id, err) < 0 ||
	    measure(&storing->file, &holdings, err) < 0)
		return -1;
	if (holdings.problems >= key->settings.max_problems && !problems_have(dir, &id))
		return fail_as(err, ERROR_QUOTA,
			       "this key may store %" PRId64 " problems (max_problems)",
			       key->settings.max_problems);
	if (holdings.imports >= MAX_IMPORTS)
		return fail_as(err, ERROR_BUSY, "this key may import %d problems at once",
			       MAX_IMPORTS);
	storing->writer = (struct problem_writer){ .fd = storing->file.fd,
						   .reserve = claim_file,
						   .context = storing };
	return 0;
}

void storing_end(struct storing *storing)
{
	writer_free(&storing->writer);
	if (storing->settings)
		new_file_close(&storing->file);
}

int storing_scratch(struct storing *storing, struct error *err)
{
	auto_new_file struct new_file file = NEW_FILE_EMPTY;
	auto_close int lock = problems_lock(storing->file.dir, err);
	if (lock < 0 || new_file_open(&file, storing->file.dir, &storing->file.id, err) < 0)
		return -1;
	/* Under the lock, so that no other import counts it. */
	unlinkat(file.dir, file.name, 0);
	return take_fd(&file.fd);
}

int storing_import(struct storing *storing, struct caller *caller, int source,
		   const struct problem_options *options, struct error *err)
{
	struct package_limits limits = package_limits_from(storing->settings);
	limits.before_spooling = claim_spool;
	limits.context = storing;
	auto_package struct package *package = NULL;
	auto_json json_object *draft = NULL;
	auto_close int spool = storing_scratch(storing, err);
	if (spool < 0 ||
	    problem_draft(caller, source, spool, &limits, options, &package, &draft, err) < 0)
		return -1;
	struct builder builder = { .caller = caller,
				   .catalog = options->import.catalog,
				   .writer = &storing->writer };
	return builder_run(&builder, draft, package, err);
}

/* Every format has it in the same place, and a damaged file may still have it. */
static int64_t last_revision(int dir, const struct problem_id *id)
{
	auto_problem_file struct problem_file file = PROBLEM_FILE_EMPTY;
	struct error ignored;
	bool is_whole = problems_open(dir, id, &file, &ignored) == 0;
	int64_t revision = file.header.revision;
	return revision > 0 && revision < (is_whole ? INT64_MAX : INT32_MAX) ? revision : 0;
}

int storing_commit(struct storing *storing, json_object *sharing, struct error *err)
{
	struct new_file *file = &storing->file;
	/* The bulk goes to the disk before others are made to wait. */
	auto_close int lock = new_file_flush(file, err) < 0 ? -1 : problems_lock(file->dir, err);
	if (lock < 0)
		return -1;
	storing->replaced = problems_have(file->dir, &file->id);
	if (!storing->replaced)
		problems_remove_parts(file->dir, &file->id, PART_SHARED);
	if (writer_set_revision(&storing->writer, last_revision(file->dir, &file->id) + 1, err) <
		    0 ||
	    (sharing && sharing_write(file->dir, &file->id, sharing, err) < 0) ||
	    new_file_put(file, "", err) < 0)
		return -1;
	problems_remove_parts(file->dir, &file->id, PART_BUILT);
	return 0;
}

struct problem_file storing_result(const struct storing *storing)
{
	struct stat status = { 0 };
	fstat(storing->file.fd, &status);
	return (struct problem_file){ storing->file.fd, storing->writer.header, status.st_size };
}
