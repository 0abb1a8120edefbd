#include "engine/problems/stored/rebuilds.h"

#include <sodium.h>

#include "engine/problems/builds.h"
#include "engine/problems/stored/new_file.h"
#include "lib/scope.h"

static bool is_installed(json_object *built, const struct catalog *catalog)
{
	char mark[BUNDLE_MARK_SIZE];
	struct error ignored;
	for (const struct language *each = NULL; (each = catalog_next(catalog, "", each));)
		if (strcmp(each->id, json_text_at(built, "language", "")) == 0 &&
		    strcmp(each->version, json_text_at(built, "version", "")) == 0 &&
		    bundle_mark(each, mark, &ignored) == 0 &&
		    strcmp(mark, json_text_at(built, "bundle", "")) == 0)
			return true;
	return false;
}

static void drop_if_stale(json_object *program, const struct catalog *catalog)
{
	if (json_at(program, "built") && !is_installed(json_at(program, "built"), catalog))
		json_object_object_del(program, "built");
}

void rebuilds_drop_stale(json_object *description, const struct catalog *catalog)
{
	json_object *lists[] = { json_at(description, "checkers"),
				 json_at(description, "programs") };
	for (size_t list = 0; list < COUNT_OF(lists); list++)
		for (size_t i = 0; i < json_count(lists[list]); i++)
			drop_if_stale(json_object_array_get_idx(lists[list], i), catalog);
	drop_if_stale(json_at(description, "interactor"), catalog);
}

struct supply {
	struct rebuilds *rebuilds;
	struct caller *caller;
	int dir;
	const struct problem_id *id;
};

static void mix(crypto_generichash_state *state, struct bytes part)
{
	crypto_generichash_update(state, (const unsigned char *)&part.size, sizeof part.size);
	crypto_generichash_update(state, (const unsigned char *)part.data, part.size);
}

static void mix_texts(crypto_generichash_state *state, struct strings texts)
{
	mix(state, (struct bytes){ (const char *)&texts.count, sizeof texts.count });
	for (size_t i = 0; i < texts.count; i++)
		mix(state, text_bytes(texts.items[i]));
}

/* The name covers all that decides what comes out, so any revision and any node may use it. */
static int name_part(const struct program *program, char part[static ENTRY_NAME_SIZE],
		     struct error *err)
{
	char mark[BUNDLE_MARK_SIZE], hex[2 * PROBLEM_DIGEST_SIZE + 1];
	if (bundle_mark(program->language, mark, err) < 0)
		return -1;
	crypto_generichash_state state;
	unsigned char digest[PROBLEM_DIGEST_SIZE];
	crypto_generichash_init(&state, NULL, 0, sizeof digest);
	mix_texts(&state, (struct strings){ (const char *[]){ mark, program->language->id }, 2 });
	mix_texts(&state, program->compile_args);
	mix_texts(&state, program->env);
	mix_texts(&state, program->commands[STAGE_COMPILE]);
	for (size_t i = 0; i < program->files.count; i++) {
		mix(&state, text_bytes(program->files.items[i].name));
		mix(&state, program->files.items[i].content);
	}
	crypto_generichash_final(&state, digest, sizeof digest);
	snprintf(part, ENTRY_NAME_SIZE, PART_BUILT "%s",
		 sodium_bin2hex(hex, sizeof hex, digest, sizeof digest));
	return 0;
}

static bool read_file(const struct problem_file *source, json_object *item, struct arena *arena,
		      struct job_file *file)
{
	struct error ignored;
	file->executable = json_object_get_boolean(json_at(item, "executable"));
	file->range = (struct file_range){ true, source->fd,
					   json_object_get_int64(json_at(item, "offset")),
					   json_object_get_int64(json_at(item, "size")) };
	return problem_file_holds(source, file->range.offset, file->range.size) &&
	       file_name_check(arena, text_bytes(json_text_at(item, "name", "")), &file->name,
			       &ignored) == 0;
}

