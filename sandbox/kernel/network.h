/* A box's network namespace. It is the dearest part of a box, so one that its job left as new
 * serves again. A job has no capability in it, and can change it only through sockets: what those
 * leave behind is a socket, a packet, a counted failure, a cached route or a flow label. */
#pragma once

#include "lib/error.h"

struct network_state {
	unsigned char digest[16]; /* of the kernel's figures on all of those */
};

struct network {
	int fd; /* or -1 */
	struct network_state as_new;
};

/* Moves the caller into `network` if that is still as new, and returns 1. Otherwise it moves it
 * into a new one with only loopback, and puts that in the place of `network`, and returns 0. */
[[nodiscard]] int network_enter(struct network *network, struct error *err);
