/* GET and POST /api/v2/session */
#include <ctype.h>
#include <sodium.h>
#include <string.h>

#include "engine/kept.h"
#include "engine/session/interactive.h"
#include "fcgi/piston/faults.h"
#include "fcgi/piston/piston.h"
#include "fcgi/piston/session_start.h"
#include "lib/config/keys.h"
#include "lib/config/node_id.h"
#include "lib/scope.h"

#define TOKEN_RANDOM_BYTES 24
#define MAX_SEQUENCE 1000000000

/* The key and the end user are part of the id, so a token finds nothing for anybody else. */
static struct session_id id_of(const struct http *http, const char *token)
{
	const char *parts[] = { http_param(http, "SQUASHBOX_KEY"),
				http_param(http, "HTTP_X_SCRIPTICX_USER"), token };
	return session_id_from((struct strings){ parts, COUNT_OF(parts) });
}

static struct session_id sent_id(const struct http *http)
{
	return id_of(http, http_param(http, "HTTP_X_SCRIPTICX_SESSION"));
}

static int start(struct http *http, struct error *err)
{
	if (http->server->engine.draining)
		return fail_as(err, ERROR_UNAVAILABLE, "the server is shutting down; try again");
	/* No key's name starts with a colon, so the user shares a rate with none. */
	char user[KEY_NAME_SIZE] = ":";
	sodium_bin2hex(user + 1, sizeof user - 1, id_of(http, "").bytes, (sizeof user - 2) / 2);
	char token[NODE_ID_SIZE];
	if (node_id_make(http->server->settings, TOKEN_RANDOM_BYTES, token, err) < 0)
		return -1;
	struct session_id id = id_of(http, token);
	auto_json json_object *reply = json_object_new_object();
	json_add_text(reply, "token", token);
	json_add_int(reply, "expiresInMs", http->caller.settings->session_lifetime_ms);
	if (piston_start_session(http, &id, user, reply, err) < 0)
		return -1;
	http_reply(http, 200, json_object_get(reply));
	return 0;
}

#define SEQUENCE_RULE "is required as a whole number from 1"

static void take_sequence(struct reader *reader, const struct place *place, void *input)
{
	double sequence = json_number(place->value);
	if (sequence < 1 || sequence > MAX_SEQUENCE)
		reader_refuse(reader, place, NULL, "sequence " SEQUENCE_RULE);
	else
		((struct session_input *)input)->sequence = (int64_t)sequence;
}

static void check_size(struct reader *reader, const struct place *body, void *input)
{
	if (((struct session_input *)input)->text.size > SESSION_MAX_INPUT_BYTES)
		reader_refuse(reader, body, NULL, "text cannot exceed %d bytes",
			      SESSION_MAX_INPUT_BYTES);
}

static const struct field input_fields[] = {
	{ "sequence", FIELD_INTEGER, REQUIRED, .then = take_sequence, .refusal = SEQUENCE_RULE },
	{ "text", FIELD_BYTES, AT(struct session_input, text) },
	{ "eof", FIELD_FLAG, AT(struct session_input, is_last) },
	{ .then = check_size },
	FIELDS_END,
};

enum {
	START,
	INPUT,
	STOP
};

static const char *const actions[] = { [START] = "start", [INPUT] = "input", [STOP] = "stop" };

static const struct field action_fields[] = {
	{ "action", FIELD_CHOICE, REQUIRED, WHOLE_ITEM, CHOICES(actions, COUNT_OF(actions)),
	  .refusal = "must be one of start, input, stop" },
	FIELDS_END,
};

int piston_session_act(struct http *http, struct error *err)
{
	struct reader reader = { .arena = &http->arena };
	int action;
	if (piston_read(reader, http->body, action_fields, &action, err) < 0)
		return -1;
	struct sessions *sessions = interactive_open(http->caller.engine, err);
	if (!sessions)
		return -1;
	if (action == START)
		return start(http, err);
	struct session_id id = sent_id(http);
	struct session_input input = { 0 };
	if (action == STOP && sessions_stop(sessions, &id, err) < 0)
		return -1;
	if (action == INPUT && (piston_read(reader, http->body, input_fields, &input, err) < 0 ||
				sessions_send(sessions, &id, &input, err) < 0))
		return -1;
	json_object *reply = json_object_new_object();
	json_add_bool(reply, "ok", true);
	http_reply(http, 200, reply);
	return 0;
}

static int read_after(const struct http *http, int64_t *after, struct error *err)
{
	auto_json json_object *query = NULL;
	struct bytes digits = text_bytes("0");
	if (http_read_query(http, &query, err) < 0 ||
	    json_get_bytes(query, "after", &digits, err) < 0)
		return -1;
	char *end;
	*after = strtoll(digits.data, &end, 10);
	if (!isdigit((unsigned char)*digits.data) || end != digits.data + digits.size)
		return fail_invalid(err, "after must be a whole number from 0");
	return 0;
}

static const char *const phases[PHASE_COUNT] = { "starting", "installing", "compiling",
						 "running",  "exited",	   "error" };

static json_object *last_stage_reply(const struct session_last_stage *last)
{
	char signal[16];
	json_object *reply = json_object_new_object();
	json_add_text(reply, "phase", phases[last->phase]);
	json_add_text(reply, "verdict", verdict_names[last->verdict]);
	json_add_text(reply, "signal", signal_name(last->signal, signal));
	if (last->limit_met)
		json_add_text(reply, "limit_met", soft_limit_names[last->limit_met]);
	return reply;
}

static json_object *poll_reply(const struct session_state *state, struct session_events events)
{
	static const char *const streams[EVENT_STREAM_COUNT] = { "stdout", "stderr", "system" };
	json_object *reply = json_object_new_object();
	json_add_text(reply, "phase", phases[state->phase]);
	json_add(reply, "code", state->code < 0 ? NULL : json_object_new_int(state->code));
	if (*state->message)
		json_add_text(reply, "message", state->message);
	if (state->last.verdict != VERDICT_SKIPPED)
		json_add(reply, "last_stage", last_stage_reply(&state->last));
	json_object *list = json_add(reply, "events", json_object_new_array());
	for (size_t i = 0; i < events.count; i++) {
		json_object *event = json_add(list, NULL, json_object_new_object());
		json_add_int(event, "seq", events.items[i].number);
		json_add_text(event, "stream", streams[events.items[i].stream]);
		json_lend_bytes(event, "text", events.items[i].text, ENCODING_UTF8);
	}
	return reply;
}

int piston_session_poll(struct http *http, struct error *err)
{
	struct sessions *sessions = interactive_open(http->caller.engine, err);
	struct session_id id = sent_id(http);
	struct session_state state;
	struct session_events events;
	int64_t after;
	if (!sessions || read_after(http, &after, err) < 0 ||
	    caller_await_room(&http->caller, 2 * http->caller.settings->session_output_bytes, err) <
		    0 ||
	    sessions_poll(sessions, &id, after, &http->arena, &state, &events, err) < 0)
		return -1;
	/* The token is in a header, so a cache would take all sessions' polls for one. */
	http_add_header(http, "Cache-Control", "no-store");
	http_reply(http, 200, poll_reply(&state, events));
	return 0;
}
