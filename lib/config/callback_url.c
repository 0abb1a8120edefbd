#include "lib/config/callback_url.h"

#include <ctype.h>

#define MAX_NAME_SIZE 253
#define MAX_LABEL_SIZE 63
#define MAX_PORT 65535

static struct bytes between(const char *start, const char *end)
{
	return (struct bytes){ start, (size_t)(end - start) };
}

/* To a resolver, "127.1", "2130706433" and "0x7f000001" are all 127.0.0.1. */
static bool looks_numeric(struct bytes label)
{
	if (label.size >= 2 && strncasecmp(label.data, "0x", 2) == 0)
		return true;
	for (size_t i = 0; i < label.size; i++)
		if (!isdigit((unsigned char)label.data[i]))
			return false;
	return true;
}

bool host_name_is_valid(struct bytes name)
{
	const char *label = name.data, *end = name.data + name.size;
	for (const char *at = label; at < end; at++) {
		if (*at == '.' && at > label)
			label = at + 1;
		else if (at - label >= MAX_LABEL_SIZE ||
			 !(isalnum((unsigned char)*at) || *at == '_' || (*at == '-' && at > label)))
			return false;
	}
	return name.size <= MAX_NAME_SIZE && label < end && !looks_numeric(between(label, end));
}

int port_parse(struct bytes text)
{
	int port = 0;
	for (size_t i = 0; i < text.size; i++) {
		port = port * 10 + (text.data[i] - '0');
		if (!isdigit((unsigned char)text.data[i]) || !port || port > MAX_PORT)
			return 0;
	}
	return port;
}

/* libcurl refuses to send a control character, even an escaped one. */
static bool is_escape(const char *text)
{
	return *text == '%' && isxdigit((unsigned char)text[1]) && text[1] >= '2' &&
	       isxdigit((unsigned char)text[2]);
}

static int check_credentials(struct bytes text, struct error *err)
{
	for (const char *at = text.data; at < text.data + text.size; at++)
		if (!isalnum((unsigned char)*at) && !strchr("-._~!$&'()*+,;=:", *at) &&
		    !is_escape(at))
			return fail_invalid(err,
					    "callback_url has a sign in its user name or password "
					    "that must be percent-encoded");
	return 0;
}

static bool read_host(struct bytes host, struct callback_url *out)
{
	out->host = host;
	if (host.size >= 2 && host.data[0] == '[' && host.data[host.size - 1] == ']') {
		struct bytes inner = { host.data + 1, host.size - 2 };
		out->is_address = true;
		return memchr(inner.data, ':', inner.size) && ip_parse(inner, &out->address);
	}
	out->is_address = !memchr(host.data, ':', host.size) && ip_parse(host, &out->address);
	return out->is_address || host_name_is_valid(host);
}

static int read_authority(const char *start, struct callback_url *out, struct error *err)
{
	const char *end = start + strcspn(start, "/?#");
	const char *at = memrchr(start, '@', (size_t)(end - start)), *host = at ? at + 1 : start;
	if (at && check_credentials(between(start, at), err) < 0)
		return -1;
	const char *colon = end[-1] == ']' ? NULL : memrchr(host, ':', (size_t)(end - host));
	if (!read_host(between(host, colon ? colon : end), out))
		return fail_invalid(err, "callback_url must have a host's name, an IPv4 address, "
					 "or an IPv6 address in brackets");
	if (colon)
		out->port = port_parse(between(colon + 1, end));
	if (!out->port)
		return fail_invalid(err, "callback_url must have a port from 1 to %d", MAX_PORT);
	return 0;
}

int callback_url_parse(const char *url, struct callback_url *out, struct error *err)
{
	if (strnlen(url, CALLBACK_URL_MAX_SIZE + 1) > CALLBACK_URL_MAX_SIZE)
		return fail_invalid(err, "callback_url must be at most %d bytes",
				    CALLBACK_URL_MAX_SIZE);
	bool is_secure = strncasecmp(url, "https://", strlen("https://")) == 0;
	if (!is_secure && strncasecmp(url, "http://", strlen("http://")) != 0)
		return fail_invalid(err, "callback_url must start with http:// or https://");
	for (const unsigned char *at = (const unsigned char *)url; *at; at++)
		if (*at <= ' ' || *at > '~' || *at == '\\')
			return fail_invalid(err,
					    "callback_url must have its blanks, backslashes and "
					    "bytes beyond printable ASCII percent-encoded");
	*out = (struct callback_url){ .port = is_secure ? 443 : 80 };
	return read_authority(url + strlen(is_secure ? "https://" : "http://"), out, err);
}
