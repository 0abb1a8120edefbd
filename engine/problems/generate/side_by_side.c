#include "engine/problems/generate/side_by_side.h"

#include "engine/kept.h"
#include "lib/scope.h"
#include "lib/thread.h"

struct progress {
	const struct tasks *tasks;
	atomic_size_t next;
	pthread_mutex_t lock;
	size_t failed; /* the count of tasks, while none has */
	struct error *err;
};

struct task_thread {
	struct progress *progress;
	struct caller caller;
	pthread_t thread;
	bool started;
};

static bool is_queue_empty(const struct caller *caller)
{
	return admission_status(caller->engine->admission).waiting == 0;
}

/* Returns whether there was a task left. */
static bool run_next(struct progress *progress, struct caller *caller)
{
	const struct tasks *tasks = progress->tasks;
	size_t index = progress->next++;
	if (index >= tasks->count)
		return false;
	struct error err;
	int64_t kept_before = caller->kept_bytes;
	int status = tasks->run(tasks->context, caller, index, &err);
	caller_keep(caller, kept_before - caller->kept_bytes);
	pthread_mutex_lock(&progress->lock);
	if (status < 0 && index < progress->failed) {
		progress->next = tasks->count;
		progress->failed = index;
		*progress->err = err;
	}
	pthread_mutex_unlock(&progress->lock);
	return true;
}

/* It ends when others wait, so a busy pool gives an import one place in its queue. */
static void *run_thread(void *argument)
{
	struct task_thread *own = argument;
	struct caller *caller = &own->caller;
	struct error ignored; /* the first thread runs whatever is left */
	caller->ticket = ticket_open(caller->engine->admission, caller->key,
				     caller->settings->concurrency, TICKET_NOT_QUEUED, &ignored);
	while (caller->ticket && run_next(own->progress, caller) && is_queue_empty(caller))
		;
	ticket_close(caller->engine->admission, caller->ticket);
	return NULL;
}

static void start_threads(struct task_thread *threads, size_t count)
{
	for (struct task_thread *each = threads; each < threads + count; each++)
		if (!each->started || pthread_tryjoin_np(each->thread, NULL) == 0)
			each->started = thread_start(&each->thread, run_thread, each) == 0;
}

int run_side_by_side(struct caller *caller, const struct tasks *tasks, struct error *err)
{
	struct progress progress = { tasks, 0, PTHREAD_MUTEX_INITIALIZER, tasks->count, err };
	int64_t cpus = least(caller->engine->settings->max_running, caller->settings->concurrency);
	auto_free struct task_thread *threads = calloc((size_t)cpus, sizeof *threads);
	size_t count = threads && tasks->count ? (size_t)least(cpus, (int64_t)tasks->count) - 1 : 0;
	for (size_t i = 0; i < count; i++)
		threads[i] = (struct task_thread){ .progress = &progress,
						   .caller = { .engine = caller->engine,
							       .key = caller->key,
							       .settings = caller->settings,
							       .request = caller->request,
							       .cancel_fd = caller->cancel_fd } };
	do
		start_threads(threads, progress.next + 1 < tasks->count && is_queue_empty(caller)
					       ? count
					       : 0);
	while (run_next(&progress, caller));
	for (size_t i = 0; i < count; i++) {
		if (threads[i].started)
			pthread_join(threads[i].thread, NULL);
		caller->cpu_us += threads[i].caller.cpu_us;
	}
	return progress.failed < tasks->count ? -1 : 0;
}
