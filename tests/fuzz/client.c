#include "tests/fuzz/client.h"

#include "fcgi/http/dispatch.h"
#include "tests/fuzz/worker.h"

static FCGX_Request prepared;
static unsigned char unsent[4096];

static void end_body(FCGX_Stream *stream)
{
	stream->isClosed = true;
}

static void flush_reply(FCGX_Stream *stream, int closing)
{
	(void)closing;
	buffer_append(stream->data, unsent, (size_t)(stream->wrNext - unsent));
	stream->wrNext = unsent;
}

static char **parameters_of(const struct client_request *request, struct arena *arena)
{
	char *list[] = {
		arena_printf(arena, "%s", request->extra),
		arena_printf(arena, "REQUEST_METHOD=%s", request->method),
		arena_printf(arena, "SQUASHBOX_PATH=%s", request->path),
		arena_printf(arena, "QUERY_STRING=%s", request->query),
		arena_printf(arena, "CONTENT_LENGTH=%zu", request->body.size),
		arena_printf(arena, "SQUASHBOX_KEY=%s", request->key),
		arena_printf(arena, "SQUASHBOX_SECRET=%s", worker_get()->secret),
		arena_printf(arena, "HTTP_X_SCRIPTICX_SESSION=" WORKER_SESSION),
		arena_printf(arena, "HTTP_ORIGIN=https://example.org"),
		NULL,
	};
	char **kept = arena_array(arena, 1, sizeof list);
	require(kept);
	return memcpy(kept, list, sizeof list);
}

void client_send(const struct route_table *table, const struct client_request *request,
		 struct buffer *reply)
{
	auto_arena struct arena arena = { 0 };
	unsigned char *body = (unsigned char *)request->body.data;
	FCGX_Stream in = { .rdNext = body,
			   .stop = body + request->body.size,
			   .isReader = true,
			   .fillBuffProc = end_body };
	FCGX_Stream out = { .wrNext = unsent,
			    .stop = unsent + sizeof unsent,
			    .emptyBuffProc = flush_reply,
			    .data = reply };
	prepared = (FCGX_Request){
		.in = &in, .out = &out, .envp = parameters_of(request, &arena), .ipcFd = -1
	};
	struct http http;
	require(http_begin(&http, worker_get(), -1));
	http_dispatch(&http, table);
	http_end(&http);
	prepared = (FCGX_Request){ 0 };
}

WRAP(int, FCGX_Accept_r, FCGX_Request *request)
{
	*request = prepared;
	return 0;
}

WRAP(void, FCGX_Finish_r, FCGX_Request *request)
{
	flush_reply(request->out, true);
}

/* There is no connection to write to, which would be taken for a client that left. */
WRAP(int, http_announce_effect, [[maybe_unused]] struct http *http,
     [[maybe_unused]] struct error *err)
{
	return 0;
}
