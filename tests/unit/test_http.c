/* Routes of the test's own, behind the real dispatch. The fuzzers' client is their web server. */
#include "tests/unit/check.h"

#include <sys/mman.h>

#include "fcgi/http/dispatch.h"
#include "fcgi/http/event_stream.h"
#include "lib/files.h"
#include "lib/units.h"
#include "tests/fuzz/client.h"

#define MAX_UPLOAD_BYTES (200 * KIB)
#define FORM "HTTP_CONTENT_TYPE=application/x-www-form-urlencoded"

static void refuse(struct http *http, int status, const struct error *err)
{
	http_reply_bytes(http, status, "text/plain", text_bytes(err->text));
}

static int echo_path(struct http *http, struct error *err)
{
	const char *id, *file;
	auto_json json_object *query = NULL;
	if (http_path_param(http, "id", &id, err) < 0 ||
	    http_path_param(http, "file", &file, err) < 0 || http_read_query(http, &query, err) < 0)
		return -1;
	json_add_text(query, id, file);
	http_reply(http, 200, json_object_get(query));
	return 0;
}

static int echo_fields(struct http *http, [[maybe_unused]] struct error *err)
{
	http_reply(http, 201, json_object_get(http->body));
	return 0;
}

static int echo_bytes(struct http *http, struct error *err)
{
	auto_close int file = memfd_create("upload", MFD_CLOEXEC);
	auto_buffer struct buffer content = { 0 };
	if (http_copy_body(http, &(struct body_sink){ .fd = file, .max_bytes = MAX_UPLOAD_BYTES },
			   err) < 0)
		return -1;
	assert_int_equal(lseek(file, 0, SEEK_SET), 0);
	assert_int_equal(fd_read(file, MIB, &content, err), 0);
	http_reply_bytes(http, 202, "application/zip", buffer_bytes(&content));
	return 0;
}

static int send_one_event(struct http *http, struct error *err)
{
	struct event_stream stream;
	if (event_stream_start(&stream, http, NULL, NULL, err) < 0)
		return -1;
	event_stream_stop(&stream);
	event_stream_send(&stream, NULL, json_object_new_string("a\nb"));
	return 0;
}

static const struct dialect json_only = { .refuse = refuse };
static const struct dialect with_forms = { .refuse = refuse, .accepts_forms = true };
static const struct route routes[] = {
	{ "GET", "/a/{id}/files/{file...}", &json_only, .handle = echo_path },
	{ "POST", "/json", &json_only, echo_fields, .input = INPUT_FIELDS },
	{ "POST", "/form", &with_forms, echo_fields, .input = INPUT_FIELDS },
	{ "PUT", "/raw", &json_only, echo_bytes, .input = INPUT_RAW },
	{ "GET", "/events", &json_only, .handle = send_one_event },
};
static const struct route_table table = { routes, COUNT_OF(routes), &json_only };

static struct buffer reply;

/* Returns the reply's content. */
static struct bytes exchange(const char *method, const char *path, const char *extra,
			     struct bytes body, const char *status)
{
	buffer_free(&reply);
	client_send(&table, &(struct client_request){ method, path, "q=%31", "plain", extra, body },
		    &reply);
	assert_mentions(buffer_text(&reply), status);
	const char *content = strstr(buffer_text(&reply), "\r\n\r\n") + 4;
	return (struct bytes){ content, reply.size - (size_t)(content - reply.data) };
}

TEST(a_path_gives_its_parameters)
{
	assert_string_equal(exchange("GET", "/a/7/files/b/c.txt", "", BYTES(""), "200 OK").data,
			    "{\"q\":\"1\",\"7\":\"b/c.txt\"}");
	const char *others[] = { "/a//files/b", "/a/7/8/files/b", "/a/7/files",
				 "/a/7",	"/events/a",	  "" };
	for (size_t i = 0; i < COUNT_OF(others); i++)
		exchange("GET", others[i], "", BYTES(""), "404 Not Found");
	assert_int_equal(exchange("HEAD", "/a/7/files/b", "", BYTES(""), "200 OK").size, 0);
}

TEST(only_a_dialect_that_asks_gets_forms)
{
	assert_string_equal(exchange("POST", "/form", FORM, BYTES("a=1"), "201 Created").data,
			    "{\"a\":\"1\"}");
	exchange("POST", "/form", "", BYTES("{}"), "201 Created");
	exchange("POST", "/json", FORM, BYTES("{}"), "201 Created");
	exchange("POST", "/json", FORM, BYTES("a=1"), "400 Bad Request");
}

TEST(a_raw_body_arrives_whole_or_is_refused)
{
	static char data[MAX_UPLOAD_BYTES + 1];
	uint64_t seed = 1;
	for (size_t i = 0; i < sizeof data; i++)
		data[i] = (char)chance(&seed, 256);
	const char *lengths[] = { "", "CONTENT_LENGTH=" }; /* stated, and chunked */
	const size_t sizes[] = { 0, 64 * KIB, MAX_UPLOAD_BYTES };
	for (size_t i = 0; i < COUNT_OF(lengths); i++) {
		for (size_t j = 0; j < COUNT_OF(sizes); j++) {
			struct bytes sent = { data, sizes[j] };
			assert_true(bytes_equal(
				exchange("PUT", "/raw", lengths[i], sent, "202 Accepted"), sent));
		}
		exchange("PUT", "/raw", lengths[i], (struct bytes){ data, sizeof data },
			 "413 Payload Too Large");
	}
	assert_mentions(
		exchange("PUT", "/raw", "CONTENT_LENGTH=2", BYTES("a"), "400 Bad Request").data,
		"cut short");
}

TEST(an_event_may_have_no_name)
{
	assert_string_equal(exchange("GET", "/events", "", BYTES(""), "text/event-stream").data,
			    ":\n\ndata: \"a\\nb\"\n\n");
}

TEST(a_preflight_allows_the_methods_of_the_table)
{
	exchange("OPTIONS", "/raw", "", BYTES(""), "Allow-Methods: GET, POST, PUT\r\n");
}

TEST(any_status_has_a_reason)
{
	assert_string_equal(http_reason(416), "Range Not Satisfiable");
	assert_string_equal(http_reason(499), "Client Error");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_path_gives_its_parameters),
		cmocka_unit_test(only_a_dialect_that_asks_gets_forms),
		cmocka_unit_test(a_raw_body_arrives_whole_or_is_refused),
		cmocka_unit_test(an_event_may_have_no_name),
		cmocka_unit_test(a_preflight_allows_the_methods_of_the_table),
		cmocka_unit_test(any_status_has_a_reason),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
