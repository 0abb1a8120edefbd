#include "lib/ini.h"

#include <ini.h>
#include <string.h>

#include "lib/files.h"
#include "lib/scope.h"
#include "lib/units.h"

#define MAX_LINE 8192

struct reading {
	const char *next;
	int line, failed_line;
	ini_visitor *visit;
	void *context;
	struct error *err;
};

/* Drops indentation, which inih would take for the rest of the previous value. */
static char *next_line(char *line, int room, void *user)
{
	struct reading *reading = user;
	if (!*reading->next || reading->failed_line)
		return NULL;
	reading->line++;
	const char *start = reading->next + strspn(reading->next, " \t");
	size_t size = strcspn(start, "\r\n");
	if (size >= (size_t)room) {
		reading->failed_line = reading->line;
		error_set(reading->err, ERROR_INVALID, 0, "the line is longer than %d bytes",
			  room - 1);
		return NULL;
	}
	*(char *)mempcpy(line, start, size) = '\0';
	reading->next = start + size + (start[size] == '\r');
	reading->next += *reading->next == '\n';
	return line;
}

static int visit_setting(struct reading *reading, const char *section, const char *name,
			 const char *value)
{
	size_t size = strlen(value);
	bool quoted =
		size >= 2 && strchr("\"'", *value) && strchr(value + 1, *value) == value + size - 1;
	auto_free char *bare = quoted ? strndup(value + 1, size - 2) : strdup(value);
	if (!bare)
		return fail_memory(reading->err);
	if (*section || strcasecmp(name, "format") != 0)
		return reading->visit(reading->context, section, name, bare, reading->err);
	if (strcmp(bare, "1") != 0)
		return fail_invalid(reading->err, "format %s needs a newer Squashbox", bare);
	return 0;
}

static int handle(void *user, const char *section, const char *name, const char *value)
{
	struct reading *reading = user;
	if (visit_setting(reading, section, name, value) < 0)
		reading->failed_line = reading->line;
	return !reading->failed_line;
}

int ini_read(int dir, const char *path, ini_visitor *visit, void *context, struct error *err)
{
	auto_buffer struct buffer text = { 0 };
	if (file_read(dir, path, 16 * MIB, &text, err) < 0)
		return err->errnum == ENOENT ? 0 : -1;
	if (strlen(buffer_text(&text)) != text.size)
		return fail_invalid(err, "%s has null bytes; save it as UTF-8", path);
	/* Debian's inih makes its options variables. */
	ini_max_line = MAX_LINE;
	struct reading reading = { buffer_text(&text), 0, 0, visit, context, err };
	int bad_line = ini_parse_stream(next_line, &reading, handle, &reading);
	if (bad_line && bad_line != reading.failed_line)
		return fail_invalid(err, "%s, line %d: expected NAME = VALUE", path, bad_line);
	return reading.failed_line ? fail_context(err, "%s, line %d", path, reading.failed_line)
				   : 0;
}
