/* An error is a value. It needs no allocation, so a forked child can send it down a socket. */
#pragma once

#include <stdbool.h>

#include <stdarg.h>

/* What a caller may act on. Nothing reads `text` but a person. */
enum error_kind {
	ERROR_SYSTEM, /* our fault, or the host's */
	ERROR_INVALID, /* the caller's input, where none of the next five says more */
	ERROR_EMPTY_BODY,
	ERROR_NOT_JSON,
	ERROR_TOO_MANY, /* more items or levels than a stated limit */
	ERROR_UNSUPPORTED, /* in order, but beyond this host */
	ERROR_NOT_FOUND,
	ERROR_TOO_LARGE,
	ERROR_UNAUTHORIZED, /* no valid key */
	ERROR_FORBIDDEN, /* the operator's policy */
	ERROR_BUSY, /* the same call may work later */
	ERROR_QUOTA, /* the key has used up what it may, so there is no use in trying again soon */
	ERROR_CONFLICT, /* with what is stored */
	ERROR_NO_SPACE, /* the disk is full */
	ERROR_UNAVAILABLE, /* the server is stopping, or unwell */
	ERROR_CANCELLED, /* the caller left */
	ERROR_KIND_COUNT,
};

struct error {
	enum error_kind kind;
	int errnum; /* the errno of the call that failed; 0 if none did */
	char text[504];
};

static inline bool error_blames_input(const struct error *err)
{
	return err->kind >= ERROR_INVALID && err->kind <= ERROR_NOT_FOUND;
}

[[gnu::format(printf, 3, 4)]] void error_set(struct error *err, enum error_kind kind,
					     const char *format, ...);
[[gnu::format(printf, 2, 3)]] void error_set_errno(struct error *err, const char *format, ...);
[[gnu::format(printf, 2, 3)]] void error_prepend(struct error *err, const char *format, ...);

static inline int error_result(void)
{
	return -1;
}

/* All evaluate to -1, in a way that static analysis can follow. fail_errno appends the text of
 * errno; fail_context puts what only the caller knows in front: "start box: write pids.max: ...".
 */
#define fail_as(err, kind, ...) (error_set(err, kind, __VA_ARGS__), error_result())
#define fail(err, ...) fail_as(err, ERROR_SYSTEM, __VA_ARGS__)
#define fail_invalid(err, ...) fail_as(err, ERROR_INVALID, __VA_ARGS__)
#define fail_memory(err) fail(err, "out of memory")
#define fail_errno(err, ...) (error_set_errno(err, __VA_ARGS__), error_result())
#define fail_context(err, ...) (error_prepend(err, __VA_ARGS__), error_result())
