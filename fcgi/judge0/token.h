/* A submission's token: a version 4 UUID that names the node which made it.
 * The second group is the node's tag, which balancers route by: N as four decimal digits for the
 * name squashbox-N, and otherwise the start of the name's SHA-256. The last three bytes are the
 * start of the SHA-256 of the others, which tells a token from a random UUID but proves nothing.
 * That leaves 82 random bits. */
#pragma once

#include <stdbool.h>

#define TOKEN_SIZE 37

void judge0_make_token(const char *node_name, char token[static TOKEN_SIZE]);
/* Whether a node with another tag made it. `token` is any text. */
bool judge0_token_is_foreign(const char *node_name, const char *token);
