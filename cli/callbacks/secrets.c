#include "cli/callbacks/secrets.h"

#include <sys/socket.h>

#include "engine/store/outbox.h"
#include "lib/log.h"
#include "lib/message.h"
#include "lib/scope.h"

/* Receivers work their secret out from this, so it can never change. */
#define LABEL "squashbox callbacks"

struct question {
	char identity[OUTBOX_IDENTITY_SIZE];
};

/* It takes no lock, so that a `squashbox key` that hangs holds up no callback. */
static int refresh(struct secrets *secrets, struct error *err)
{
	struct key_store *keys = &secrets->keys;
	const char *path = keys->settings->keys_dir;
	close_fd(&keys->dir);
	keys->dir = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (keys->dir < 0 || faccessat(keys->dir, KEYS_FILE, F_OK, 0) < 0)
		return fail_errno(err, "open %s/" KEYS_FILE, path);
	bool keys_changed = file_changed(keys->dir, KEYS_FILE, &secrets->keys_stamp);
	bool tokens_changed = file_changed(keys->dir, KEYS_TOKENS_FILE, &secrets->tokens_stamp);
	if (secrets->is_read && !keys_changed && !tokens_changed)
		return 0;
	arena_free(&keys->arena);
	return key_store_read(keys, err);
}

static struct secret derive(const char *token)
{
	struct secret secret = { .state = SECRET_FOUND };
	crypto_auth_hmacsha256_state hmac;
	crypto_auth_hmacsha256_init(&hmac, (const unsigned char *)token, strlen(token));
	crypto_auth_hmacsha256_update(&hmac, (const unsigned char *)LABEL, strlen(LABEL));
	crypto_auth_hmacsha256_final(&hmac, secret.bytes);
	return secret;
}

static struct secret look_up(struct secrets *secrets, const char *identity)
{
	struct error err;
	secrets->is_read = refresh(secrets, &err) == 0;
	if (!secrets->is_read && !secrets->has_complained)
		log_message("error", "callbacks", err.text);
	secrets->has_complained = !secrets->is_read;
	if (!secrets->is_read)
		return (struct secret){ .state = SECRET_UNKNOWN };
	const struct key *key = keys_find(secrets->keys.keys, identity);
	const char *token = key ? key_store_token(&secrets->keys, key) : NULL;
	if (token)
		return derive(token);
	/* What is missing from a file that has just changed may be about to be written. */
	if (!secrets->keys_stamp.trusted || !secrets->tokens_stamp.trusted)
		return (struct secret){ .state = SECRET_UNKNOWN };
	return (struct secret){ .state = key ? SECRET_NO_TOKEN : SECRET_REVOKED };
}

int secrets_answer(struct secrets *secrets, int socket)
{
	struct question question;
	if (message_receive(socket, &question, sizeof question, NULL, 0) < 0)
		return -1;
	question.identity[sizeof question.identity - 1] = '\0';
	struct secret secret = look_up(secrets, question.identity);
	return message_send(socket, &secret, sizeof secret, NULL, MSG_DONTWAIT);
}

void secrets_close(struct secrets *secrets)
{
	key_store_close(&secrets->keys);
}

struct secret secret_ask(int socket, const char *identity)
{
	struct question question = { 0 };
	struct secret secret;
	snprintf(question.identity, sizeof question.identity, "%s", identity);
	if (message_send(socket, &question, sizeof question, NULL, 0) < 0 ||
	    message_receive(socket, &secret, sizeof secret, NULL, 0) < 0)
		return (struct secret){ .state = SECRET_UNKNOWN };
	return secret;
}
