#include "engine/judge/interaction/fifo.h"

#include <fcntl.h>
#include <sys/ioctl.h>

#include "lib/scope.h"

#define PIECE_BYTES (64 << 10)

int fifo_open(struct fifo *fifo, struct error *err)
{
	for (int side = 0; side < FIFO_SIDES; side++) {
		int ends[2];
		if (pipe2(ends, O_CLOEXEC) < 0)
			return fail_errno(err, "create a pipe");
		fifo->pipes[side] = (struct fifo_pipe){ ends[0], ends[1] };
	}
	return 0;
}

/* Without our own end for writing, its pipe ends when the side closes it. */
void fifo_set_writer(struct fifo *fifo, int side)
{
	fifo->writer = side;
	close_fd(&fifo->pipes[side].writing);
}

static bool holds_data(const struct fifo_pipe *pipe)
{
	int bytes = 0;
	return ioctl(pipe->reading, FIONREAD, &bytes) == 0 && bytes > 0;
}

/* Only for a side whose box has ended: a living one could make our end block. */
static void discard(const struct fifo_pipe *pipe)
{
	char piece[PIECE_BYTES];
	if (fcntl(pipe->reading, F_SETFL, O_NONBLOCK) == 0)
		while (read(pipe->reading, piece, sizeof piece) > 0)
			continue;
}

static void move(struct fifo *fifo)
{
	struct fifo_pipe *from = &fifo->pipes[fifo->writer], *to = &fifo->pipes[!fifo->writer];
	ssize_t count =
		splice(from->reading, NULL, to->writing, NULL, PIECE_BYTES, SPLICE_F_NONBLOCK);
	fifo->is_full = count < 0 && holds_data(from);
	fifo->is_at_end = count == 0;
	if (fifo->is_at_end)
		close_fd(&to->writing);
}

void fifo_relay(struct fifo *fifo, const bool ended[static FIFO_SIDES],
		struct pollfd events[static FIFO_SIDES])
{
	for (int side = 0; side < FIFO_SIDES && fifo->writer < 0; side++)
		if (holds_data(&fifo->pipes[side]))
			fifo_set_writer(fifo, side);
	for (int side = 0; side < FIFO_SIDES; side++) {
		struct fifo_pipe *own = &fifo->pipes[side];
		/* If it means to read, it must not wait for a side that has gone. */
		if (fifo->writer < 0 && ended[!side])
			close_fd(&own->writing);
		bool may_start = fifo->writer < 0 && own->writing >= 0;
		events[side] = (struct pollfd){ may_start ? own->reading : -1, POLLIN, 0 };
	}
	if (fifo->writer < 0 || fifo->is_at_end || (ended[0] && ended[1]))
		return;
	if (ended[!fifo->writer])
		discard(&fifo->pipes[!fifo->writer]);
	move(fifo);
	if (fifo->is_full)
		events[0] = (struct pollfd){ fifo->pipes[!fifo->writer].writing, POLLOUT, 0 };
	else if (!fifo->is_at_end)
		events[0] = (struct pollfd){ fifo->pipes[fifo->writer].reading, POLLIN, 0 };
}

bool fifo_has_ended_for(const struct fifo *fifo, int side)
{
	return fifo->writer != side && fifo->pipes[side].writing < 0;
}

void fifo_close(struct fifo *fifo)
{
	for (int side = 0; side < FIFO_SIDES; side++) {
		close_fd(&fifo->pipes[side].reading);
		close_fd(&fifo->pipes[side].writing);
	}
}
