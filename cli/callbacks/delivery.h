/* One try to deliver a callback: it is signed, and then sent. The body comes from the store in
 * pieces, once for each of those, so that a large one neither fills memory nor holds up others. */
#pragma once

#include <curl/curl.h>

#include "cli/callbacks/secrets.h"
#include "engine/store/outbox.h"

/* What all deliveries borrow. */
struct delivery_context {
	const struct settings *settings;
	struct store *store;
	CURLM *multi;
	const char *ca_file; /* NULL for libcurl's own choice */
};

enum delivery_state {
	DELIVERY_SIGNING,
	DELIVERY_SENDING,
	/* It has ended. */
	DELIVERY_ACCEPTED,
	DELIVERY_REVOKED,
	DELIVERY_REJECTED, /* with a status other than 2xx */
	DELIVERY_UNANSWERED,
};

struct delivery {
	const struct delivery_context *context;
	struct outbox_entry entry;
	enum delivery_state state;
	struct error fault; /* why it was not delivered; it has no part of the URL but the host */

	char id[STORED_ID_SIZE];
	bool is_signed;
	int64_t timestamp_s;
	crypto_auth_hmacsha256_state signature;
	struct buffer piece;
	int64_t piece_offset, sent_bytes, reply_bytes;
	CURL *handle;
	struct curl_slist *headers;
	char reason[CURL_ERROR_SIZE];
};

/* It may have ended at once. Returns NULL if memory runs out. */
struct delivery *delivery_start(const struct delivery_context *context,
				const struct outbox_entry *entry, const struct secret *secret);
/* Signs the next piece, and after the last one starts to send. */
void delivery_sign(struct delivery *delivery);
/* Lets all that are being sent go on, and ends those that are done. */
void deliveries_send(const struct delivery_context *context);
void delivery_free(struct delivery *delivery);

static inline bool delivery_has_ended(const struct delivery *delivery)
{
	return delivery->state >= DELIVERY_ACCEPTED;
}
