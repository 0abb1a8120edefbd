#include "engine/session/runner.h"

#include <stdio.h>

#include "lib/log.h"
#include "lib/scope.h"
#include "lib/thread.h"
#include "lib/units.h"

#define COLLECT_WAIT_US (3 * US_PER_S)

struct session_job {
	struct engine *engine;
	struct session_plan plan;
	struct settings settings;
	struct arena arena; /* has the key's name, and the texts of its settings */
	struct job job;
	struct session session;
};

static void *tend_forever(void *sessions)
{
	for (;;)
		sessions_tend(sessions);
	return NULL;
}

struct sessions *session_runner_open_table(struct engine *engine, struct sessions **kept,
					   const struct session_kind *kind, int64_t most,
					   struct error *err)
{
	pthread_mutex_lock(&engine->sessions_lock);
	struct sessions *sessions = *kept;
	if (!sessions) {
		sessions = sessions_open(engine->shared_dir, kind, most, err);
		if (sessions && thread_start_detached(tend_forever, sessions) < 0) {
			error_set_errno(err, "start a thread");
			sessions_close(sessions);
			sessions = NULL;
		}
		*kept = sessions;
	}
	pthread_mutex_unlock(&engine->sessions_lock);
	return sessions;
}

static bool delays_drain(const struct session_job *self)
{
	return !self->plan.sessions->kind->has_calls;
}

static void destroy(struct session_job *self)
{
	session_close(&self->session);
	job_free(&self->job);
	arena_free(&self->arena);
	reloading_release(&self->engine->catalog, self->plan.catalog);
	self->engine->session_jobs -= delays_drain(self);
	free(self);
}

static void *run_session(void *argument)
{
	struct session_job *self = argument;
	struct engine *engine = self->engine;
	struct error err;
	struct caller caller = {
		.engine = engine,
		.key = self->plan.key,
		.settings = &self->settings,
		/* The number of sessions is bounded already. */
		.ticket = ticket_open(engine->admission, self->plan.key, self->settings.concurrency,
				      TICKET_NOT_QUEUED, &err),
		.cancel_fd = self->session.cancelled,
	};
	struct session_work work = { &self->session, &caller, &self->job, self->plan.explain };
	struct session_state ending = { .phase = PHASE_ERROR, .code = -1 };
	if (!caller.ticket || self->plan.drive(&work, &ending, &err) < 0) {
		ending = (struct session_state){ .phase = PHASE_ERROR, .code = -1 };
		snprintf(ending.message, sizeof ending.message, "%.250s", err.text);
		if (err.kind == ERROR_SYSTEM)
			log_message("error", "session", err.text);
	}
	ticket_close(engine->admission, caller.ticket);
	session_set_state(&self->session, &ending);
	/* This may be the pool's last worker, and the caller is about to ask for the end. */
	for (int64_t deadline_us = now_us() + COLLECT_WAIT_US;
	     delays_drain(self) && engine->draining && now_us() < deadline_us &&
	     !session_is_collected(&self->session);)
		usleep(20000);
	destroy(self);
	return NULL;
}

static int open_and_start(struct session_job *self, const struct session_plan *plan,
			  struct error *err)
{
	if (!(self->plan.key = arena_printf(&self->arena, "%s", plan->key)))
		return fail_memory(err);
	if (settings_detach(&self->settings, &self->arena, err) < 0 ||
	    session_open(plan->sessions, &plan->id, plan->key, plan->settings, &self->session,
			 err) < 0)
		return -1;
	if (plan->notice)
		session_write(&self->session, EVENT_SYSTEM, text_bytes(plan->notice));
	if (plan->label && session_set_label(&self->session, plan->label, plan->settings, err) < 0)
		return -1;
	return thread_start_detached(run_session, self) < 0 ? fail_errno(err, "start a thread") : 0;
}

int session_runner_start(struct engine *engine, const struct session_plan *plan, struct job *job,
			 struct error *err)
{
	struct session_job *self = malloc(sizeof *self);
	if (!self)
		return fail_memory(err);
	*self = (struct session_job){
		.engine = engine,
		.plan = { .sessions = plan->sessions,
			  .drive = plan->drive,
			  .catalog = reloading_keep(&engine->catalog, plan->catalog),
			  .explain = plan->explain },
		.settings = *plan->settings,
		.job = *job,
		.session = SESSION_CLOSED,
	};
	*job = (struct job){ 0 };
	engine->session_jobs += delays_drain(self);
	if (open_and_start(self, plan, err) == 0)
		return 0;
	destroy(self);
	return -1;
}
