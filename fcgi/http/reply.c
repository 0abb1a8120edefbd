/* A reply's status, headers and content. */
#include "fcgi/http/http.h"

#include <fastcgi.h>
#include <inttypes.h>
#include <string.h>
#include <sys/socket.h>

#include "engine/kept.h"
#include "lib/files.h"
#include "lib/scope.h"
#include "lib/units.h"

#define CHUNK_BYTES (64 * KIB)
/* Less is what any request costs. */
#define LEAST_CHARGE_US (2 * US_PER_MS)

static const struct {
	int status;
	const char *reason;
} reasons[] = {
	{ 200, "OK" },
	{ 201, "Created" },
	{ 202, "Accepted" },
	{ 204, "No Content" },
	{ 206, "Partial Content" },
	{ 304, "Not Modified" },
	{ 400, "Bad Request" },
	{ 401, "Unauthorized" },
	{ 403, "Forbidden" },
	{ 404, "Not Found" },
	{ 405, "Method Not Allowed" },
	{ 406, "Not Acceptable" },
	{ 409, "Conflict" },
	{ 410, "Gone" },
	{ 413, "Payload Too Large" },
	{ 415, "Unsupported Media Type" },
	{ 416, "Range Not Satisfiable" },
	{ 422, "Unprocessable Entity" },
	{ 429, "Too Many Requests" },
	{ 500, "Internal Server Error" },
	{ 501, "Not Implemented" },
	{ 503, "Service Unavailable" },
	{ 504, "Gateway Timeout" },
	{ 507, "Insufficient Storage" },
};

const char *http_reason(int status)
{
	for (size_t i = 0; i < COUNT_OF(reasons); i++)
		if (reasons[i].status == status)
			return reasons[i].reason;
	return status >= 500 ? "Server Error" : status >= 400 ? "Client Error" : "Other";
}

void http_add_header(struct http *http, const char *name, const char *format, ...)
{
	char value[512];
	va_list args;
	va_start(args, format);
	vsnprintf(value, sizeof value, format, args);
	va_end(args);
	for (char *letter = value; *letter; letter++)
		if ((unsigned char)*letter < ' ')
			*letter = ' ';
	buffer_printf(&http->headers, "%s: %s\r\n", name, value);
}

void http_start_reply(struct http *http, int status, const char *content_type, int64_t size)
{
	http_add_header(http, "Status", "%d %s", status, http_reason(status));
	http_add_header(http, "Content-Type", "%s", content_type);
	http_add_header(http, "X-Content-Type-Options", "nosniff");
	if (size >= 0)
		http_add_header(http, "Content-Length", "%" PRId64, size);
	buffer_append_text(&http->headers, "\r\n");
	FCGX_PutS(buffer_text(&http->headers), http->fcgi.out);
	http->replied = true;
	if (status >= 400) {
		char label[16];
		snprintf(label, sizeof label, "%d", status);
		metrics_add(http->server->engine.metrics, COUNTER_REFUSALS, label, "", 1);
	}
}

void http_abort(struct http *http)
{
	shutdown(http->fcgi.ipcFd, SHUT_RDWR);
}

/* An empty error stream adds nothing to the reply or the log. libfcgi never sends one. */
int http_announce_effect(struct http *http, struct error *err)
{
	FCGI_Header end = { .version = FCGI_VERSION_1,
			    .type = FCGI_STDERR,
			    .requestIdB1 = (unsigned char)(http->fcgi.requestId >> 8),
			    .requestIdB0 = (unsigned char)http->fcgi.requestId };
	if (write_all(http->fcgi.ipcFd, &end, sizeof end) < 0)
		return fail_as(err, ERROR_CANCELLED, "the client left");
	return 0;
}

struct transfer {
	struct http *http;
	int64_t began_us, sent_bytes;
};

/* The socket's timeout bounds each write, and this a reader that keeps taking a little. */
static bool put_piece(void *context, struct bytes piece)
{
	struct transfer *transfer = context;
	struct http *http = transfer->http;
	if (http_is_too_slow(http, transfer->began_us, transfer->sent_bytes))
		return false;
	transfer->sent_bytes += (int64_t)piece.size;
	return FCGX_PutStr(piece.data, (int)piece.size, http->fcgi.out) == (int)piece.size;
}

static bool put_bytes(struct http *http, struct bytes data)
{
	struct transfer transfer = { .http = http, .began_us = now_us() };
	for (size_t at = 0; at < data.size; at += CHUNK_BYTES) {
		size_t size = (size_t)least((int64_t)(data.size - at), CHUNK_BYTES);
		if (!put_piece(&transfer, (struct bytes){ data.data + at, size })) {
			http_abort(http);
			return false;
		}
	}
	return true;
}

void http_put_json(struct http *http, const char *opening, json_object *value)
{
	struct transfer transfer = { .http = http, .began_us = now_us() };
	if (!put_piece(&transfer, text_bytes(opening)) || !json_stream(value, put_piece, &transfer))
		http_abort(http);
}

void http_charge_cpu(const struct http *http, int64_t cpu_us)
{
	if (cpu_us < LEAST_CHARGE_US || !http->caller.request)
		return;
	metrics_add(http->server->engine.metrics, COUNTER_KEY_CPU, http->caller.key, "", cpu_us);
	ticket_charge(http->server->engine.admission, http->caller.request, cpu_us);
}

bool http_write(struct http *http, struct bytes data)
{
	if (put_bytes(http, data) && FCGX_FFlush(http->fcgi.out) == 0 &&
	    !FCGX_GetError(http->fcgi.out))
		return true;
	http_abort(http);
	return false;
}

void http_reply_bytes(struct http *http, int status, const char *content_type, struct bytes content)
{
	http_start_reply(http, status, content_type, (int64_t)content.size);
	if (strcmp(http->method, "HEAD") != 0)
		put_bytes(http, content);
}

void http_reply(struct http *http, int status, json_object *reply)
{
	static const char no_memory[] =
		"{\"error\":\"Internal Server Error\",\"message\":\"out of memory\"}";
	int64_t before_us = clock_us(CLOCK_THREAD_CPUTIME_ID);
	struct json_size size;
	if (reply && json_measure(reply, &size)) {
		caller_keep_at_least(&http->caller, size.string_bytes);
		http_start_reply(http, status, HTTP_JSON_TYPE, size.text_bytes);
		if (strcmp(http->method, "HEAD") != 0)
			http_put_json(http, "", reply);
	} else {
		http_reply_bytes(http, 500, HTTP_JSON_TYPE, text_bytes(no_memory));
	}
	json_object_put(reply);
	http_charge_cpu(http, clock_us(CLOCK_THREAD_CPUTIME_ID) - before_us);
}
