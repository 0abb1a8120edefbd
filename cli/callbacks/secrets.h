/* The secrets that sign callbacks. Each comes from a key's token, which only root may read, so the
 * sender asks its parent for it over a socket.
 * Trust: the sender talks to strangers. It can ask for any key's secret, and for nothing else. */
#pragma once

#include <sodium.h>

#include "cli/keys/store.h"
#include "lib/files.h"

struct secret {
	enum {
		SECRET_UNKNOWN, /* for now: the keys cannot be read, or are being changed */
		SECRET_FOUND,
		SECRET_NO_TOKEN,
		SECRET_REVOKED,
	} state;
	unsigned char bytes[crypto_auth_hmacsha256_BYTES];
};

/* The parent's side. Start from SECRETS_EMPTY. */
struct secrets {
	struct key_store keys;
	struct file_stamp keys_stamp, tokens_stamp;
	bool is_read, has_complained;
};
#define SECRETS_EMPTY(pool) { .keys = { .settings = (pool), .dir = -1, .lock = -1 } }

/* Answers one question. Fails with errno set if the sender has gone, or breaks the protocol. */
[[nodiscard]] int secrets_answer(struct secrets *secrets, int socket);
void secrets_close(struct secrets *secrets);

/* The sender's side. `identity` is as keys_find takes it. */
struct secret secret_ask(int socket, const char *identity);
