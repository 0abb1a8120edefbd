#include "cli/webserver/paths.h"

#include "lib/scope.h"

#define API "/api/"

static const struct listed_route {
	const char *path;
	enum {
		ACCESS_KEY,
		ACCESS_OPEN,
		ACCESS_ADMIN
	} access;
	enum {
		RATE_REFUSE,
		RATE_WAIT,
		RATE_FREE
	} rate;
} routes[] = {
#define ROUTE(method, path, dialect, handler, input, access, rate) \
	{ path, ACCESS_##access, RATE_##rate },
#include "fcgi/http/routes.def"
#undef ROUTE
};

/* Several routes may give the same item, and nginx refuses a second location for a prefix. */
static void append_once(struct buffer *list, const char *separator, struct bytes item)
{
	for (const char *rest = buffer_text(list); *rest; rest += *rest == *separator) {
		size_t size = strcspn(rest, separator);
		if (size == item.size && memcmp(rest, item.data, size) == 0)
			return;
		rest += size;
	}
	buffer_printf(list, "%s%.*s", list->size ? separator : "", (int)item.size, item.data);
}

/* Returns the size of the "{name}" or "{name...}" that `path` starts with, or 0. */
static size_t parameter_size(const char *path)
{
	return *path == '{' ? strcspn(path, "}") + 1 : 0;
}

static void add_pattern(struct buffer *list, const char *path)
{
	auto_buffer struct buffer pattern = { 0 };
	for (path++; *path;) {
		size_t size = parameter_size(path);
		if (size)
			buffer_append_text(&pattern, memchr(path, '.', size) ? ".*" : "[^/]+");
		else
			template_append_literal(&pattern, path, 1);
		path += size ? size : 1;
	}
	list->failed |= pattern.failed;
	append_once(list, "|", buffer_bytes(&pattern));
}

/* With a trailing slash too, which the pool ignores. */
static void add_wildcards(struct buffer *list, const char *path)
{
	auto_buffer struct buffer wildcard = { 0 };
	while (*path) {
		size_t size = parameter_size(path);
		buffer_append(&wildcard, size ? "*" : path, 1);
		path += size ? size : 1;
	}
	append_once(list, " ", buffer_bytes(&wildcard));
	buffer_append_text(&wildcard, "/");
	append_once(list, " ", buffer_bytes(&wildcard));
	list->failed |= wildcard.failed;
}

/* The size of the "/api/v1/" or the like that `path` starts with, or 0. */
static size_t api_root_size(const char *path)
{
	const char *end =
		strncmp(path, API, strlen(API)) == 0 ? strchr(path + strlen(API), '/') : NULL;
	return end ? (size_t)(end + 1 - path) : 0;
}

/* The route's folder if that is below its API's root, or else the route. The root itself would be a
 * duplicate in a site that has it. */
static void add_location(struct buffer *list, const char *path, size_t root_size)
{
	size_t size = strcspn(path, "{");
	const char *slash = memrchr(path + root_size, '/', size - root_size);
	if (size > root_size)
		append_once(list, "\n",
			    (struct bytes){ path, slash ? (size_t)(slash + 1 - path) : size });
}

void paths_fill_values(struct template_values *values)
{
	struct buffer *api_roots = template_value(values, "API_ROOTS");
	struct buffer *root_routes = template_value(values, "ROOT_ROUTES");
	struct buffer *waiting_routes = template_value(values, "WAITING_ROUTES");
	struct buffer *open_routes = template_value(values, "OPEN_ROUTES");
	struct buffer *open_paths = template_value(values, "OPEN_PATHS");
	struct buffer *locations = template_value(values, "API_LOCATIONS");
	for (const struct listed_route *route = routes; route < routes + COUNT_OF(routes);
	     route++) {
		const char *path = route->path;
		size_t root_size = api_root_size(path);
		if (root_size)
			append_once(api_roots, "|", (struct bytes){ path + 1, root_size - 1 });
		else if (path[1]) /* a shared root is the site's */
			add_pattern(root_routes, path);
		if (root_size)
			add_location(locations, path, root_size);
		if (route->rate == RATE_WAIT)
			add_pattern(waiting_routes, path);
		if (route->access == ACCESS_OPEN) {
			add_pattern(open_routes, path);
			add_wildcards(open_paths, path);
		}
	}
}
