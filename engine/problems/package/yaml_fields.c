/* Reading the fields of YAML, whose authors seldom mind whether a number has quotes. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "engine/problems/package/yaml.h"

static bool is_scalar(json_object *value)
{
	return value && !json_object_is_type(value, json_type_object) &&
	       !json_object_is_type(value, json_type_array);
}

int yaml_get_text(json_object *object, const char *field, const char **out, struct error *err)
{
	json_object *value = json_object_object_get(object, field);
	if (!value)
		return 0;
	if (!is_scalar(value))
		return fail_invalid(err, "%s must be a text", field);
	return (*out = json_object_get_string(value)) ? 1 : fail_memory(err);
}

int yaml_get_texts(json_object *object, const char *field, struct arena *arena, struct strings *out,
		   struct error *err)
{
	json_object *value = json_object_object_get(object, field);
	if (!value)
		return 0;
	bool is_list = json_object_is_type(value, json_type_array);
	size_t count = is_list ? json_count(value) : 1;
	const char **items = arena_array(arena, count + 1, sizeof *items);
	if (!items)
		return fail_memory(err);
	for (size_t i = 0; i < count; i++) {
		json_object *item = is_list ? json_object_array_get_idx(value, i) : value;
		if (!is_scalar(item))
			return fail_invalid(err, "%s must be a text, or a list of texts", field);
		/* json-c writes a number's text anew each time that it is asked for it. */
		if (!(items[i] = arena_printf(arena, "%s", json_object_get_string(item))))
			return fail_memory(err);
	}
	*out = (struct strings){ items, count };
	return 1;
}

/* NAN for what is no number. */
static double as_number(json_object *value)
{
	if (json_object_is_type(value, json_type_int) ||
	    json_object_is_type(value, json_type_double))
		return json_object_get_double(value);
	if (!json_object_is_type(value, json_type_string))
		return NAN;
	const char *text = json_object_get_string(value);
	char *end;
	double number = strtod(text, &end);
	return end > text && !*end && isfinite(number) ? number : NAN;
}

int yaml_get_number(json_object *object, const char *field, double min, double max, double *out,
		    struct error *err)
{
	json_object *value = json_object_object_get(object, field);
	double number = as_number(value);
	if (!value)
		return 0;
	if (!(number >= min && number <= max))
		return fail_invalid(err, "%s must be a number from %g to %g", field, min, max);
	*out = number;
	return 1;
}

int yaml_get_integer(json_object *object, const char *field, int64_t min, int64_t max, int64_t *out,
		     struct error *err)
{
	json_object *value = json_object_object_get(object, field);
	double number = as_number(value);
	if (!value)
		return 0;
	if (!(fabs(number) <= 0x1p53) || number != floor(number) || (int64_t)number < min ||
	    (int64_t)number > max)
		return fail_invalid(err, "%s must be an integer from %" PRId64 " to %" PRId64,
				    field, min, max);
	*out = (int64_t)number;
	return 1;
}
