/* The loop that sends the store's callbacks. It runs without privilege, in one thread, and waits
 * for no receiver. While the store is full or unwell it waits, and loses nothing. */
#pragma once

#include "lib/config/settings.h"

/* The sender borrows these descriptors. */
struct sender_plan {
	const struct settings *settings;
	int store_dir;
	int secrets; /* for secret_ask */
	int certificates; /* a file of all that it trusts, or -1 for libcurl's own choice */
	int signals; /* once this can be read, it sends what is due for a little longer */
};

#define SENDER_STOP_MS 2000

[[nodiscard]] int sender_run(const struct sender_plan *plan, struct error *err);
