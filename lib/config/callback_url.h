/* The host and port of a callback's URL. The worker reads them without libcurl, which sends to
 * them later, so whatever two parsers could read differently is refused.
 * Trust: a URL comes from a request. */
#pragma once

#include "lib/config/ip_address.h"
#include "lib/error.h"

#define CALLBACK_URL_MAX_SIZE 2048

struct callback_url {
	struct bytes host; /* as it is written, with the brackets of an IPv6 address */
	bool is_address;
	struct in6_addr address;
	int port;
};

/* `out` points into `url`. No message quotes the URL, which may hold a password. */
[[nodiscard]] int callback_url_parse(const char *url, struct callback_url *out, struct error *err);

/* Whether this is a host's name that no resolver could take for an address. */
bool host_name_is_valid(struct bytes name);
/* Returns 0 for anything but a number from 1 to 65535. */
int port_parse(struct bytes text);
