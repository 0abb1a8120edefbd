/* One logfmt line for each event, on standard error: time=... level=info event=job id=... */
#pragma once

#include "lib/buffer.h"

/* Starts a line; add fields, then call log_finish, which frees it. */
struct buffer log_start(const char *level, const char *event);
/* The value is quoted and escaped as needed, so it cannot forge a field or a line. */
[[gnu::format(printf, 3, 4)]] void log_field(struct buffer *line, const char *name,
					     const char *format, ...);
void log_finish(struct buffer *line);

/* A line with a `message` field alone. */
void log_message(const char *level, const char *event, const char *message);
