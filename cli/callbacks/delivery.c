#include "cli/callbacks/delivery.h"

#include <inttypes.h>
#include <netdb.h>

#include "config.h"
#include "lib/config/callback_hosts.h"
#include "lib/scope.h"
#include "lib/units.h"

#define LEAST_PIECE_BYTES (64 * KIB)
#define MOST_PIECES 64 /* SQLite walks through a body from its start to find each one */
#define MOST_REPLY_BYTES (64 * KIB)

static int load_piece(struct delivery *delivery, int64_t offset)
{
	int64_t whole = delivery->entry.body_bytes;
	int64_t size = least(greatest(whole / MOST_PIECES, LEAST_PIECE_BYTES), whole - offset);
	buffer_truncate(&delivery->piece, 0);
	delivery->piece_offset = offset;
	return outbox_read_body(delivery->context->store, delivery->entry.number, offset, size,
				&delivery->piece, &delivery->fault);
}

static int64_t piece_end(const struct delivery *delivery)
{
	return delivery->piece_offset + (int64_t)delivery->piece.size;
}

static size_t give_body(char *out, size_t size, size_t count, void *context)
{
	struct delivery *delivery = context;
	int64_t at = delivery->sent_bytes;
	if (at == delivery->entry.body_bytes)
		return 0;
	if ((at < delivery->piece_offset || at >= piece_end(delivery)) &&
	    load_piece(delivery, at) < 0)
		return CURL_READFUNC_ABORT;
	size_t given = (size_t)least((int64_t)(size * count), piece_end(delivery) - at);
	memcpy(out, delivery->piece.data + (at - delivery->piece_offset), given);
	delivery->sent_bytes += (int64_t)given;
	return given;
}

/* libcurl starts over if a connection that it had kept turns out to be closed. */
static int seek_body(void *context, curl_off_t offset, int origin)
{
	struct delivery *delivery = context;
	delivery->sent_bytes = offset;
	return origin == SEEK_SET ? CURL_SEEKFUNC_OK : CURL_SEEKFUNC_FAIL;
}

/* A short reply is read to its end, so that the connection can serve again. */
static size_t skip_reply([[maybe_unused]] const char *data, size_t size, size_t count,
			 void *context)
{
	struct delivery *delivery = context;
	delivery->reply_bytes += (int64_t)(size * count);
	return delivery->reply_bytes > MOST_REPLY_BYTES ? 0 : size * count;
}

static curl_socket_t open_socket(void *context, [[maybe_unused]] curlsocktype purpose,
				 struct curl_sockaddr *peer)
{
	struct delivery *delivery = context;
	if (callback_address_is_allowed(delivery->context->settings, delivery->entry.url,
					&peer->addr))
		return socket(peer->family, peer->socktype | SOCK_CLOEXEC, peer->protocol);
	char address[NI_MAXHOST] = "";
	getnameinfo(&peer->addr, peer->addrlen, address, sizeof address, NULL, 0, NI_NUMERICHOST);
	error_set(&delivery->fault, ERROR_FORBIDDEN,
		  "the name leads to %s, which callback_hosts does not list", address);
	return CURL_SOCKET_BAD;
}

[[gnu::format(printf, 2, 3)]] static bool add_header(struct delivery *delivery, const char *format,
						     ...)
{
	char line[256];
	va_list args;
	va_start(args, format);
	vsnprintf(line, sizeof line, format, args);
	va_end(args);
	struct curl_slist *longer = curl_slist_append(delivery->headers, line);
	if (longer)
		delivery->headers = longer;
	return longer;
}

static bool add_headers(struct delivery *delivery)
{
	unsigned char digest[crypto_auth_hmacsha256_BYTES];
	char text[sodium_base64_ENCODED_LEN(sizeof digest, sodium_base64_VARIANT_ORIGINAL)];
	crypto_auth_hmacsha256_final(&delivery->signature, digest);
	sodium_bin2base64(text, sizeof text, digest, sizeof digest, sodium_base64_VARIANT_ORIGINAL);
	/* With "Expect", libcurl would wait a second for a go-ahead that many servers never give.
	 */
	return add_header(delivery, "Content-Type: application/json") &&
	       add_header(delivery, "Expect:") &&
	       add_header(delivery, "webhook-id: %s", delivery->id) &&
	       add_header(delivery, "webhook-timestamp: %" PRId64, delivery->timestamp_s) &&
	       (!delivery->is_signed || add_header(delivery, "webhook-signature: v1,%s", text));
}

