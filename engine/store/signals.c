#include "engine/store/signals.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "lib/scope.h"
#include "lib/shared.h"
#include "lib/units.h"

static void leave_zeroed([[maybe_unused]] void *table)
{
}

struct job_signals *job_signals_open(int shared_dir, struct error *err)
{
	auto_close int fd = openat(shared_dir, "signals", O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	if (fd < 0) {
		error_set_errno(err, "open the stored jobs' signals");
		return NULL;
	}
	return shared_map(fd, sizeof(struct job_signals), leave_zeroed, err);
}

void job_signals_close(struct job_signals *signals)
{
	if (signals)
		munmap(signals, sizeof *signals);
}

static void wake(job_signal *signal, int count)
{
	++*signal;
	syscall(SYS_futex, signal, FUTEX_WAKE, count, NULL, NULL, 0);
}

void signal_one(job_signal *signal)
{
	wake(signal, 1);
}

void signal_all(job_signal *signal)
{
	wake(signal, INT_MAX);
}

void signal_await(job_signal *signal, uint32_t seen, int64_t timeout_us)
{
	struct timespec timeout = timespec_from_us(timeout_us);
	syscall(SYS_futex, signal, FUTEX_WAIT, seen, &timeout, NULL, 0);
}
