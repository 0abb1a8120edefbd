#include "lib/config/ip_address.h"

#include <arpa/inet.h>

#include "lib/scope.h"

#define ALL_BITS 128U
#define IPV4_OFFSET 12

static struct in6_addr from_ipv4(const void *bytes)
{
	struct in6_addr address = { .s6_addr = { [10] = 0xff, [11] = 0xff } };
	memcpy(address.s6_addr + IPV4_OFFSET, bytes, sizeof(struct in_addr));
	return address;
}

bool ip_parse(struct bytes text, struct in6_addr *address)
{
	char copy[INET6_ADDRSTRLEN] = "";
	if (text.size >= sizeof copy)
		return false;
	memcpy(copy, text.data, text.size);
	struct in_addr ipv4;
	if (inet_pton(AF_INET, copy, &ipv4) != 1)
		return inet_pton(AF_INET6, copy, address) == 1;
	*address = from_ipv4(&ipv4);
	return true;
}

static struct in6_addr first_bits(struct in6_addr address, unsigned bits)
{
	for (unsigned bit = bits; bit < ALL_BITS; bit++)
		address.s6_addr[bit / 8] &= (uint8_t)~(0x80U >> bit % 8);
	return address;
}

static bool starts_with(const struct in6_addr *address, const struct ip_range *range)
{
	struct in6_addr start = first_bits(*address, range->bits);
	return IN6_ARE_ADDR_EQUAL(&start, &range->first);
}

bool ip_range_parse(struct bytes text, struct ip_range *range)
{
	const char *end = text.data + text.size, *slash = memchr(text.data, '/', text.size);
	struct bytes address = { text.data, (size_t)((slash ? slash : end) - text.data) };
	range->bits = slash ? 0 : ALL_BITS;
	if (!ip_parse(address, &range->first) || (slash && slash + 1 == end))
		return false;
	if (!slash)
		return true;
	for (const char *digit = slash + 1; digit < end; digit++) {
		if (*digit < '0' || *digit > '9' || range->bits > ALL_BITS)
			return false;
		range->bits = range->bits * 10 + (unsigned)(*digit - '0');
	}
	if (!memchr(address.data, ':', address.size))
		range->bits += IPV4_OFFSET * 8;
	return range->bits <= ALL_BITS && starts_with(&range->first, range);
}

bool ip_of_socket(const struct sockaddr *socket, struct in6_addr *address)
{
	if (socket->sa_family == AF_INET)
		*address = from_ipv4(&((const struct sockaddr_in *)socket)->sin_addr);
	else if (socket->sa_family == AF_INET6)
		*address = ((const struct sockaddr_in6 *)socket)->sin6_addr;
	else
		return false;
	return true;
}

bool ip_range_holds(const struct ip_range *range, const struct in6_addr *address)
{
	return IN6_IS_ADDR_V4MAPPED(&range->first) == IN6_IS_ADDR_V4MAPPED(address) &&
	       starts_with(address, range);
}

static bool is_in(const char *text, const struct in6_addr *address)
{
	struct ip_range range;
	return ip_range_parse(text_bytes(text), &range) && ip_range_holds(&range, address);
}

/* The first row that fits decides. What none fits is special. */
static const struct {
	const char *range;
	enum ip_scope scope;
} scopes[] = {
	/* Alibaba's, Azure's and AWS's services for the machine itself, beside 169.254.169.254 */
	{ "100.100.100.200", IP_SPECIAL },
	{ "168.63.129.16", IP_SPECIAL },
	{ "fd00:ec2::/32", IP_SPECIAL },

	{ "0.0.0.0/8", IP_SPECIAL },
	{ "10.0.0.0/8", IP_PRIVATE },
	{ "100.64.0.0/10", IP_PRIVATE },
	{ "127.0.0.0/8", IP_LOOPBACK },
	{ "169.254.0.0/16", IP_SPECIAL },
	{ "172.16.0.0/12", IP_PRIVATE },
	{ "192.0.0.0/24", IP_SPECIAL },
	{ "192.0.2.0/24", IP_PRIVATE },
	{ "192.168.0.0/16", IP_PRIVATE },
	{ "198.18.0.0/15", IP_PRIVATE },
	{ "198.51.100.0/24", IP_PRIVATE },
	{ "203.0.113.0/24", IP_PRIVATE },
	{ "224.0.0.0/3", IP_SPECIAL },
	{ "0.0.0.0/0", IP_PUBLIC },

	{ "::1", IP_LOOPBACK },
	{ "2001::/23", IP_SPECIAL }, /* with Teredo, which hides an IPv4 address */
	{ "2001:db8::/32", IP_PRIVATE },
	{ "3fff::/20", IP_PRIVATE },
	{ "2000::/3", IP_PUBLIC },
	{ "fc00::/7", IP_PRIVATE },
	{ "fec0::/10", IP_PRIVATE },
};

static enum ip_scope listed_scope(const struct in6_addr *address)
{
	for (size_t i = 0; i < COUNT_OF(scopes); i++)
		if (is_in(scopes[i].range, address))
			return scopes[i].scope;
	return IP_SPECIAL;
}

enum ip_scope ip_scope_of(const struct in6_addr *address)
{
	bool is_nat64 = is_in("64:ff9b::/96", address), is_6to4 = is_in("2002::/16", address);
	if (!is_nat64 && !is_6to4)
		return listed_scope(address);
	/* A gateway passes these on to the IPv4 address inside, and its loopback is not ours. */
	struct in6_addr inner = from_ipv4(address->s6_addr + (is_nat64 ? IPV4_OFFSET : 2));
	enum ip_scope scope = listed_scope(&inner);
	return scope == IP_LOOPBACK ? IP_SPECIAL : scope;
}
