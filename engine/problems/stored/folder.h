/* The folder of stored problems. Every file's name says whose it is:
 *
 *   problem.KEY+MARK+NAME               a problem; MARK stands for the key's id
 *   problem.KEY+MARK+NAME+shared        who else may use it
 *   problem.KEY+MARK+NAME+built-DIGEST  a program of it, compiled again for another bundle
 *   problem.KEY+MARK+NAME+new-RANDOM    one of those being written, locked while its writer lives
 *
 * Files are replaced by a rename, so reading needs no lock. Several nodes may share the folder.
 * Trust: workers write here, and root does too, so no link is followed and only plain files open.
 */
#pragma once

#include "engine/problems/file.h"
#include "lib/config/keys.h"
#include "lib/files.h"

#define PROBLEM_NAME_SIZE 101
#define KEY_MARK_SIZE 17
#define ENTRY_NAME_SIZE 256
#define PART_SHARED "shared"
#define PART_BUILT "built-"
#define PART_NEW "new-"

struct problem_owner {
	char name[KEY_NAME_SIZE], mark[KEY_MARK_SIZE];
};

struct problem_id {
	struct problem_owner owner;
	char name[PROBLEM_NAME_SIZE];
};

struct folder_entry {
	struct problem_id id;
	char part[ENTRY_NAME_SIZE]; /* "" for the problem itself */
	char file_name[ENTRY_NAME_SIZE];
};

struct problem_owner problem_owner_of(const struct key *key);
bool problem_owners_equal(const struct problem_owner *a, const struct problem_owner *b);
bool problem_ids_equal(const struct problem_id *a, const struct problem_id *b);
/* Fails unless `name` can be a problem's. */
[[nodiscard]] int problem_id_make(struct problem_id *id, const struct key *key, const char *name,
				  struct error *err);
/* ERROR_NOT_FOUND, in the same words whether it is missing or another's. Returns -1. */
int fail_no_problem(struct error *err, const char *name);

/* `part` is "" for the problem itself. Returns `out`. */
char *problems_file_name(const struct problem_id *id, const char *part,
			 char out[static ENTRY_NAME_SIZE]);
/* Moves to the next of our files in a listing of the folder. Returns false at the end. */
bool problems_next(DIR *listing, struct folder_entry *entry);
bool entry_is_part(const struct folder_entry *entry, const char *start);
/* These two return a descriptor, or -1 with errno set. A new file is the folder's owner's. */
int problems_open_file(int dir, const char *file_name, int access);
int problems_create_file(int dir, const char *file_name);
/* Every change is made under this lock. Returns a descriptor, whose closing releases it. */
[[nodiscard]] int problems_lock(int dir, struct error *err);
/* Makes renames and removals durable. */
[[nodiscard]] int problems_sync(int dir, struct error *err);

/* An error names the problem. Call problem_file_close even if this fails. */
[[nodiscard]] int problems_open(int dir, const struct problem_id *id, struct problem_file *file,
				struct error *err);
bool problems_have(int dir, const struct problem_id *id);
/* Appends a struct problem_id for every problem, in the order of their names. */
[[nodiscard]] int problems_list(int dir, struct buffer *ids, struct error *err);
/* Removes the problem's other files whose part starts so. Hold the lock. */
void problems_remove_parts(int dir, const struct problem_id *id, const char *start);
[[nodiscard]] int problems_remove(int dir, const struct problem_id *id, struct error *err);
/* Gives a problem to another key, with its sharing. ERROR_CONFLICT if that has one of the name. */
[[nodiscard]] int problems_move(int dir, const struct problem_id *id,
				const struct problem_owner *to, struct error *err);
