#include "fcgi/judge0/token.h"

#include <sodium.h>
#include <stdio.h>
#include <string.h>

#define NUMBERED_NODE "squashbox-"
#define TAG_DIGITS 4

struct uuid {
	unsigned char start[4], tag[TAG_DIGITS / 2], version[2], variant[2], rest[3], check[3];
};

/* As Kubernetes numbers its pods: with no zero in front, so that no two names have one tag. */
static bool is_node_number(const char *text)
{
	size_t size = strspn(text, "0123456789");
	return size && size <= TAG_DIGITS && !text[size] && (size == 1 || *text != '0');
}

static void set_tag(struct uuid *uuid, const char *name)
{
	unsigned char hash[crypto_hash_sha256_BYTES];
	crypto_hash_sha256(hash, (const unsigned char *)name, strlen(name));
	memcpy(uuid->tag, hash, sizeof uuid->tag);
	if (strncmp(name, NUMBERED_NODE, strlen(NUMBERED_NODE)) != 0 ||
	    !is_node_number(name + strlen(NUMBERED_NODE)))
		return;
	unsigned long digits = strtoul(name + strlen(NUMBERED_NODE), NULL, 16);
	uuid->tag[0] = (unsigned char)(digits >> 8);
	uuid->tag[1] = (unsigned char)digits;
}

static void set_check(struct uuid *uuid)
{
	unsigned char hash[crypto_hash_sha256_BYTES];
	crypto_hash_sha256(hash, (const unsigned char *)uuid, sizeof *uuid - sizeof uuid->check);
	memcpy(uuid->check, hash, sizeof uuid->check);
}

void judge0_make_token(const char *node_name, char token[static TOKEN_SIZE])
{
	struct uuid uuid;
	randombytes_buf(&uuid, sizeof uuid);
	uuid.version[0] = 0x40 | (uuid.version[0] & 0x0f);
	uuid.variant[0] = 0x80 | (uuid.variant[0] & 0x3f);
	set_tag(&uuid, node_name);
	set_check(&uuid);
	char hex[2 * sizeof uuid + 1];
	sodium_bin2hex(hex, sizeof hex, (const unsigned char *)&uuid, sizeof uuid);
	snprintf(token, TOKEN_SIZE, "%.8s-%.4s-%.4s-%.4s-%.12s", hex, hex + 8, hex + 12, hex + 16,
		 hex + 20);
}

bool judge0_token_is_foreign(const char *node_name, const char *token)
{
	struct uuid sent;
	size_t size;
	if (strlen(token) != TOKEN_SIZE - 1 ||
	    sodium_hex2bin((unsigned char *)&sent, sizeof sent, token, TOKEN_SIZE - 1, "-", &size,
			   NULL) < 0 ||
	    size != sizeof sent)
		return false;
	struct uuid expected = sent;
	set_check(&expected);
	set_tag(&expected, node_name);
	return memcmp(sent.check, expected.check, sizeof sent.check) == 0 &&
	       memcmp(sent.tag, expected.tag, sizeof sent.tag) != 0;
}
