#include "sandbox/kernel/network.h"

#include <net/if.h>
#include <netinet/in.h>
#include <sched.h>
#include <sodium.h>
#include <string.h>
#include <sys/ioctl.h>

#include "lib/files.h"
#include "lib/scope.h"
#include "lib/units.h"

static int read_state(struct network_state *state, struct error *err)
{
	/* A kernel that lacks one of these lacks what it counts. */
	static const char *const files[] = { "dev",	  "snmp",	  "snmp6",
					     "netstat",	  "xfrm_stat",	  "fib_triestat",
					     "rt6_stats", "ip6_flowlabel" };
	auto_buffer struct buffer figures = { 0 };
	auto_close int dir = open("/proc/self/net", O_PATH | O_CLOEXEC);
	if (file_read(dir, "sockstat", MIB, &figures, err) < 0)
		return -1;
	/* Its first line counts the sockets. The others have figures of the whole host. */
	figures.size = strcspn(buffer_text(&figures), "\n");
	for (size_t i = 0; i < COUNT_OF(files); i++)
		if (file_read(dir, files[i], MIB, &figures, err) < 0 && err->errnum != ENOENT)
			return -1;
	return crypto_generichash(state->digest, sizeof state->digest,
				  (const unsigned char *)figures.data, figures.size, NULL, 0);
}

static bool is_as_new(const struct network *network)
{
	struct network_state state;
	struct error ignored;
	return read_state(&state, &ignored) == 0 &&
	       memcmp(&state, &network->as_new, sizeof state) == 0;
}

static int set_up_loopback(struct error *err)
{
	struct ifreq loopback = { .ifr_name = "lo", .ifr_flags = IFF_UP };
	/* With 127.0.0.1 alone, glibc's AI_ADDRCONFIG finds no IPv4, and "localhost" does not
	 * resolve. */
	struct ifreq alias = { .ifr_name = "lo:1" };
	struct sockaddr_in address = { AF_INET, .sin_addr = { htonl(INADDR_LOOPBACK + 1) } };
	memcpy(&alias.ifr_addr, &address, sizeof address);
	auto_close int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	if (fd < 0 || ioctl(fd, SIOCSIFFLAGS, &loopback) < 0 || ioctl(fd, SIOCSIFADDR, &alias) < 0)
		return fail_errno(err, "set up the network");
	return 0;
}

int network_enter(struct network *network, struct error *err)
{
	if (network->fd >= 0 && setns(network->fd, CLONE_NEWNET) == 0 && is_as_new(network))
		return 1;
	close_fd(&network->fd);
	if (unshare(CLONE_NEWNET) < 0 ||
	    (network->fd = open("/proc/self/ns/net", O_RDONLY | O_CLOEXEC)) < 0)
		return fail_errno(err, "create a network namespace");
	return set_up_loopback(err) < 0 ? -1 : read_state(&network->as_new, err);
}
