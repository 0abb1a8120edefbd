#include "sandbox/launcher.h"

#include <signal.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>

#include "lib/files.h"
#include "lib/scope.h"
#include "lib/units.h"
#include "sandbox/gpu.h"
#include "sandbox/request.h"

/* Epoll data, after those of the boxes. */
enum {
	EVENT_CONTROL = BOX_EVENT(UID_BLOCK_SIZE, 0),
	EVENT_SIGNAL,
	EVENT_MOUNTS
};

#define TIDY_INTERVAL_US US_PER_S

static int listen_to(const struct launcher *launcher, int fd, uint32_t events, uint64_t data)
{
	return epoll_ctl(launcher->site.events, EPOLL_CTL_ADD, fd,
			 &(struct epoll_event){ events, { .u64 = data } });
}

static int open_events(struct launcher *launcher, struct error *err)
{
	sigset_t signals;
	sigemptyset(&signals);
	sigaddset(&signals, SIGTERM);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGHUP);
	sigaddset(&signals, SIGQUIT);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	launcher->signals = signalfd(-1, &signals, SFD_CLOEXEC);
	/* This file signals every change of the mounts, whichever launcher made it. */
	launcher->mount_changes = open("/proc/self/mountinfo", O_RDONLY | O_CLOEXEC);
	launcher->site.events = epoll_create1(EPOLL_CLOEXEC);
	if (listen_to(launcher, launcher->signals, EPOLLIN, EVENT_SIGNAL) < 0 ||
	    listen_to(launcher, launcher->mount_changes, EPOLLPRI, EVENT_MOUNTS) < 0)
		return fail_errno(err, "set up the event loop");
	return 0;
}

int launcher_open(struct launcher *launcher, const struct settings *settings, bool alone,
		  struct error *err)
{
	*launcher = (struct launcher){ .settings = settings,
				       .site.events = -1,
				       .control = -1,
				       .signals = -1,
				       .mount_changes = -1 };
	struct rlimit files;
	getrlimit(RLIMIT_NOFILE, &files);
	files.rlim_cur = files.rlim_max;
	setrlimit(RLIMIT_NOFILE, &files);
	umask(0);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGCHLD, SIG_DFL);

	struct box_site *site = &launcher->site;
	struct filter own_filter;
	if (pool_join(&site->pool, settings, alone, err) < 0 || open_events(launcher, err) < 0 ||
	    filter_compile(FILTER_BOX, &site->filter, err) < 0 ||
	    filter_compile(FILTER_LAUNCHER, &own_filter, err) < 0)
		return -1;
	site->mounts = mounts_open(settings->max_mounts, err);
	return site->mounts ? filter_load(&own_filter, err) : -1;
}

