#include "lib/log.h"

#include <string.h>

#include "lib/files.h"
#include "lib/scope.h"
#include "lib/units.h"

struct buffer log_start(const char *level, const char *event)
{
	int64_t time_us = clock_us(CLOCK_REALTIME);
	time_t seconds = time_us / US_PER_S;
	struct tm parts;
	char date[32];
	strftime(date, sizeof date, "%FT%T", gmtime_r(&seconds, &parts));
	struct buffer line = { 0 };
	buffer_printf(&line, "time=%s.%03dZ level=%s event=%s", date,
		      (int)(time_us % US_PER_S / US_PER_MS), level, event);
	return line;
}

static void append_quoted(struct buffer *line, const char *value)
{
	buffer_append_text(line, "\"");
	for (const unsigned char *byte = (const unsigned char *)value; *byte; byte++) {
		if (*byte == '"' || *byte == '\\')
			buffer_printf(line, "\\%c", *byte);
		else if (*byte < ' ' || *byte > '~')
			buffer_printf(line, "\\x%02x", *byte);
		else
			buffer_append(line, byte, 1);
	}
	buffer_append_text(line, "\"");
}

void log_field(struct buffer *line, const char *name, const char *format, ...)
{
	static const char plain[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-+/:";
	char value[600];
	va_list args;
	va_start(args, format);
	vsnprintf(value, sizeof value, format, args);
	va_end(args);
	buffer_printf(line, " %s=", name);
	if (*value && !value[strspn(value, plain)])
		buffer_append_text(line, value);
	else
		append_quoted(line, value);
}

void log_finish(struct buffer *line)
{
	buffer_append_text(line, "\n");
	/* One write keeps the lines of several processes apart. A full disk must not fail jobs. */
	if (!line->failed)
		(void)write_all(STDERR_FILENO, line->data, line->size);
	buffer_free(line);
}

void log_message(const char *level, const char *event, const char *message)
{
	struct buffer line = log_start(level, event);
	log_field(&line, "message", "%s", message);
	log_finish(&line);
}
