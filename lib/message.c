#include "lib/message.h"

#include <string.h>
#include <sys/socket.h>

#include "lib/scope.h"

union control {
	struct cmsghdr aligned;
	char space[CMSG_SPACE(MESSAGE_MAX_FDS * sizeof(int))];
};

int message_pair(int *one, int *other)
{
	int pair[2];
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair) < 0)
		return -1;
	*one = pair[0];
	*other = pair[1];
	return 0;
}

int message_send(int socket, const void *data, size_t size, const struct message_fds *fds,
		 int flags)
{
	union control control = { .space = { 0 } };
	struct iovec part = { (void *)data, size };
	struct msghdr message = { .msg_iov = &part, .msg_iovlen = 1 };
	if (fds && fds->count) {
		size_t fds_size = fds->count * sizeof(int);
		message.msg_control = &control;
		message.msg_controllen = CMSG_SPACE(fds_size);
		control.aligned.cmsg_len = CMSG_LEN(fds_size);
		control.aligned.cmsg_level = SOL_SOCKET;
		control.aligned.cmsg_type = SCM_RIGHTS;
		memcpy(control.space + CMSG_LEN(0), fds->fd, fds_size);
	}
	return TEMP_FAILURE_RETRY(sendmsg(socket, &message, flags | MSG_NOSIGNAL)) < 0 ? -1 : 0;
}

int message_receive(int socket, void *data, size_t size, struct message_fds *fds, int flags)
{
	union control control;
	struct iovec part = { data, size };
	struct msghdr message = { .msg_iov = &part,
				  .msg_iovlen = 1,
				  .msg_control = &control,
				  .msg_controllen = sizeof control };
	if (fds)
		fds->count = 0;
	ssize_t count = TEMP_FAILURE_RETRY(recvmsg(socket, &message, flags | MSG_CMSG_CLOEXEC));
	/* A peer that closed with our message unread resets the socket once; its own remain. */
	if (count < 0 && errno == ECONNRESET)
		count = TEMP_FAILURE_RETRY(recvmsg(socket, &message, flags | MSG_CMSG_CLOEXEC));
	if (count < 0)
		return -1;

	struct message_fds received = { .count = 0 };
	struct cmsghdr *header = CMSG_FIRSTHDR(&message);
	if (header && header->cmsg_level == SOL_SOCKET && header->cmsg_type == SCM_RIGHTS) {
		received.count = (header->cmsg_len - CMSG_LEN(0)) / sizeof(int);
		memcpy(received.fd, control.space + CMSG_LEN(0), received.count * sizeof(int));
	}
	if ((size_t)count != size || message.msg_flags & (MSG_TRUNC | MSG_CTRUNC) ||
	    (received.count && !fds)) {
		message_fds_close(&received);
		errno = count ? EBADMSG : EPIPE;
		return -1;
	}
	if (fds)
		*fds = received;
	return 0;
}

void message_fds_close(struct message_fds *fds)
{
	for (size_t i = 0; i < fds->count; i++)
		close_fd(&fds->fd[i]);
	fds->count = 0;
}
