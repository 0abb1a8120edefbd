#include "lib/config/callback_hosts.h"

#include <ctype.h>

#include "lib/config/access_list.h"

struct item {
	enum {
		ITEM_NAME,
		ITEM_WILDCARD,
		ITEM_RANGE
	} kind;
	struct bytes name; /* a wildcard's starts with its dot */
	struct ip_range range;
	int port; /* 0 for any */
};

/* Without brackets or a slash before it, the last colon of an IPv6 address is part of that. */
static const char *find_port(struct bytes text)
{
	const char *colon = memrchr(text.data, ':', text.size);
	if (!colon || text.data[text.size - 1] == ']')
		return NULL;
	size_t before = (size_t)(colon - text.data);
	bool is_port = !memchr(text.data, ':', before) || colon[-1] == ']' ||
		       memchr(text.data, '/', before);
	return is_port ? colon : NULL;
}

static bool read_item(struct bytes text, struct item *item)
{
	const char *colon = find_port(text);
	*item = (struct item){ .kind = ITEM_RANGE };
	if (colon) {
		size_t size = (size_t)(colon - text.data);
		item->port = port_parse((struct bytes){ colon + 1, text.size - size - 1 });
		text.size = size;
	}
	if (colon && !item->port)
		return false;
	if (text.size > 2 && text.data[0] == '[' && text.data[text.size - 1] == ']')
		return ip_range_parse((struct bytes){ text.data + 1, text.size - 2 }, &item->range);
	if (ip_range_parse(text, &item->range))
		return true;
	bool is_wildcard = text.size > 2 && memcmp(text.data, "*.", 2) == 0;
	size_t skipped = is_wildcard ? 2 : 0;
	item->kind = is_wildcard ? ITEM_WILDCARD : ITEM_NAME;
	item->name = (struct bytes){ text.data + is_wildcard, text.size - is_wildcard };
	return host_name_is_valid((struct bytes){ text.data + skipped, text.size - skipped });
}

/* An item that cannot be read may be a remark of another kind, such as "never:", so it ends the
 * list too. `*list` is left there. */
static bool next_item(const char **list, struct item *item)
{
	size_t size = access_list_next_allowed(list);
	if (!size || !read_item((struct bytes){ *list, size }, item))
		return false;
	*list += size;
	return true;
}

int callback_hosts_check(const char *list, struct error *err)
{
	for (struct item item; next_item(&list, &item);)
		continue;
	size_t size = settings_next_item(&list);
	if (size)
		return fail_invalid(
			err,
			"callback_hosts takes its '%.*s' for the end of the list, and allows "
			"nothing from there on; list items such as example.com, *.example.com:443, "
			"10.0.0.0/8 or [::1]:8080, and start a comment with ' ;'",
			(int)(size < 80 ? size : 80), list);
	return 0;
}

static bool ends_with(struct bytes text, struct bytes end)
{
	return text.size >= end.size &&
	       strncasecmp(text.data + text.size - end.size, end.data, end.size) == 0;
}

static bool same_name(struct bytes a, struct bytes b)
{
	return a.size == b.size && ends_with(a, b);
}

static bool lists_host(const struct item *item, const struct callback_url *url)
{
	if (item->kind == ITEM_RANGE)
		return url->is_address && ip_range_holds(&item->range, &url->address);
	return !url->is_address && (item->kind == ITEM_NAME ? same_name(url->host, item->name)
							    : ends_with(url->host, item->name));
}

static bool lists_port(const struct item *item, const struct callback_url *url)
{
	return !item->port || item->port == url->port;
}

int callback_url_check(const struct settings *settings, const char *url, struct error *err)
{
	struct callback_url parts;
	if (callback_url_parse(url, &parts, err) < 0)
		return -1;
	const char *list = settings->callback_hosts;
	if (!*list)
		return fail_as(err, ERROR_FORBIDDEN,
			       "this server sends no callbacks, since callback_hosts is empty");
	for (struct item item; next_item(&list, &item);)
		if (lists_port(&item, &parts) && lists_host(&item, &parts))
			return 0;
	return fail_as(err, ERROR_FORBIDDEN,
		       "callback_url leads to %.*s:%d, which callback_hosts does not list",
		       (int)parts.host.size, parts.host.data, parts.port);
}

void callback_receiver(const char *url, struct buffer *out)
{
	struct callback_url parts;
	struct error ignored;
	if (callback_url_parse(url, &parts, &ignored) < 0)
		return;
	size_t start = out->size;
	buffer_printf(out, "%.*s:%d", (int)parts.host.size, parts.host.data, parts.port);
	for (size_t i = start; i < out->size; i++)
		out->data[i] = (char)tolower((unsigned char)out->data[i]);
}

/* The less the operator knows of who controls a name, the less far inside it may lead. */
static enum ip_scope deepest_scope(const struct item *item)
{
	if (item->kind == ITEM_WILDCARD)
		return IP_PUBLIC;
	return same_name(item->name, text_bytes("localhost")) ? IP_LOOPBACK : IP_PRIVATE;
}

static bool lists_address(const struct item *item, const struct callback_url *url,
			  const struct in6_addr *address)
{
	if (item->kind == ITEM_RANGE)
		return ip_range_holds(&item->range, address);
	return lists_host(item, url) && ip_scope_of(address) <= deepest_scope(item);
}

bool callback_address_is_allowed(const struct settings *settings, const char *url,
				 const struct sockaddr *address)
{
	struct callback_url parts;
	struct in6_addr ip;
	struct error ignored;
	if (callback_url_parse(url, &parts, &ignored) < 0 || !ip_of_socket(address, &ip))
		return false;
	const char *list = settings->callback_hosts;
	for (struct item item; next_item(&list, &item);)
		if (lists_port(&item, &parts) && lists_address(&item, &parts, &ip))
			return true;
	return false;
}
