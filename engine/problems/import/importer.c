#include "engine/problems/import/importer.h"

#include <math.h>

#include "lib/scope.h"
#include "lib/units.h"

#define WARNINGS_MAX 100
#define COPIED_BYTES_MAX (64 * MIB)
#define BLANKS " \t\n\v\f\r"

const char *package_first_of(const struct package *package, const char *folder,
			     const char *const *names)
{
	for (; *names; names++)
		if (name_ends_with(*names, "/")
			    ? package_has_folder(package, "./%s/%s", folder, *names)
			    : package_find(package, "./%s/%s", folder, *names) != NULL)
			return *names;
	return NULL;
}

bool name_is_among(const char *name, const char *const *names)
{
	while (*names && strcmp(*names, name) != 0)
		names++;
	return *names;
}

bool name_ends_with(const char *name, const char *ending)
{
	size_t size = strlen(name), ending_size = strlen(ending);
	return size >= ending_size && strcmp(name + size - ending_size, ending) == 0;
}

void draft_warn(struct draft *draft, const char *format, ...)
{
	char text[600];
	va_list args;
	va_start(args, format);
	vsnprintf(text, sizeof text, format, args);
	va_end(args);
	json_object *warnings = draft_list(draft->description, "warnings");
	size_t count = json_count(warnings);
	for (size_t i = 0; i < count && count <= WARNINGS_MAX; i++)
		if (strcmp(json_object_get_string(json_object_array_get_idx(warnings, i)), text) ==
		    0)
			return;
	if (count <= WARNINGS_MAX)
		json_add_text(warnings, NULL,
			      count < WARNINGS_MAX ? text : "there are more warnings");
}

void draft_warn_of_keys(struct draft *draft, json_object *object, const char *where,
			const char *const *known)
{
	if (!json_object_is_type(object, json_type_object))
		return;
	json_object_object_foreach (object, key, value) {
		(void)value;
		if (!name_is_among(key, known))
			draft_warn(draft, "%s: the key '%.100s' is not known, and has no effect",
				   where, key);
	}
}

int draft_count_copy(struct draft *draft, size_t bytes, struct error *err)
{
	if ((draft->copied_bytes += (int64_t)bytes) <= COPIED_BYTES_MAX)
		return 0;
	return fail_as(err, ERROR_TOO_LARGE,
		       "the package has too many arguments, links, rules or resources, once each "
		       "test and program has its own copy");
}

int draft_add_args(struct draft *draft, json_object *object, const char *text, struct error *err)
{
	if (draft_count_copy(draft, strlen(text), err) < 0)
		return -1;
	for (size_t size; (size = strcspn(text += strspn(text, BLANKS), BLANKS)); text += size) {
		if (draft_count_copy(draft, DRAFT_TEXT_BYTES, err) < 0)
			return -1;
		json_add(draft_list(object, "args"), NULL,
			 json_object_new_string_len(text, (int)size));
	}
	return 0;
}

json_object *draft_add_content(json_object *object, const char *field, struct package_file *file,
			       bool as_text)
{
	json_object *content = json_add(object, field, json_object_new_object());
	json_add_text(content, "path", package_use(file));
	if (as_text)
		json_add_bool(content, "as_text", true);
	return content;
}

json_object *draft_object(json_object *object, const char *field)
{
	json_object *found = json_object_object_get(object, field);
	return found ? found : json_add(object, field, json_object_new_object());
}

json_object *draft_list(json_object *object, const char *field)
{
	json_object *found = json_object_object_get(object, field);
	return found ? found : json_add(object, field, json_object_new_array());
}

json_object *draft_append(json_object *object, const char *list)
{
	return json_add(draft_list(object, list), NULL, json_object_new_object());
}

json_object *draft_add_inline(json_object *object, const char *field, const char *text)
{
	json_object *content = json_add(object, field, json_object_new_object());
	json_add_text(content, "text", text);
	return content;
}

void draft_append_names(json_object *object, const char *list, const char *const *names)
{
	for (; *names; names++)
		json_add_text(draft_list(object, list), NULL, *names);
}

struct package_file *draft_need_file(struct draft *draft, struct error *err, const char *format,
				     ...)
{
	char path[2048];
	va_list args;
	va_start(args, format);
	vsnprintf(path, sizeof path, format, args);
	va_end(args);
	struct package_file *file = package_find(draft->package, "%s", path);
	if (file)
		package_use(file);
	else
		error_set(err, ERROR_INVALID, "the package has no file %.300s", path);
	return file;
}

int draft_check_type(json_object *value, json_type type, const char *name, struct error *err)
{
	if (!value || json_object_is_type(value, type))
		return 0;
	return fail_invalid(err, "%s must be %s", name,
			    type == json_type_array ? "a list" : "keys with their values");
}

struct unit {
	const char *name;
	double factor;
};

/* Returns NAN for what is no amount. `units` ends with the one that has no name. */
static double read_amount(const char *text, const struct unit *units)
{
	char *end;
	double number = strtod(text, &end);
	if (end == text)
		return NAN;
	end += strspn(end, " ");
	while (*units->name && strcasecmp(units->name, end) != 0)
		units++;
	/* 1.1 s is a hair over 1100 ms as a double. */
	return *units->name || !*end ? ceil(number * units->factor * (1 - 1e-14)) : NAN;
}

static int get_amount(json_object *object, const char *field, const struct unit *units,
		      const char *example, int64_t *out, struct error *err)
{
	json_object *value = json_object_object_get(object, field);
	if (!value)
		return 0;
	double amount = json_object_is_type(value, json_type_int) ||
					json_object_is_type(value, json_type_double) ||
					json_object_is_type(value, json_type_string)
				? read_amount(json_object_get_string(value), units)
				: NAN;
	if (!(amount >= 1 && amount <= 1e12))
		return fail_invalid(err, "%s must be a positive amount, such as %s", field,
				    example);
	*out = (int64_t)amount;
	return 1;
}

int draft_get_ms(json_object *object, const char *field, int64_t unit_ms, int64_t *ms,
		 struct error *err)
{
	const struct unit units[] = {
		{ "s", 1000 }, { "ms", 1 }, { "us", 0.001 }, { "", (double)unit_ms }
	};
	return get_amount(object, field, units, "2s or 500ms", ms, err);
}

int draft_get_kb(json_object *object, const char *field, int64_t unit_bytes, int64_t *kb,
		 struct error *err)
{
	const struct unit units[] = {
		{ "k", 1 },	{ "kb", 1 },
		{ "kib", 1 },	{ "m", KIB },
		{ "mb", KIB },	{ "mib", KIB },
		{ "g", MIB },	{ "gb", MIB },
		{ "gib", MIB }, { "", (double)unit_bytes / KIB },
	};
	return get_amount(object, field, units, "256m", kb, err);
}
