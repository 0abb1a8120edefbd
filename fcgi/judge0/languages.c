#include "fcgi/judge0/languages.h"

#include <inttypes.h>

#include "fcgi/judge0/judge0.h"
#include "lib/scope.h"

#define LAST_ARCHIVED_ID 42

static const char *const dialects[EDITION_COUNT] = { CE_DIALECT, EXTRA_DIALECT };

static bool is_archived(enum edition edition, int64_t id)
{
	return edition == EDITION_CE && id >= 1 && id <= LAST_ARCHIVED_ID;
}

static bool is_installed(const struct catalog *catalog, const char *dialect, const char *name)
{
	for (const struct language *each = NULL; (each = catalog_next(catalog, dialect, each));)
		if (language_is_named(each, name))
			return true;
	return false;
}

const struct language *judge0_find_language(const struct catalog *catalog,
					    const struct settings *settings, enum edition edition,
					    int64_t id, struct error *err)
{
	char name[24];
	snprintf(name, sizeof name, "%" PRId64, id);
	const char *dialect = dialects[edition], *fault = "is not allowed for this key";
	const struct language *found;
	if (!is_installed(catalog, dialect, name))
		fault = is_archived(edition, id) ? "is archived and cannot be used anymore"
						 : "doesn't exist";
	else if (catalog_find(catalog, settings, dialect, name, "*", &found, err) == LOOKUP_FOUND)
		return found;
	else if (err->kind != ERROR_FORBIDDEN)
		return NULL;
	error_set(err, ERROR_INVALID, "language with id %s %s", name, fault);
	return NULL;
}

const char *judge0_title(const struct language *language, char title[static TITLE_SIZE])
{
	static const char mark[] = "{version}";
	const char *pattern = json_text_at(language->fields, "title", language->native_id);
	const char *at = strstr(pattern, mark);
	if (at)
		snprintf(title, TITLE_SIZE, "%.*s%s%s", (int)(at - pattern), pattern,
			 language->version, at + strlen(mark));
	else
		snprintf(title, TITLE_SIZE, "%s", pattern);
	return title;
}

bool judge0_has_flag(const struct language *language, const char *name)
{
	return json_object_get_boolean(json_object_object_get(language->fields, name));
}

bool judge0_is_multi_file(const struct language *language)
{
	return judge0_has_flag(language, "multi_file");
}

/* `language` is NULL for an archived id, of which nothing more is known here. */
static json_object *describe(int64_t id, const struct language *language, bool tells_archived)
{
	char title[TITLE_SIZE];
	snprintf(title, sizeof title, "Archived language %" PRId64, id);
	json_object *entry = json_object_new_object();
	json_add_int(entry, "id", id);
	json_add_text(entry, "name", language ? judge0_title(language, title) : title);
	if (tells_archived)
		json_add_bool(entry, "is_archived", !language);
	return entry;
}

/* Returns -1 for any other text than a number's. */
static int64_t parse_id(const char *text)
{
	return *text && !text[strspn(text, "0123456789")] ? strtoll(text, NULL, 10) : -1;
}

static const struct language *find_for_caller(const struct http *http, int64_t id)
{
	struct error ignored;
	return judge0_find_language(http->catalog, http->caller.settings, judge0_edition(http), id,
				    &ignored);
}

/* Several bundles may have an id, and it is listed for the one that would serve it. */
static void add_ids(const struct http *http, const struct language *language, bool tells_archived,
		    json_object *list)
{
	for (size_t i = 0; i <= language->aliases.count; i++) {
		int64_t id = parse_id(i ? language->aliases.items[i - 1] : language->id);
		if (find_for_caller(http, id) == language)
			json_add(list, NULL, describe(id, language, tells_archived));
	}
}

static int compare_entries(const void *a, const void *b)
{
	json_object *first = *(json_object *const *)a, *second = *(json_object *const *)b;
	int order = strcmp(json_text_at(first, "name", ""), json_text_at(second, "name", ""));
	return order ? order
		     : json_object_get_int(json_at(first, "id")) -
			       json_object_get_int(json_at(second, "id"));
}

static int reply_list(struct http *http, bool with_archived, struct error *err)
{
	enum edition edition = judge0_edition(http);
	json_object *list = json_object_new_array();
	if (!list)
		return fail_memory(err);
	for (const struct language *each = NULL;
	     (each = catalog_next(http->catalog, dialects[edition], each));)
		add_ids(http, each, with_archived, list);
	for (int64_t id = 1; with_archived && is_archived(edition, id); id++)
		if (!find_for_caller(http, id))
			json_add(list, NULL, describe(id, NULL, true));
	json_object_array_sort(list, compare_entries);
	http_reply(http, 200, list);
	return 0;
}

int judge0_languages(struct http *http, struct error *err)
{
	return reply_list(http, false, err);
}

int judge0_all_languages(struct http *http, struct error *err)
{
	return reply_list(http, true, err);
}

/* For a person to read: it is not what a shell would run. */
static void add_command(json_object *entry, const char *field, const struct language *language,
			enum stage_kind kind)
{
	auto_buffer struct buffer text = { 0 };
	for (size_t i = 0; language && i < language->commands[kind].count; i++) {
		const char *word = language->commands[kind].items[i];
		if (!strcmp(word, "{entry}") || !strcmp(word, "{sources}"))
			word = language->default_file;
		else if (!strcmp(word, argument_placeholders[STAGE_COMPILE]))
			word = "%s";
		if (strcmp(word, argument_placeholders[STAGE_RUN]) != 0)
			buffer_printf(&text, "%s%s", i ? " " : "", word);
	}
	json_add_text(entry, field, text.data);
}

int judge0_language(struct http *http, struct error *err)
{
	const char *text;
	if (http_path_param(http, "id", &text, err) < 0)
		return -1;
	int64_t id = parse_id(text);
	const struct language *language = find_for_caller(http, id);
	if (!language && !is_archived(judge0_edition(http), id))
		return fail_as(err, ERROR_NOT_FOUND, "no such language");
	json_object *entry = describe(id, language, true);
	if (language && judge0_is_multi_file(language))
		language = NULL;
	json_add_text(entry, "source_file", language ? language->default_file : NULL);
	add_command(entry, "compile_cmd", language, STAGE_COMPILE);
	add_command(entry, "run_cmd", language, STAGE_RUN);
	http_reply(http, 200, entry);
	return 0;
}
