/* Loading this library makes a runtime that was started ahead wait for its job, whose streams then
 * become its own. Neither Java nor JavaScript can receive a descriptor.
 * docs/internals/head-start.md has the protocol. */
#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define LINK 99
#define PROTOCOL '1'
#define STREAM_COUNT 3
#define EXIT_NO_JOB 70

static int receive_streams(int streams[STREAM_COUNT])
{
	char byte;
	union {
		struct cmsghdr header;
		char room[CMSG_SPACE(STREAM_COUNT * sizeof(int))];
	} control;
	struct msghdr message = { .msg_iov = &(struct iovec){ &byte, 1 },
				  .msg_iovlen = 1,
				  .msg_control = &control,
				  .msg_controllen = sizeof control };
	ssize_t size;
	do
		size = recvmsg(LINK, &message, 0);
	while (size < 0 && errno == EINTR);
	if (size != 1 || message.msg_controllen != sizeof control)
		return -1;
	memcpy(streams, CMSG_DATA(&control.header), STREAM_COUNT * sizeof(int));
	return 0;
}

__attribute__((constructor)) static void await_job(void)
{
	int streams[STREAM_COUNT];
	if (write(LINK, &(char){ PROTOCOL }, 1) != 1 || receive_streams(streams) < 0)
		_exit(EXIT_NO_JOB);
	for (int number = 0; number < STREAM_COUNT; number++)
		if (dup2(streams[number], number) < 0 || close(streams[number]) < 0)
			_exit(EXIT_NO_JOB);
}