int launcher_attach(struct launcher *launcher, int control, struct error *err)
{
	launcher->control = control;
	struct hello hello = { launcher->site.pool.memory_bytes, gpu_is_prepared() };
	auto_close int shared = open(POOL_WORKERS_DIR, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (shared < 0 || listen_to(launcher, control, EPOLLIN, EVENT_CONTROL) < 0 ||
	    message_send(control, &hello, sizeof hello, &(struct message_fds){ { shared }, 1 }, 0) <
		    0)
		return fail_errno(err, "greet the worker");
	return 0;
}

/* Takes over `lease`. Uids go round, so that one is reused as late as possible. */
static struct box *add_box(struct launcher *launcher, struct mount_lease *lease, struct error *err)
{
	if (launcher->box_count == UID_BLOCK_SIZE) {
		close_fd(&lease->fd);
		error_set(err, ERROR_BUSY, 0, "the launcher has no free uid");
		return NULL;
	}
	do
		launcher->last_index = (launcher->last_index + 1) % UID_BLOCK_SIZE;
	while (launcher->by_index[launcher->last_index]);
	struct box *box = box_create(&launcher->site, launcher->last_index, lease, err);
	if (box)
		launcher->boxes[launcher->box_count++] = launcher->by_index[box->index] = box;
	return box;
}

/* Returns how many spare boxes `mount` has. `best` is one that is built, if any is. */
static int find_spares(const struct launcher *launcher, struct mount_ref mount, struct box **best)
{
	int count = 0;
	*best = NULL;
	for (int i = 0; i < launcher->box_count; i++) {
		struct box *box = launcher->boxes[i];
		if (box->claimed || box->state > BOX_READY ||
		    box->lease.mount.serial != mount.serial)
			continue;
		count++;
		if (!*best || box->state > (*best)->state)
			*best = box;
	}
	return count;
}

/* A failure here shows again, with its reason, when a job needs a box. */
static void add_spares(struct launcher *launcher, struct mount_ref mount)
{
	struct box *best;
	struct error ignored;
	for (int count = find_spares(launcher, mount, &best);
	     count < launcher->settings->spare_boxes; count++) {
		struct mount_lease lease = { mounts_hold(launcher->site.mounts, mount), mount,
					     false };
		if (lease.fd < 0 || !add_box(launcher, &lease, &ignored))
			return;
	}
}

/* A spare box holds no lease, but would keep an evicted bundle's loop device. */
static void drop_stale_spares(struct launcher *launcher)
{
	for (int i = 0; i < launcher->box_count; i++) {
		struct box *box = launcher->boxes[i];
		if (!box->claimed && !mounts_is_current(launcher->site.mounts, box->lease.mount))
			box_kill(box);
	}
}

static int serve_run(struct launcher *launcher, const struct request *request,
		     struct message_fds *fds, struct error *err)
{
	struct mount_lease lease;
	struct box *box;
	if (mounts_lease(launcher->site.mounts, fds->fd[RUN_FD_BUNDLE], &lease, err) < 0)
		return -1;
	if (!find_spares(launcher, lease.mount, &box) && !(box = add_box(launcher, &lease, err)))
		return -1;
	box_claim(box, &lease, &request->limits, fds);
	return 0;
}

static int serve_status(struct launcher *launcher, const struct request *request,
			struct message_fds *fds, struct error *err)
{
	if (request->type == REQUEST_RETIRE)
		mounts_retire(launcher->site.mounts, fds->fd[RUN_FD_BUNDLE]);
	struct mounts_status mounts = mounts_status(launcher->site.mounts);
	struct pool_status status = { mounts.active, mounts.max, mounts.hits, mounts.misses,
				      mounts.evictions };
	if (message_send(fds->fd[RUN_FD_CHANNEL], &status, sizeof status, NULL, MSG_DONTWAIT) < 0)
		return fail_errno(err, "answer the worker");
	return 0;
}

/* Returns false once the worker is gone. */
static bool read_request(struct launcher *launcher)
{
	static int (*const handlers[REQUEST_TYPE_COUNT])(struct launcher *, const struct request *,
							 struct message_fds *, struct error *) = {
		[REQUEST_RUN] = serve_run,
		[REQUEST_RETIRE] = serve_status,
		[REQUEST_STATUS] = serve_status,
	};
	struct request request;
	struct error err;
	__attribute__((cleanup(message_fds_close))) struct message_fds fds = { .count = 0 };
	if (message_receive(launcher->control, &request, sizeof request, &fds, MSG_DONTWAIT) < 0)
		return errno == EAGAIN || errno == EBADMSG;
	if ((request_check(&request, &fds, &err) < 0 ||
	     handlers[request.type](launcher, &request, &fds, &err) < 0) &&
	    fds.count)
		box_refuse(fds.fd[RUN_FD_CHANNEL], &err);
	return true;
}

static void release_box(struct launcher *launcher, int position)
{
	struct box *box = launcher->boxes[position];
	struct mount_ref mount = box->lease.mount;
	int index = box->index;
	bool served = box->served;
	if (!box_release(box))
		return;
	launcher->by_index[index] = NULL;
	launcher->boxes[position] = launcher->boxes[--launcher->box_count];
	/* Only now, so that building never competes with the job or its reply. */
	if (served && launcher->control >= 0)
		add_spares(launcher, mount);
}

static void sweep(struct launcher *launcher, int64_t time_us)
{
	const struct settings *settings = launcher->settings;
	bool is_full = time_us >= launcher->sweep_due_us;
	mounts_sweep(launcher->site.mounts, is_full ? settings->mount_idle_ms : INT64_MAX);
	pool_sweep(&launcher->site.pool, launcher->by_index);
	if (is_full)
		launcher->sweep_due_us = time_us + settings->mount_sweep_ms * US_PER_MS;
	launcher->tidy_due_us = least(launcher->sweep_due_us, time_us + TIDY_INTERVAL_US);
}

/* Does what is due, and returns the milliseconds until more is. */
static int run_timers(struct launcher *launcher)
{
	int64_t time_us = now_us();
	if (time_us >= launcher->tidy_due_us)
		sweep(launcher, time_us);
	for (int i = launcher->box_count - 1; i >= 0; i--) {
		struct box *box = launcher->boxes[i];
		if (box->due_us <= time_us && box->state == BOX_REAPED)
			release_box(launcher, i);
		else if (box->due_us <= time_us)
			box_tick(box);
	}
	int64_t due_us = launcher->tidy_due_us;
	for (int i = 0; i < launcher->box_count; i++)
		due_us = least(due_us, launcher->boxes[i]->due_us);
	return (int)((greatest(due_us - now_us(), 0) + US_PER_MS - 1) / US_PER_MS);
}

/* Handles the next event of a box, or returns the data of one that is the launcher's own. Taking
 * one event at a time means that none can refer to a descriptor that an earlier one closed. */
static uint64_t take_event(struct launcher *launcher, int timeout_ms)
{
	struct epoll_event event;
	if (epoll_wait(launcher->site.events, &event, 1, timeout_ms) != 1)
		return 0;
	if (event.data.u64 < EVENT_CONTROL)
		box_handle(launcher->by_index[event.data.u64 / SOURCE_COUNT],
			   event.data.u64 % SOURCE_COUNT, event.events);
	return event.data.u64;
}

static void detach(struct launcher *launcher)
{
	epoll_ctl(launcher->site.events, EPOLL_CTL_DEL, launcher->control, NULL);
	close_fd(&launcher->control);
}

enum launcher_outcome launcher_serve(struct launcher *launcher)
{
	for (;;) {
		struct signalfd_siginfo signal;
		uint64_t event = take_event(launcher, run_timers(launcher));
		if (event == EVENT_MOUNTS)
			drop_stale_spares(launcher);
		if (event == EVENT_SIGNAL && read(launcher->signals, &signal, sizeof signal) > 0)
			return LAUNCHER_SIGNALLED;
		if (event == EVENT_CONTROL && !read_request(launcher)) {
			detach(launcher);
			return LAUNCHER_WORKER_GONE;
		}
	}
}

void launcher_close(struct launcher *launcher)
{
	detach(launcher);
	close_fd(&launcher->signals);
	for (int i = 0; i < launcher->box_count; i++)
		box_kill(launcher->boxes[i]);
	for (int64_t deadline_us = now_us() + 10 * US_PER_S;
	     launcher->box_count && now_us() < deadline_us;) {
		int timeout_ms = run_timers(launcher);
		take_event(launcher, launcher->box_count ? timeout_ms : 0);
	}
	mounts_close(launcher->site.mounts);
	pool_leave(&launcher->site.pool);
	close_fd(&launcher->mount_changes);
	close_fd(&launcher->site.events);
}
