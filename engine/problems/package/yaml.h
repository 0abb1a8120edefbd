/* YAML as a tree of JSON values, so that lib/json/ can read its fields.
 * Trust: the text is a stranger's. Depth and values are bounded, with aliases counted in full. */
#pragma once

#include "engine/problems/package/package.h"
#include "lib/json/json.h"

/* Keys become strings, in the file's order, and `<<` merges. A scalar with no quotes may be null, a
 * boolean (`yes` and `off` too) or a decimal number (`1e-6` too), and json_object_get_string still
 * gives a boolean or a number as it was written: `01`. An empty document is NULL. Aliases share
 * their values, so change nothing. An error starts with "line N: ". */
[[nodiscard]] int yaml_to_json(struct bytes text, json_object **out, struct error *err);

/* A file that holds a mapping, or nothing, which gives an empty object. So does a NULL `file`. The
 * caller releases `out`. An error starts with the file's path. */
[[nodiscard]] int package_read_yaml(struct package *package, struct package_file *file,
				    json_object **out, struct error *err);

/* Like json_get_text, but a number or a boolean counts as the text that it was written as. */
[[nodiscard]] int yaml_get_text(json_object *object, const char *field, const char **out,
				struct error *err);
/* A list of such texts, or a single one. */
[[nodiscard]] int yaml_get_texts(json_object *object, const char *field, struct arena *arena,
				 struct strings *out, struct error *err);
/* A finite number from `min` to `max`, in quotes or not. */
[[nodiscard]] int yaml_get_number(json_object *object, const char *field, double min, double max,
				  double *out, struct error *err);
[[nodiscard]] int yaml_get_integer(json_object *object, const char *field, int64_t min, int64_t max,
				   int64_t *out, struct error *err);
