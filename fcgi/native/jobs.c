/* GET and DELETE /api/v1/jobs/ID, and GET /api/v1/jobs */
#include <sodium.h>

#include "engine/store/listing.h"
#include "fcgi/http/stored.h"
#include "fcgi/native/faults.h"
#include "fcgi/native/native.h"
#include "fcgi/native/stored.h"
#include "lib/units.h"

#define MAX_WAIT_S 3000 /* the web servers wait an hour for a reply */
#define DEFAULT_PAGE_JOBS 100
#define MAX_PAGE_JOBS 1000

/* Reads the query into `target`, which points into `*query`. Returns 1, or 0 if it has replied. */
static int read_query(struct http *http, const struct field *fields, void *target,
		      json_object **query, struct error *err)
{
	if (http_read_query(http, query, err) < 0)
		return -1;
	struct reader reader = { &native_wording, &http->arena, http->caller.settings,
				 .catalog = http->catalog };
	reader_read(&reader, &(struct place){ .value = *query }, fields, target);
	return native_check_faults(http, &reader);
}

static void check_wait(struct reader *reader, const struct place *place, void *wait_s)
{
	if (*(double *)wait_s < 0)
		fault_rule(reader, place, NULL, "must be a number of seconds, 0 or more");
	*(double *)wait_s = *(double *)wait_s < MAX_WAIT_S ? *(double *)wait_s : MAX_WAIT_S;
}

static const struct field poll_fields[] = {
	{ "wait", FIELD_NUMBER, CONVERTED | FALSY_IS_ABSENT, WHOLE_ITEM, .then = check_wait },
	FIELDS_END,
};

int native_get_job(struct http *http, struct error *err)
{
	struct job_scope scope = http_job_scope(http, &native_stored_dialect);
	auto_json json_object *query = NULL;
	double wait_s = 0;
	int status = read_query(http, poll_fields, &wait_s, &query, err);
	if (status <= 0)
		return status;
	const char *id;
	struct stored_job job;
	auto_buffer struct buffer text = { 0 };
	if (http_path_param(http, "id", &id, err) < 0 || jobs_find(&scope, id, &job, err) < 0 ||
	    http_await_job(http, &scope, &job, (int64_t)(wait_s * US_PER_S), false, err) < 0 ||
	    stored_opening(&job, &text, err) < 0)
		return -1;
	if (http_read_job(http, &scope, &job, JOB_RESULT, &text, err) < 0)
		return -1;
	buffer_append_text(&text, "}");
	if (text.failed)
		return fail_memory(err);
	http_reply_bytes(http, 200, HTTP_JSON_TYPE, buffer_bytes(&text));
	return 0;
}

int native_delete_job(struct http *http, struct error *err)
{
	struct job_scope scope = http_job_scope(http, &native_stored_dialect);
	const char *id;
	struct stored_job job;
	int forgotten =
		http_path_param(http, "id", &id, err) < 0 ? -1 : jobs_delete(&scope, id, &job, err);
	if (forgotten < 0)
		return -1;
	json_object *reply = stored_summary(&job);
	json_add_bool(reply, "forgotten", forgotten);
	http_reply(http, 200, reply);
	return 0;
}

struct list_query {
	int state;
	double limit;
	const char *after;
};

static void check_limit(struct reader *reader, const struct place *place, void *target)
{
	double limit = ((struct list_query *)target)->limit;
	if (limit < 1 || limit > MAX_PAGE_JOBS)
		fault_rule(reader, place, NULL, "must be from 1 to 1000");
}

static const struct field list_fields[] = {
	{ "state", FIELD_CHOICE, FALSY_IS_ABSENT, AT(struct list_query, state),
	  CHOICES(job_state_names, JOB_STATE_COUNT) },
	{ "limit", FIELD_INTEGER, CONVERTED | FALSY_IS_ABSENT, AT(struct list_query, limit),
	  .then = check_limit },
	{ "after", FIELD_TEXT, FALSY_IS_ABSENT, AT(struct list_query, after) },
	FIELDS_END,
};

