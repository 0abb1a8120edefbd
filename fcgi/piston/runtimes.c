/* GET /, /api/v2/runtimes and /api/v2/packages */
#include "fcgi/piston/piston.h"

int piston_banner(struct http *http, struct error *err)
{
	(void)err;
	/* The version of the API that is spoken here. */
	piston_say(http, 200, "Piston v3.1.1");
	return 0;
}

/* NULL if the package has the language's own name. */
static const char *package_of(const struct language *language)
{
	return json_object_get_string(json_object_object_get(language->fields, "runtime"));
}

static void describe_runtime(json_object *item, const struct language *language)
{
	json_add_text(item, "language", language->id);
	json_add_text(item, "version", language->version);
	json_add_texts(item, "aliases", language->aliases);
	if (package_of(language))
		json_add_text(item, "runtime", package_of(language));
}

static void describe_package(json_object *item, const struct language *language)
{
	json_add_text(item, "language", package_of(language) ? package_of(language) : language->id);
	json_add_text(item, "language_version", language->version);
	json_add_bool(item, "installed", true);
}

static bool has_item(json_object *list, json_object *item)
{
	for (size_t i = 0; i < json_object_array_length(list); i++)
		if (json_object_equal(json_object_array_get_idx(list, i), item))
			return true;
	return false;
}

static int reply_list(struct http *http, void (*describe)(json_object *, const struct language *),
		      struct error *err)
{
	json_object *list = json_object_new_array();
	if (!list)
		return fail_memory(err);
	for (const struct language *each = NULL;
	     (each = catalog_next(http->catalog, "piston", each));) {
		auto_json json_object *item = json_object_new_object();
		describe(item, each);
		if (catalog_permits(http->caller.settings, each) && !has_item(list, item))
			json_add(list, NULL, json_object_get(item));
	}
	http_reply(http, 200, list);
	return 0;
}

int piston_runtimes(struct http *http, struct error *err)
{
	return reply_list(http, describe_runtime, err);
}

int piston_packages(struct http *http, struct error *err)
{
	return reply_list(http, describe_package, err);
}
