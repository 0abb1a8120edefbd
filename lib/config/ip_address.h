/* IPv4 and IPv6 addresses and ranges in one form, and how far inside a network each one leads. */
#pragma once

#include <netinet/in.h>

#include "lib/buffer.h"

/* An IPv4 address is held as ::ffff:A.B.C.D, which is also where a connection to that one goes. */
struct ip_range {
	struct in6_addr first;
	unsigned bits; /* 128 for one address */
};

/* From the outside in. */
enum ip_scope {
	IP_PUBLIC,
	IP_PRIVATE,
	IP_LOOPBACK,
	IP_SPECIAL, /* link-local, unspecified, multicast, reserved, or a cloud's own services */
};

/* Reads the usual forms alone: no "127.1", no octal, no zone. */
bool ip_parse(struct bytes text, struct in6_addr *address);
/* ADDRESS or ADDRESS/BITS, where no later bit may be set. */
bool ip_range_parse(struct bytes text, struct ip_range *range);
/* Returns false for a socket of another family. */
bool ip_of_socket(const struct sockaddr *socket, struct in6_addr *address);

/* An IPv6 range holds no IPv4 address. */
bool ip_range_holds(const struct ip_range *range, const struct in6_addr *address);
enum ip_scope ip_scope_of(const struct in6_addr *address);