/* `next` holds a job's number, which still serves once that job has been deleted. It is sealed,
 * since the gaps between numbers tell how many jobs other keys have submitted. */
struct cursor {
	unsigned char nonce[crypto_secretbox_NONCEBYTES];
	unsigned char box[crypto_secretbox_MACBYTES + sizeof(int64_t)];
};

static void derive_cursor_key(const struct http *http,
			      unsigned char key[static crypto_secretbox_KEYBYTES])
{
	const char *secret = http->server->secret;
	crypto_generichash(key, crypto_secretbox_KEYBYTES, (const unsigned char *)secret,
			   strlen(secret), NULL, 0);
}

static void add_cursor(const struct http *http, json_object *reply, int64_t number)
{
	unsigned char key[crypto_secretbox_KEYBYTES];
	struct cursor cursor;
	char hex[2 * sizeof cursor + 1];
	derive_cursor_key(http, key);
	randombytes_buf(cursor.nonce, sizeof cursor.nonce);
	crypto_secretbox_easy(cursor.box, (const unsigned char *)&number, sizeof number,
			      cursor.nonce, key);
	json_add_text(
		reply, "next",
		sodium_bin2hex(hex, sizeof hex, (const unsigned char *)&cursor, sizeof cursor));
}

static bool open_cursor(const struct http *http, const char *text, int64_t *number)
{
	unsigned char key[crypto_secretbox_KEYBYTES];
	struct cursor cursor;
	derive_cursor_key(http, key);
	return strlen(text) == 2 * sizeof cursor &&
	       sodium_hex2bin((unsigned char *)&cursor, sizeof cursor, text, strlen(text), NULL,
			      NULL, NULL) == 0 &&
	       crypto_secretbox_open_easy((unsigned char *)number, cursor.box, sizeof cursor.box,
					  cursor.nonce, key) == 0;
}

static int find_start(const struct http *http, const struct job_scope *scope, const char *after,
		      int64_t *before, struct error *err)
{
	*before = INT64_MAX;
	if (!*after || open_cursor(http, after, before))
		return 0;
	struct stored_job job;
	if (jobs_find(scope, after, &job, err) == 0) {
		*before = job.number;
		return 0;
	}
	return err->kind == ERROR_NOT_FOUND
		       ? fail_invalid(err, "after must be a reply's `next`, or a job's id")
		       : -1;
}

/* The page was asked for one job more than is wanted, which shows whether there are more. */
static json_object *page_reply(const struct http *http, const struct job_page *page)
{
	bool has_more = (int64_t)page->count == page->limit;
	size_t count = page->count - has_more;
	json_object *reply = json_object_new_object();
	json_object *list = json_add(reply, "jobs", json_object_new_array());
	for (size_t i = 0; i < count; i++)
		json_add(list, NULL, stored_summary(&page->jobs[i]));
	if (has_more)
		add_cursor(http, reply, page->jobs[count - 1].number);
	else
		json_add(reply, "next", NULL);
	return reply;
}

int native_list_jobs(struct http *http, struct error *err)
{
	if (http_is_anonymous(http))
		return fail_as(err, ERROR_FORBIDDEN,
			       "strangers share the anonymous key, so its jobs cannot be listed");
	struct job_scope scope = http_job_scope(http, &native_stored_dialect);
	auto_json json_object *query = NULL;
	struct list_query asked = { .state = -1, .limit = DEFAULT_PAGE_JOBS, .after = "" };
	int status = read_query(http, list_fields, &asked, &query, err);
	if (status <= 0)
		return status;
	struct job_page page = { .state = asked.state, .limit = (int64_t)asked.limit + 1 };
	if (!(page.jobs = arena_array(&http->arena, (size_t)page.limit, sizeof *page.jobs)))
		return fail_memory(err);
	if (find_start(http, &scope, asked.after, &page.before, err) < 0 ||
	    jobs_list(&scope, &page, err) < 0)
		return -1;
	http_reply(http, 200, page_reply(http, &page));
	return 0;
}
