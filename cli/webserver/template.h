/* The templates in nginx/ and caddy/.
 *
 *   @NAME@     the value of NAME; alone on a line, an empty one leaves no line
 *   @?NAME@    at the start of a line: keep the line only if the value is not empty
 *   @!NAME@    the same, only if it is empty
 *   @*NAME@    after those: repeat the line for each line of the value, which is then @NAME@
 *   @<FILE@    as the rest of a line: another template from the same folder
 *
 * Values are inserted as they are, so whoever sets one has checked or quoted it. */
#pragma once

#include "lib/buffer.h"
#include "lib/error.h"

#define TEMPLATE_MAX_VALUES 64

struct template_values {
	struct template_value {
		const char *name;
		struct buffer text;
	} items[TEMPLATE_MAX_VALUES];
	size_t count;
};

/* The buffer of that name's value, which starts empty. `name` must outlive `values`. */
struct buffer *template_value(struct template_values *values, const char *name);
void template_values_free(struct template_values *values);
#define auto_template_values __attribute__((cleanup(template_values_free)))

/* Appends text as a regular expression, in the form that means the same to both servers. */
void template_append_literal(struct buffer *out, const char *text, size_t size);

/* Appends the template `dir`/`name`. A name that has no value is an error. */
[[nodiscard]] int template_render(const char *dir, const char *name,
				  const struct template_values *values, struct buffer *out,
				  struct error *err);
