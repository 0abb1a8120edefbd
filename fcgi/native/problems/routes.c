/* GET, PATCH and DELETE of /api/v1/problems */
#include "fcgi/native/problems/routes.h"

#include "engine/problems/stored/cache.h"
#include "engine/problems/stored/sharing.h"
#include "fcgi/http/stored.h"
#include "fcgi/native/native.h"

int problems_open_viewer(const struct http *http, struct problem_viewer *viewer, struct error *err)
{
	*viewer = (struct problem_viewer){ problem_cache_folder(http->server->engine.problems, err),
					   http->keys, http->key };
	return viewer->dir < 0 ? -1 : 0;
}

int problems_check_may_change(const struct http *http, struct error *err)
{
	if (!http_is_anonymous(http) || http->server->settings->anonymous_stores_problems)
		return 0;
	return fail_as(
		err, ERROR_FORBIDDEN,
		"storing, sharing and deleting problems takes an API key, unless the setting "
		"anonymous_stores_problems is on");
}

int problems_read_sharing(struct http *http, json_object **sharing, struct error *err)
{
	struct strings names = { 0 };
	int found = json_get_texts(http->body, "shared_with",
				   (size_t)http->caller.settings->max_json_values, &http->arena,
				   &names, err);
	return found <= 0 ? found : sharing_make(http->keys, names, sharing, err);
}

static int find(struct http *http, struct problem_viewer *viewer, struct problem_id *id,
		struct error *err)
{
	const char *name;
	if (problems_open_viewer(http, viewer, err) < 0 ||
	    http_path_param(http, "name", &name, err) < 0)
		return -1;
	return problem_resolve(viewer->dir, http->keys, http->key, name, id, err);
}

/* To a key that only uses a problem, it is not there to be changed. */
static int find_own(struct http *http, struct problem_viewer *viewer, struct problem_id *id,
		    struct error *err)
{
	if (problems_check_may_change(http, err) < 0 || find(http, viewer, id, err) < 0)
		return -1;
	if (problem_find_owner(http->keys, &id->owner) != http->key)
		return fail_as(err, ERROR_NOT_FOUND, "this key has no problem '%s' of its own",
			       id->name);
	return 0;
}

static int reply_with_view(struct http *http, const struct problem_viewer *viewer,
			   const struct problem_id *id, struct error *err)
{
	json_object *view = NULL;
	if (problem_view(viewer, id, &view, err) < 0)
		return -1;
	http_reply(http, 200, view);
	return 0;
}

int native_list_problems(struct http *http, struct error *err)
{
	struct problem_viewer viewer;
	json_object *list = NULL;
	if (problems_open_viewer(http, &viewer, err) < 0 ||
	    problem_view_all(&viewer, &list, err) < 0)
		return -1;
	json_object *reply = json_object_new_object();
	json_add(reply, "problems", list);
	http_reply(http, 200, reply);
	return 0;
}

int native_get_problem(struct http *http, struct error *err)
{
	struct problem_viewer viewer;
	struct problem_id id;
	return find(http, &viewer, &id, err) < 0 ? -1 : reply_with_view(http, &viewer, &id, err);
}

int native_share_problem(struct http *http, struct error *err)
{
	struct problem_viewer viewer;
	struct problem_id id;
	auto_json json_object *sharing = NULL;
	if (find_own(http, &viewer, &id, err) < 0 || problems_read_sharing(http, &sharing, err) < 0)
		return -1;
	if (!sharing || json_object_object_length(http->body) > 1)
		return fail_invalid(err, "the body must have shared_with, and nothing else; to "
					 "change more, store the problem again");
	return sharing_change(viewer.dir, &id, sharing, err) < 0
		       ? -1
		       : reply_with_view(http, &viewer, &id, err);
}

int native_delete_problem(struct http *http, struct error *err)
{
	struct problem_viewer viewer;
	struct problem_id id;
	if (find_own(http, &viewer, &id, err) < 0 || problems_remove(viewer.dir, &id, err) < 0)
		return -1;
	json_object *reply = json_object_new_object();
	json_add_text(reply, "name", id.name);
	json_add_bool(reply, "deleted", true);
	http_reply(http, 200, reply);
	return 0;
}
