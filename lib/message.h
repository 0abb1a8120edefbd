/* Fixed-size messages with descriptors, over SOCK_SEQPACKET sockets. */
#pragma once

#include <stddef.h>

#define MESSAGE_MAX_FDS 20

struct message_fds {
	int fd[MESSAGE_MAX_FDS];
	size_t count;
};

/* All return -1 with errno set. `flags` are those of sendmsg and recvmsg; `fds` may be NULL. */
[[nodiscard]] int message_pair(int *one, int *other);
[[nodiscard]] int message_send(int socket, const void *data, size_t size,
			       const struct message_fds *fds, int flags);
/* A closed peer is EPIPE. A message of another size, or with descriptors that were not wanted or
 * did not fit, is EBADMSG, and its descriptors are closed. The caller owns those received. */
[[nodiscard]] int message_receive(int socket, void *data, size_t size, struct message_fds *fds,
				  int flags);
void message_fds_close(struct message_fds *fds);