static bool set_request(CURL *handle, struct delivery *delivery)
{
	const struct outbox_entry *entry = &delivery->entry;
	curl_easy_setopt(handle, CURLOPT_POST, 1L);
	curl_easy_setopt(handle, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)entry->body_bytes);
	curl_easy_setopt(handle, CURLOPT_HTTPHEADER, delivery->headers);
	curl_easy_setopt(handle, CURLOPT_READFUNCTION, give_body);
	curl_easy_setopt(handle, CURLOPT_READDATA, delivery);
	curl_easy_setopt(handle, CURLOPT_SEEKFUNCTION, seek_body);
	curl_easy_setopt(handle, CURLOPT_SEEKDATA, delivery);
	curl_easy_setopt(handle, CURLOPT_HEADERFUNCTION, skip_reply);
	curl_easy_setopt(handle, CURLOPT_HEADERDATA, delivery);
	curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, skip_reply);
	curl_easy_setopt(handle, CURLOPT_WRITEDATA, delivery);
	curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, delivery->reason);
	curl_easy_setopt(handle, CURLOPT_PRIVATE, delivery);
	return !curl_easy_setopt(handle, CURLOPT_URL, entry->url) &&
	       !curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, entry->method) &&
	       !curl_easy_setopt(handle, CURLOPT_USERAGENT, "squashbox/" PACKAGE_VERSION);
}

