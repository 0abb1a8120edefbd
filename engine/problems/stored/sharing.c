#include "engine/problems/stored/sharing.h"

#include "engine/problems/stored/new_file.h"
#include "engine/problems/writer.h"
#include "lib/scope.h"

/* {"format": 1, "all": false, "keys": {NAME: MARK}} */
#define SHARING_FORMAT 1
#define MAX_SHARING_BYTES (16 * MIB)
#define MAX_SHARING_VALUES 1000000

static int add_key(json_object *sharing, const struct key *keys, const char *name,
		   struct error *err)
{
	if (strcmp(name, SHARED_WITH_ALL) == 0) {
		json_add_bool(sharing, "all", true);
		return 0;
	}
	const struct key *key = key_name_is_valid(name) ? keys_find(keys, name) : NULL;
	if (!key)
		return fail_invalid(err, "there is no key '%.80s' to share with", name);
	json_add_text(json_at(sharing, "keys"), name, problem_owner_of(key).mark);
	return 0;
}

int sharing_make(const struct key *keys, struct strings names, json_object **sharing,
		 struct error *err)
{
	*sharing = json_object_new_object();
	json_add_int(*sharing, "format", SHARING_FORMAT);
	json_add_bool(*sharing, "all", false);
	if (!json_add(*sharing, "keys", json_object_new_object()))
		return fail_memory(err);
	for (size_t i = 0; i < names.count; i++)
		if (add_key(*sharing, keys, names.items[i], err) < 0)
			return -1;
	return 0;
}

int sharing_parse(const struct key *keys, const char *names, json_object **sharing,
		  struct error *err)
{
	int status = sharing_make(keys, (struct strings){ 0 }, sharing, err);
	for (size_t size; status == 0 && (size = settings_next_item(&names)); names += size) {
		auto_free char *name = strndup(names, size);
		status = name ? add_key(*sharing, keys, name, err) : fail_memory(err);
	}
	return status;
}

static bool is_for_all(json_object *sharing)
{
	return json_object_get_boolean(json_at(sharing, "all"));
}

int sharing_write(int dir, const struct problem_id *id, json_object *sharing, struct error *err)
{
	/* Taking a problem back needs no room on the disk. */
	if (!is_for_all(sharing) && !json_object_object_length(json_at(sharing, "keys"))) {
		char name[ENTRY_NAME_SIZE];
		if (unlinkat(dir, problems_file_name(id, PART_SHARED, name), 0) < 0 &&
		    errno != ENOENT)
			return fail_errno(err, "end the sharing of '%s'", id->name);
		return problems_sync(dir, err);
	}
	auto_new_file struct new_file file = NEW_FILE_EMPTY;
	struct bytes text = json_serialise(sharing);
	if (!text.data)
		return fail_memory(err);
	if (new_file_open(&file, dir, id, err) < 0)
		return -1;
	if (write_all(file.fd, text.data, text.size) == 0)
		return new_file_put(&file, PART_SHARED, err);
	error_set_errno(err, "share '%s'", id->name);
	return fail_if_full(err);
}

int sharing_change(int dir, const struct problem_id *id, json_object *sharing, struct error *err)
{
	auto_close int lock = problems_lock(dir, err);
	if (lock < 0)
		return -1;
	return problems_have(dir, id) ? sharing_write(dir, id, sharing, err)
				      : fail_no_problem(err, id->name);
}

/* What cannot be read shares with nobody. */
static json_object *read_sharing(int dir, const struct problem_id *id)
{
	char name[ENTRY_NAME_SIZE];
	auto_close int file =
		problems_open_file(dir, problems_file_name(id, PART_SHARED, name), O_RDONLY);
	auto_buffer struct buffer text = { 0 };
	auto_json json_object *sharing = NULL;
	struct error ignored;
	bool is_known = file >= 0 && fd_read(file, MAX_SHARING_BYTES, &text, &ignored) == 0 &&
			json_parse(&text, MAX_SHARING_VALUES, 4, &sharing, &ignored) == 0 &&
			json_object_get_int(json_at(sharing, "format")) == SHARING_FORMAT;
	return is_known ? json_object_get(sharing) : NULL;
}

static bool names_key(json_object *sharing, const struct problem_owner *user)
{
	json_object *mark = json_object_object_get(json_at(sharing, "keys"), user->name);
	return mark && strcmp(json_object_get_string(mark), user->mark) == 0;
}

bool sharing_admits(int dir, const struct problem_id *id, const struct problem_owner *user)
{
	auto_json json_object *sharing = read_sharing(dir, id);
	return is_for_all(sharing) || names_key(sharing, user);
}

json_object *sharing_names(int dir, const struct problem_id *id, const struct key *keys)
{
	auto_json json_object *sharing = read_sharing(dir, id);
	json_object *names = json_object_new_array();
	if (is_for_all(sharing))
		json_add_text(names, NULL, SHARED_WITH_ALL);
	for (const struct key *key = keys; sharing && key; key = key->next) {
		struct problem_owner user = problem_owner_of(key);
		if (names_key(sharing, &user))
			json_add_text(names, NULL, key->name);
	}
	return names;
}

const struct key *problem_find_owner(const struct key *keys, const struct problem_owner *owner)
{
	const struct key *key = keys_find(keys, owner->name);
	return key && strcmp(problem_owner_of(key).mark, owner->mark) == 0 ? key : NULL;
}

static bool is_usable(int dir, const struct problem_id *id, const struct problem_owner *user)
{
	return (problem_owners_equal(&id->owner, user) || sharing_admits(dir, id, user)) &&
	       problems_have(dir, id);
}

/* `id` starts as the user's own. With `only`, no other key's problem is meant. */
static int find_shared(int dir, const struct key *keys, const char *only, struct problem_id *id,
		       struct error *err)
{
	const struct problem_owner user = id->owner;
	int count = 0;
	for (const struct key *key = keys; key; key = key->next) {
		if (only && strcmp(key->name, only) != 0)
			continue;
		struct problem_id other = *id;
		other.owner = problem_owner_of(key);
		if (!is_usable(dir, &other, &user))
			continue;
		if (count++)
			return fail_as(err, ERROR_CONFLICT,
				       "several keys share a problem of that name; ask for one "
				       "such as %s:%s or %s:%s",
				       id->owner.name, id->name, key->name, id->name);
		*id = other;
	}
	return count;
}

int problem_resolve(int dir, const struct key *keys, const struct key *user, const char *name,
		    struct problem_id *id, struct error *err)
{
	const char *colon = strchr(name, ':');
	char owner[KEY_NAME_SIZE + 1];
	snprintf(owner, sizeof owner, "%.*s", (int)strcspn(name, ":"), name);
	if (problem_id_make(id, user, colon ? colon + 1 : name, err) < 0)
		return fail_no_problem(err, name);
	if (!colon && problems_have(dir, id))
		return 0;
	int count = find_shared(dir, keys, colon ? owner : NULL, id, err);
	return count < 0 ? -1 : count ? 0 : fail_no_problem(err, name);
}