/* A build beside a problem is a problem file whose description is a `built`. */
static bool load(const struct supply *supply, const char *part, struct program *program)
{
	char name[ENTRY_NAME_SIZE];
	struct rebuilds *rebuilds = supply->rebuilds;
	auto_problem_file struct problem_file source = PROBLEM_FILE_EMPTY;
	auto_json json_object *built = NULL;
	struct error ignored;
	int fd = problems_open_file(supply->dir, problems_file_name(supply->id, part, name),
				    O_RDONLY);
	if (problem_file_open(&source, fd, &ignored) < 0 ||
	    problem_file_check(&source, &ignored) < 0 ||
	    problem_file_read(&source, SECTION_DESCRIPTION, &built, &ignored) < 0)
		return false;
	json_object *list = json_at(built, "files");
	struct job_files files = { arena_array(&rebuilds->arena, json_count(list),
					       sizeof *files.items),
				   json_count(list) };
	for (size_t i = 0; i < files.count; i++)
		if (!files.items || !read_file(&source, json_object_array_get_idx(list, i),
					       &rebuilds->arena, &files.items[i]))
			return false;
	buffer_append(&rebuilds->files, &source.fd, sizeof source.fd);
	if (rebuilds->files.failed)
		return false;
	take_fd(&source.fd);
	program->built = files;
	return true;
}

static int open_new(const struct supply *supply, struct new_file *file, struct error *err)
{
	auto_close int lock = problems_lock(supply->dir, err);
	return lock < 0 ? -1 : new_file_open(file, supply->dir, supply->id, err);
}

static int compile_and_keep(const struct supply *supply, const struct program *program,
			    const char *role, const char *part, struct error *err)
{
	auto_new_file struct new_file file = NEW_FILE_EMPTY;
	if (open_new(supply, &file, err) < 0)
		return -1;
	auto_writer struct problem_writer writer = { .fd = file.fd };
	auto_json json_object *built = NULL, *summary = json_object_new_object();
	int made = builds_make(supply->caller, program, role, &writer, &built, err);
	if (made <= 0 || writer_finish(&writer, built, summary, err) < 0)
		return made ? -1 : 0;
	auto_close int lock = problems_lock(supply->dir, err);
	if (lock < 0)
		return -1;
	return problems_have(supply->dir, supply->id) ? new_file_put(&file, part, err) : 0;
}

/* If the build cannot be kept, as on a full disk, judgements compile through the usual cache. */
static int supply_one(const struct supply *supply, const struct program *program, const char *role,
		      struct error *err)
{
	if (program->built.count || !program_is_compiled(program))
		return 0;
	char part[ENTRY_NAME_SIZE];
	if (name_part(program, part, err) < 0)
		return -1;
	if (load(supply, part, (struct program *)program))
		return 0;
	if (compile_and_keep(supply, program, role, part, err) < 0)
		return err->kind == ERROR_NO_SPACE || err->errnum == EROFS ? 0 : -1;
	load(supply, part, (struct program *)program);
	return 0;
}

int rebuilds_supply(struct rebuilds *rebuilds, struct caller *caller, int dir,
		    const struct problem_id *id, struct description *description, struct error *err)
{
	const struct supply supply = { rebuilds, caller, dir, id };
	const struct judging *judging = &description->judging;
	for (size_t i = 0; i < judging->checker_count; i++)
		if (supply_one(&supply, &judging->checkers[i].program, "the checker", err) < 0)
			return -1;
	for (size_t i = 0; i < judging->group_count; i++)
		if (judging->groups[i].grader &&
		    supply_one(&supply, judging->groups[i].grader, "the grader", err) < 0)
			return -1;
	return judging->interactor
		       ? supply_one(&supply, &judging->interactor->program, "the interactor", err)
		       : 0;
}

void rebuilds_free(struct rebuilds *rebuilds)
{
	int *files = (int *)rebuilds->files.data;
	for (size_t i = 0; i < rebuilds->files.size / sizeof *files; i++)
		close_fd(&files[i]);
	buffer_free(&rebuilds->files);
	arena_free(&rebuilds->arena);
}
