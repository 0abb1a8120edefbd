/* squashbox problem list, show, share, remove and move */
#include <stdio.h>
#include <stdlib.h>

#include "cli/problems/problems.h"
#include "engine/problems/stored/sharing.h"

const struct key *problem_call_key(const struct problem_call *call, struct error *err)
{
	const struct key *keys = call->viewer.keys;
	const struct key *key = call->key ? keys_find(keys, call->key) : keys;
	if (!key && call->key)
		error_set(err, ERROR_INVALID, "there is no key '%s'; see `squashbox key list`",
			  call->key);
	else if (!key)
		error_set(err, ERROR_INVALID,
			  "a problem belongs to a key; make one with `squashbox key add NAME`");
	else if (!call->key && key->next)
		error_set(err, ERROR_INVALID, "there are several keys; choose one with --key NAME");
	else
		return key;
	return NULL;
}

struct problem_ids {
	const struct problem_id *items;
	size_t count;
};

static int list_ids(const struct problem_call *call, struct buffer *room, struct problem_ids *ids,
		    struct error *err)
{
	if (call->viewer.dir >= 0 && problems_list(call->viewer.dir, room, err) < 0)
		return -1;
	*ids = (struct problem_ids){ (const struct problem_id *)room->data,
				     room->size / sizeof *ids->items };
	return 0;
}

static bool is_orphan(const struct problem_call *call, const struct problem_id *id)
{
	return !problem_find_owner(call->viewer.keys, &id->owner);
}

/* NAME, or KEY:NAME. A problem whose key was revoked counts only where no other does. */
static int find(const struct problem_call *call, const char *word, struct problem_id *found,
		struct error *err)
{
	const char *colon = strchr(word, ':'), *name = colon ? colon + 1 : word;
	const char *key = colon ? arena_printf(&call->cli->arena, "%.*s", (int)(colon - word), word)
				: call->key;
	auto_buffer struct buffer room = { 0 };
	struct problem_ids ids;
	if (list_ids(call, &room, &ids, err) < 0)
		return -1;
	const struct problem_id *best = NULL;
	for (size_t i = 0; i < ids.count; i++) {
		const struct problem_id *id = &ids.items[i];
		if (strcmp(id->name, name) != 0 || (key && strcmp(id->owner.name, key) != 0))
			continue;
		if (best && strcmp(best->owner.name, id->owner.name) != 0)
			return fail_invalid(
				err, "several keys have a problem '%s'; choose one with --key NAME",
				name);
		best = best && is_orphan(call, id) ? best : id;
	}
	if (!best)
		return fail_no_problem(err, word);
	*found = *best;
	return 0;
}

int problem_list(struct problem_call *call, struct error *err)
{
	if (call->key && !(call->viewer.user = problem_call_key(call, err)))
		return -1;
	auto_json json_object *list = call->viewer.dir < 0 ? json_object_new_array() : NULL;
	if (call->viewer.dir >= 0 && problem_view_all(&call->viewer, &list, err) < 0)
		return -1;
	return call->as_json ? cli_print_json(list, err) : problem_print_list(list, err);
}

int problem_show(struct problem_call *call, struct error *err)
{
	struct problem_id id;
	auto_json json_object *view = NULL;
	if (find(call, call->words.items[0], &id, err) < 0 ||
	    problem_view(&call->viewer, &id, &view, err) < 0)
		return -1;
	return call->as_json ? cli_print_json(view, err) : problem_print(view, err);
}

int problem_share(struct problem_call *call, struct error *err)
{
	if (!call->shared_with)
		return fail_invalid(err,
				    "share needs --with KEY,KEY, or --with '*' for every key, or "
				    "--with '' for none");
	auto_json json_object *sharing = NULL;
	if (sharing_parse(call->viewer.keys, call->shared_with, &sharing, err) < 0)
		return -1;
	for (size_t i = 0; i < call->words.count; i++) {
		struct problem_id id;
		if (find(call, call->words.items[i], &id, err) < 0 ||
		    sharing_change(call->viewer.dir, &id, sharing, err) < 0)
			return -1;
	}
	return 0;
}

int problem_remove(struct problem_call *call, struct error *err)
{
	for (size_t i = 0; i < call->words.count; i++) {
		struct problem_id id;
		if (find(call, call->words.items[i], &id, err) < 0 ||
		    problems_remove(call->viewer.dir, &id, err) < 0)
			return -1;
	}
	return 0;
}

static bool is_asked_for(const struct problem_call *call, const struct problem_id *id)
{
	bool found = !call->words.count;
	for (size_t i = 0; i < call->words.count; i++)
		found |= strcmp(call->words.items[i], id->name) == 0;
	return found;
}

/* One that cannot move stops none of the others. */
int problem_move(struct problem_call *call, struct error *err)
{
	const struct key *key = problem_call_key(call, err);
	auto_buffer struct buffer room = { 0 };
	struct problem_ids ids;
	if (!key || list_ids(call, &room, &ids, err) < 0)
		return -1;
	struct problem_owner to = problem_owner_of(key);
	const char *from = call->from ? call->from : key->name;
	size_t count = 0, failed = 0;
	for (size_t i = 0; i < ids.count; i++) {
		const struct problem_id *id = &ids.items[i];
		if (strcmp(id->owner.name, from) != 0 || problem_owners_equal(&id->owner, &to) ||
		    !is_asked_for(call, id))
			continue;
		count++;
		if (problems_move(call->viewer.dir, id, &to, err) == 0) {
			printf("Moved %s to the key %s\n", id->name, to.name);
			continue;
		}
		cli_report(err);
		failed++;
	}
	if (!count || count < call->words.count)
		return fail_invalid(err, "%s key %s has %s", call->from ? "the" : "the earlier",
				    from,
				    count ? "only some of those problems" : "no such problem");
	return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
