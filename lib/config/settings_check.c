#include "lib/config/settings_check.h"

#include <ctype.h>
#include <string.h>

#include "lib/config/access_list.h"
#include "lib/config/callback_hosts.h"
#include "lib/scope.h"

#define MAX_NODE_NAME_SIZE 64
#define NO_BREAK_SPACE "\xc2\xa0"

static int check_profile(const char *value, struct error *err)
{
	if (*value && strcasecmp(value, "scripticx") != 0)
		return fail_invalid(err, "profile must be scripticx or empty, not '%.80s'", value);
	return 0;
}

static int check_node_name(const char *value, struct error *err)
{
	bool valid = *value && strlen(value) <= MAX_NODE_NAME_SIZE;
	for (const char *letter = value; *letter; letter++)
		valid &= isalnum((unsigned char)*letter) || *letter == '-';
	if (!valid)
		return fail_invalid(
			err, "node_name must be up to %d letters, digits and '-', not '%.80s'",
			MAX_NODE_NAME_SIZE, value);
	return 0;
}

static int check_version_map(const char *map, struct error *err)
{
	for (size_t size; (size = settings_next_item(&map)); map += size) {
		size_t at = strcspn(map, "@"), equals = strcspn(map, "=");
		if (!at || at >= equals || equals + 1 >= size)
			return fail_invalid(err,
					    "version_map takes items such as python@3.10.0=3.13, "
					    "with no blank inside, not '%.*s'",
					    (int)size, map);
	}
	return 0;
}

static int check_allow_list(const char *name, const char *list, struct error *err)
{
	for (size_t size; (size = access_list_next_allowed(&list));)
		list += size;
	size_t size = settings_next_item(&list);
	if (size)
		return fail_invalid(
			err,
			"%s takes its '%.*s' for the end of the list, and allows nothing from "
			"there on; list names alone, and start a comment with ' ;'",
			name, (int)size, list);
	return 0;
}

static const struct {
	const char *name;
	int (*check)(const char *value, struct error *err);
} checks[] = {
	{ "profile", check_profile },
	{ "node_name", check_node_name },
	{ "version_map", check_version_map },
};

int settings_check_text(const char *name, const char *value, struct error *err)
{
	if (strstr(value, NO_BREAK_SPACE))
		return fail_invalid(err, "%s has a no-break space; type a plain one", name);
	if (!strcasecmp(name, "allowed_languages") || !strcasecmp(name, "cors_origins"))
		return check_allow_list(name, value, err);
	if (!strcasecmp(name, "callback_hosts"))
		return callback_hosts_check(value, err);
	/* A shell reads reload_command, and knows a comment when it sees one. */
	if ((*value == '#' || strstr(value, " #") || strstr(value, "\t#")) &&
	    strcasecmp(name, "reload_command") != 0)
		return fail_invalid(err,
				    "%s takes its '#' and what follows as part of the value; after "
				    "a value, start a comment with ';'",
				    name);
	for (size_t i = 0; i < COUNT_OF(checks); i++)
		if (strcasecmp(name, checks[i].name) == 0)
			return checks[i].check(value, err);
	return 0;
}

static const struct text_setting {
	const char *name;
	size_t offset;
} texts[] = {
#define NUMBER(...)
#define FLAG(...)
#define RATE(...)
#define TEXT(name, ...) { #name, offsetof(struct settings, name) },
#include "lib/config/settings.def"
};

static const char *value_of(const struct settings *settings, const struct text_setting *text)
{
	return *(const char *const *)((const char *)settings + text->offset);
}

/* With no `key`, the pool's own. */
static int visit_warnings_of(const struct settings *pool, const struct key *key,
			     warning_visitor *visit, void *context)
{
	int count = 0;
	for (const struct text_setting *text = texts; text < texts + COUNT_OF(texts); text++) {
		const char *value = value_of(key ? &key->settings : pool, text);
		struct error warning;
		if ((key && value == value_of(pool, text)) ||
		    settings_check_text(text->name, value, &warning) == 0)
			continue;
		if (key)
			error_prepend(&warning, "the key %s", key->name);
		visit(context, &warning);
		count++;
	}
	return count;
}

int settings_visit_warnings(const struct settings *pool, const struct key *keys,
			    warning_visitor *visit, void *context)
{
	int count = visit_warnings_of(pool, NULL, visit, context);
	for (const struct key *key = keys; key; key = key->next)
		count += visit_warnings_of(pool, key, visit, context);
	return count;
}
