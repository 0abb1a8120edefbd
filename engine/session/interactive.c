#include "engine/session/interactive.h"

#include <stdio.h>

#include "engine/runner.h"
#include "engine/session/tail.h"
#include "lib/units.h"

/* Output goes to the session's events; this much is for a build that is kept for later. */
#define KEPT_BYTES (16 * KIB)

const struct session_kind interactive_sessions = {
	.noun = "session",
	.lost = "The server lost the program; please run it again",
	.abandoned = "The program was stopped, as nobody was watching it",
};

struct sessions *interactive_open(struct engine *engine, struct error *err)
{
	return session_runner_open_table(engine, &engine->sessions, &interactive_sessions,
					 engine->settings->max_sessions, err);
}

static void enter_phase(const struct session_work *work, enum session_phase phase)
{
	session_set_state(work->session, &(struct session_state){ .phase = phase, .code = -1 });
}

struct watcher {
	const struct session_work *work;
	bool keeps_tail;
	struct tail out, err;
};

static void on_started(void *context, enum stage_kind kind)
{
	const struct watcher *watcher = context;
	enter_phase(watcher->work, kind == STAGE_RUN ? PHASE_RUNNING : PHASE_COMPILING);
}

static void on_output(void *context, [[maybe_unused]] enum stage_kind kind, enum stream stream,
		      struct bytes data)
{
	struct watcher *watcher = context;
	struct tail *tail = stream == STREAM_STDOUT ? &watcher->out : &watcher->err;
	if (watcher->keeps_tail)
		tail_write(tail, data);
	else
		session_write(tail->session, tail->stream, data);
}

static void on_notice(void *context, struct bytes data)
{
	const struct watcher *watcher = context;
	session_write(watcher->work->session, EVENT_SYSTEM, data);
}

/* For a `stage` that failed in that phase, or that ran the program. */
static struct session_state ending_of(const struct session_work *work,
				      const struct stage_result *stage, enum session_phase phase)
{
	static const char *const steps[PHASE_COUNT] = {
		[PHASE_INSTALLING] = "Installing the requirements",
		[PHASE_COMPILING] = "Compiling",
	};
	const char *step = steps[phase];
	bool is_error = step || stage->verdict == VERDICT_INTERNAL_ERROR;
	struct session_state state = {
		.phase = is_error ? PHASE_ERROR : PHASE_EXITED,
		.code = stage->code,
		.last = { phase, stage->verdict, stage->signal, stage->limit_met },
	};
	char reason[SESSION_MESSAGE_SIZE] = "";
	if (stage->code < 0)
		work->explain(stage, reason);
	/* This is no fault of the program's, which its verdict would suggest. */
	if (stage->evicted)
		state.last.verdict = VERDICT_SKIPPED;
	if (step)
		snprintf(state.message, sizeof state.message, "%s failed%s%.200s", step,
			 *reason ? ": " : "", reason);
	else
		snprintf(state.message, sizeof state.message, "%s", reason);
	return state;
}

static struct session_state job_ending(const struct session_work *work,
				       const struct job_result *result)
{
	if (stage_failed(&result->installer))
		return ending_of(work, &result->installer, PHASE_INSTALLING);
	if (!work->job->packages.install_only && !build_succeeded(&result->build))
		return ending_of(work, &result->build.compile, PHASE_COMPILING);
	if (work->job->packages.install_only || work->job->compile_only)
		return (struct session_state){ .phase = PHASE_EXITED };
	return ending_of(work, &result->run, PHASE_RUNNING);
}

static int run_job(const struct session_work *work, struct session_state *ending, struct error *err)
{
	int64_t most_bytes = work->caller->settings->session_output_bytes;
	struct watcher watcher = { .work = work,
				   .keeps_tail = work->job->output.stop_bytes > most_bytes,
				   .out = tail_open(work->session, EVENT_STDOUT, most_bytes),
				   .err = tail_open(work->session, EVENT_STDERR, most_bytes) };
	struct job_observer observer = {
		.stages = { .context = &watcher, .started = on_started, .output = on_output },
		.installer_output = on_notice,
		.live_input = work->session->input,
	};
	if (work->job->packages.names.count)
		enter_phase(work, PHASE_INSTALLING);
	auto_job_result struct job_result result = JOB_RESULT_EMPTY;
	int status = job_run(work->caller, work->job, &observer, &result, err);
	tail_close(&watcher.out);
	tail_close(&watcher.err);
	if (status == 0)
		*ending = job_ending(work, &result);
	return status;
}

int interactive_start(struct engine *engine, struct session_plan plan, struct job *job,
		      bool keeps_tail, struct error *err)
{
	int64_t stop_bytes = plan.settings->session_output_bytes;
	if (keeps_tail)
		stop_bytes = greatest(stop_bytes, plan.settings->max_stream_bytes);
	job->live = true;
	job->output = (struct output_rules){ .keep_bytes = KEPT_BYTES, .stop_bytes = stop_bytes };
	plan.drive = run_job;
	plan.sessions = interactive_open(engine, err);
	return plan.sessions ? session_runner_start(engine, &plan, job, err) : -1;
}
