/* The input is two lines: callback_hosts, and a callback's URL. */
#include <curl/curl.h>

#include "lib/config/callback_hosts.h"
#include "tests/fuzz/fuzz.h"

static void require_same_host(const char *host, const struct callback_url *ours)
{
	struct bytes theirs = text_bytes(host);
	if (*host == '[')
		theirs = (struct bytes){ host + 1, theirs.size - 2 };
	struct in6_addr address;
	require(ip_parse(theirs, &address) == ours->is_address);
	if (ours->is_address)
		require(IN6_ARE_ADDR_EQUAL(&address, &ours->address));
	else
		require(theirs.size == ours->host.size &&
			strncasecmp(host, ours->host.data, theirs.size) == 0);
}

static void require_libcurl_agrees(const char *url, const struct callback_url *ours)
{
	CURLU *theirs = curl_url();
	char *host = NULL, *port = NULL;
	require(curl_url_set(theirs, CURLUPART_URL, url, 0) == CURLUE_OK);
	require(curl_url_get(theirs, CURLUPART_HOST, &host, 0) == CURLUE_OK);
	require(curl_url_get(theirs, CURLUPART_PORT, &port, CURLU_DEFAULT_PORT) == CURLUE_OK);
	require_same_host(host, ours);
	require(strtol(port, NULL, 10) == ours->port);
	curl_free(host);
	curl_free(port);
	curl_url_cleanup(theirs);
}

static void check_list(const struct settings *settings, const char *url,
		       const struct callback_url *parts)
{
	struct error err;
	if (callback_hosts_check(settings->callback_hosts, &err) < 0)
		require_refusal(&err);
	bool is_listed = callback_url_check(settings, url, &err) == 0;
	require(is_listed || err.kind == ERROR_FORBIDDEN);
	fuzz_accepted += is_listed;
	struct sockaddr_in6 peer = { .sin6_family = AF_INET6, .sin6_addr = parts->address };
	if (parts->is_address)
		require(callback_address_is_allowed(settings, url, (struct sockaddr *)&peer) ==
			is_listed);
}

void fuzz_callbacks(struct bytes input)
{
	auto_arena struct arena arena = { 0 };
	struct settings settings = { .callback_hosts = take_line(&input, &arena) };
	const char *url = take_line(&input, &arena);
	struct callback_url parts;
	struct error err;
	if (callback_url_parse(url, &parts, &err) < 0) {
		require_refusal(&err);
		return;
	}
	require_libcurl_agrees(url, &parts);
	check_list(&settings, url, &parts);
}
