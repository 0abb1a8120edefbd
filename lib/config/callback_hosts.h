/* The setting callback_hosts, which says where callbacks may go. docs/reference/api/callbacks.md
 * has its rules. Trust: a URL comes from a request, and whoever owns a name decides where it leads.
 * So a URL is checked when it is given, and the address again before each connection. */
#pragma once

#include "lib/config/callback_url.h"
#include "lib/config/settings.h"

/* How often the wait for a retry doubles: from a second to about an hour. */
#define CALLBACK_DOUBLINGS 12

/* ERROR_INVALID for anything but a plain http or https URL, and ERROR_FORBIDDEN if its host and
 * port are not listed. It looks up no name. */
[[nodiscard]] int callback_url_check(const struct settings *settings, const char *url,
				     struct error *err);
/* Appends a checked URL's HOST:PORT, in lower case. */
void callback_receiver(const char *url, struct buffer *out);
/* Whether a callback to a checked URL may connect to `address`, to which its host has led. */
bool callback_address_is_allowed(const struct settings *settings, const char *url,
				 const struct sockaddr *address);

/* Says where the list ends early, if it does: at a remark, or an item that cannot be read. */
[[nodiscard]] int callback_hosts_check(const char *list, struct error *err);