static bool set_connection(CURL *handle, struct delivery *delivery)
{
	const struct delivery_context *context = delivery->context;
	curl_easy_setopt(handle, CURLOPT_OPENSOCKETFUNCTION, open_socket);
	curl_easy_setopt(handle, CURLOPT_OPENSOCKETDATA, delivery);
	curl_easy_setopt(handle, CURLOPT_FOLLOWLOCATION, 0L);
	curl_easy_setopt(handle, CURLOPT_SSL_VERIFYPEER, 1L);
	curl_easy_setopt(handle, CURLOPT_TIMEOUT_MS, (long)context->settings->callback_timeout_ms);
	curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
	/* Under HTTP/2, keys that share a receiver would wait on one connection. */
	curl_easy_setopt(handle, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
#if CURL_AT_LEAST_VERSION(7, 87, 0)
	/* Otherwise a timeout waits for the thread that looks up the name, and so does everyone. */
	curl_easy_setopt(handle, CURLOPT_QUICK_EXIT, 1L);
	if (curl_easy_setopt(handle, CURLOPT_PROTOCOLS_STR, "http,https"))
		return false;
#else
	curl_easy_setopt(handle, CURLOPT_PROTOCOLS, (long)(CURLPROTO_HTTP | CURLPROTO_HTTPS));
#endif
	/* With a folder as well, libcurl would parse the file again for each connection. */
	if (context->ca_file)
		curl_easy_setopt(handle, CURLOPT_CAPATH, NULL);
	return !curl_easy_setopt(handle, CURLOPT_PROXY, "") &&
	       (!context->ca_file || !curl_easy_setopt(handle, CURLOPT_CAINFO, context->ca_file));
}

static int start_sending(struct delivery *delivery)
{
	CURL *handle = delivery->handle = curl_easy_init();
	if (!handle || !add_headers(delivery) || !set_request(handle, delivery) ||
	    !set_connection(handle, delivery) ||
	    curl_multi_add_handle(delivery->context->multi, handle))
		return fail_memory(&delivery->fault);
	delivery->state = DELIVERY_SENDING;
	return 0;
}

void delivery_sign(struct delivery *delivery)
{
	if (load_piece(delivery, piece_end(delivery)) < 0) {
		delivery->state = DELIVERY_UNANSWERED;
		return;
	}
	crypto_auth_hmacsha256_update(&delivery->signature, (unsigned char *)delivery->piece.data,
				      delivery->piece.size);
	if (piece_end(delivery) == delivery->entry.body_bytes && start_sending(delivery) < 0)
		delivery->state = DELIVERY_UNANSWERED;
}

/* The settings may have changed since the job was taken. */
static int check_entry(const struct settings *settings, const struct outbox_entry *entry,
		       struct error *err)
{
	if (strpbrk(entry->job_id, "\r\n") ||
	    (strcmp(entry->method, "POST") != 0 && strcmp(entry->method, "PUT") != 0))
		return fail(err, "its row in the store is damaged");
	return callback_url_check(settings, entry->url, err);
}

/* Standard Webhooks signs ID.TIMESTAMP.BODY, and so allows no dot in the id. */
static void start_signature(struct delivery *delivery, const struct secret *secret)
{
	memcpy(delivery->id, delivery->entry.job_id, sizeof delivery->id);
	for (char *dot = delivery->id; (dot = strchr(dot, '.'));)
		*dot = '_';
	delivery->is_signed = secret->state == SECRET_FOUND;
	delivery->timestamp_s = clock_us(CLOCK_REALTIME) / US_PER_S;
	char start[STORED_ID_SIZE + 32];
	snprintf(start, sizeof start, "%s.%" PRId64 ".", delivery->id, delivery->timestamp_s);
	crypto_auth_hmacsha256_init(&delivery->signature, secret->bytes, sizeof secret->bytes);
	crypto_auth_hmacsha256_update(&delivery->signature, (unsigned char *)start, strlen(start));
}

struct delivery *delivery_start(const struct delivery_context *context,
				const struct outbox_entry *entry, const struct secret *secret)
{
	struct delivery *delivery = malloc(sizeof *delivery);
	if (!delivery)
		return NULL;
	*delivery = (struct delivery){ .context = context, .entry = *entry };
	if (secret->state == SECRET_REVOKED) {
		delivery->state = DELIVERY_REVOKED;
		error_set(&delivery->fault, ERROR_UNAUTHORIZED, "its key was revoked");
	} else if (check_entry(context->settings, entry, &delivery->fault) < 0) {
		delivery->state = DELIVERY_UNANSWERED;
	} else {
		start_signature(delivery, secret);
	}
	return delivery;
}

static void release_handle(struct delivery *delivery)
{
	if (delivery->handle)
		curl_multi_remove_handle(delivery->context->multi, delivery->handle);
	curl_easy_cleanup(delivery->handle);
	delivery->handle = NULL;
}

/* The status is all that counts, even if the rest of the reply was too long or too slow. */
static void finish(struct delivery *delivery, CURLcode outcome)
{
	long status = 0;
	curl_easy_getinfo(delivery->handle, CURLINFO_RESPONSE_CODE, &status);
	release_handle(delivery);
	delivery->state = status < 200	 ? DELIVERY_UNANSWERED
			  : status < 300 ? DELIVERY_ACCEPTED
					 : DELIVERY_REJECTED;
	bool is_explained = *delivery->fault.text && (outcome == CURLE_COULDNT_CONNECT ||
						      outcome == CURLE_ABORTED_BY_CALLBACK);
	if (delivery->state == DELIVERY_REJECTED)
		error_set(&delivery->fault, ERROR_UNAVAILABLE, "the answer was %ld%s", status,
			  status < 400 ? ", and no redirect is followed" : "");
	else if (!is_explained)
		error_set(&delivery->fault, ERROR_UNAVAILABLE, "%s",
			  *delivery->reason ? delivery->reason : curl_easy_strerror(outcome));
}

void deliveries_send(const struct delivery_context *context)
{
	int count;
	curl_multi_perform(context->multi, &count);
	for (const CURLMsg *message; (message = curl_multi_info_read(context->multi, &count));) {
		char *delivery = NULL;
		curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &delivery);
		if (message->msg == CURLMSG_DONE)
			finish((struct delivery *)delivery, message->data.result);
	}
}

void delivery_free(struct delivery *delivery)
{
	release_handle(delivery);
	curl_slist_free_all(delivery->headers);
	buffer_free(&delivery->piece);
	free(delivery);
}
