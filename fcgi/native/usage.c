/* GET /api/v1/usage */
#include "engine/store/usage.h"

#include "fcgi/native/native.h"

static int find_key(const struct http *http, const struct key **key, struct error *err)
{
	auto_json json_object *query = NULL;
	const char *name = "";
	if (http_read_query(http, &query, err) < 0 || json_get_text(query, "key", &name, err) < 0)
		return -1;
	*key = http->key;
	if (!*name || strcmp(name, http->key->name) == 0)
		return 0;
	if (!http->caller.settings->admin)
		return fail_as(err, ERROR_FORBIDDEN,
			       "only an admin key may ask for another's usage");
	if (!key_name_is_valid(name) || !(*key = keys_find(http->keys, name)))
		return fail_as(err, ERROR_NOT_FOUND, "there is no key named '%.80s'", name);
	return 0;
}

int native_usage(struct http *http, struct error *err)
{
	const struct server *server = http->server;
	const struct key *key;
	if (find_key(http, &key, err) < 0)
		return -1;
	struct usage_report report;
	int status = usage_read(server->stored.store, server->engine.meter, key, &report, err);
	if (status == 0)
		http_reply(http, 200, usage_to_json(&report));
	buffer_free(&report.days);
	return status;
}
