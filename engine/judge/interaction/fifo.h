/* Stands in for a FIFO between two boxes, which may share nothing. Each side has a pipe of its own,
 * which it opens by a path in /proc, to read or to write. Managers differ on which of their two
 * paths is for what, so the side that writes first is the writer. */
#pragma once

#include <poll.h>

#include "lib/error.h"

#define FIFO_SIDES 2

struct fifo {
	struct fifo_pipe {
		int reading, writing;
	} pipes[FIFO_SIDES];
	int writer; /* the side, or -1 until that is known */
	bool is_full, is_at_end;
};
#define FIFO_CLOSED ((struct fifo){ { { -1, -1 }, { -1, -1 } }, -1, false, false })

/* Call fifo_close even if this fails. */
[[nodiscard]] int fifo_open(struct fifo *fifo, struct error *err);
/* For a side that was given the end for writing, once its box has started. */
void fifo_set_writer(struct fifo *fifo, int side);
/* Moves what it can without waiting, and says in `events` what to wait for. `ended` tells of each
 * side whether its box has. */
void fifo_relay(struct fifo *fifo, const bool ended[static FIFO_SIDES],
		struct pollfd events[static FIFO_SIDES]);
/* Whether the side, if it reads, can come to the end. */
bool fifo_has_ended_for(const struct fifo *fifo, int side);
void fifo_close(struct fifo *fifo);
