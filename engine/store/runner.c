#include "engine/store/runner.h"

#include "engine/store/attempt.h"
#include "engine/store/expiry.h"
#include "engine/store/usage.h"
#include "lib/log.h"
#include "lib/message.h"
#include "lib/scope.h"
#include "lib/thread.h"
#include "lib/units.h"

#define MAX_RUNS 512 /* in one worker */
#define MAX_CLAIMS_AT_ONCE 64
/* No signal tells of a job that starts or falls asleep. */
#define BUSY_PAUSE_US (25 * US_PER_MS)
#define SWEEP_US US_PER_S

struct stored_run {
	struct attempt attempt;
	struct stored_runner *runner;
	struct reloading_value *keys;
	int cancel;
	enum {
		MARK_NONE,
		MARK_WRITING,
		MARK_WRITTEN
	} mark; /* that it runs */
	atomic_bool is_over; /* from then on it is the runner's thread's alone */
	struct stored_run *next;
};

/* What one transaction of the runner's is to do, and what it found. */
struct round {
	struct stored_runner *runner;
	bool sweeps, marks;
	struct claim_search wanted, search;
	struct claim claims[MAX_CLAIMS_AT_ONCE];
	int recovered, has_more_to_sweep;
};

static void *run_thread(void *argument)
{
	struct stored_run *run = argument;
	struct stored_runner *runner = run->runner;
	attempt_run(&run->attempt);
	run->is_over = true;
	runner->run_count--;
	signal_one(&runner->signals->work);
	return NULL;
}

/* The job is claimed, so this waits for what the system lacks. */
static void start_run(struct stored_runner *runner, const struct claim *claim,
		      struct reloading_value *keys)
{
	struct stored_run *run;
	while (!(run = malloc(sizeof *run)))
		usleep(BUSY_PAUSE_US);
	*run = (struct stored_run){
		.attempt = { .engine = runner->engine,
			     .scope = { runner->store, runner->signals, claim->key,
					claim->dialect },
			     .claimant = &runner->claimant,
			     .claim = *claim },
		.runner = runner,
		.keys = reloading_keep(runner->keys, keys),
		.next = runner->runs,
	};
	runner->runs = run;
	runner->run_count++;
	while (message_pair(&run->attempt.cancelled, &run->cancel) < 0)
		usleep(BUSY_PAUSE_US);
	while (thread_start_detached(run_thread, run) < 0)
		usleep(BUSY_PAUSE_US);
}

static void free_finished_runs(struct stored_runner *runner)
{
	for (struct stored_run **link = &runner->runs, *run; (run = *link);) {
		if (!run->is_over) {
			link = &run->next;
			continue;
		}
		*link = run->next;
		close_fd(&run->cancel);
		close_fd(&run->attempt.cancelled);
		reloading_release(runner->keys, run->keys);
		free(run);
	}
}

/* A claim also lapses when its run has just ended it, and then this does no harm. */
static int cancel_lapsed_runs(struct sql *sql, void *context, struct error *err)
{
	struct stored_runner *runner = context;
	for (struct stored_run *run = runner->runs; run; run = run->next) {
		int held =
			claim_is_held(sql, &runner->claimant, run->attempt.claim.job.number, err);
		if (held < 0)
			return -1;
		if (!held)
			close_fd(&run->cancel);
	}
	return 0;
}

static int follow_cancellations(struct stored_runner *runner, bool anyway, struct error *err)
{
	uint32_t seen = runner->signals->cancellations;
	if (runner->runs && (anyway || seen != runner->cancellations_seen) &&
	    store_read(runner->store, cancel_lapsed_runs, runner, err) < 0)
		return -1;
	runner->cancellations_seen = seen;
	return 0;
}

static int write_round(struct sql *sql, void *context, struct error *err)
{
	struct round *round = context;
	const struct stored_runner *runner = round->runner;
	round->search = round->wanted;
	for (const struct stored_run *run = runner->runs; round->marks && run; run = run->next)
		if (run->mark == MARK_WRITING &&
		    claim_mark_running(sql, &runner->claimant, run->attempt.claim.job.number, err) <
			    0)
			return -1;
	if (round->sweeps &&
	    ((round->recovered = claims_recover(sql, &runner->claimant, runner->dialects, err)) <
		     0 ||
	     (round->has_more_to_sweep = expiry_sweep(sql, runner->dialects, epoch_ms(), err)) < 0))
		return -1;
	return round->search.most ? claims_take(sql, &round->search, err) : 0;
}

static bool may_claim(const struct stored_runner *runner)
{
	return !runner->engine->draining || runner->needed_by;
}

static void plan_round(struct stored_runner *runner, const struct key_list *keys,
		       struct round *round)
{
	bool has_last_attempt = false;
	bool may_mark = now_us() - runner->marked_us >= BUSY_PAUSE_US;
	for (struct stored_run *run = runner->runs; run; run = run->next) {
		has_last_attempt |= run->attempt.claim.is_last_attempt;
		if (may_mark && run->mark == MARK_NONE && run->attempt.has_started)
			run->mark = MARK_WRITING;
		round->marks |= run->mark == MARK_WRITING;
	}
	runner->marked_us = may_mark ? now_us() : runner->marked_us;
	int64_t most_runs =
		least(MAX_STORED_TICKETS / runner->engine->settings->processes, MAX_RUNS);
	int64_t room = may_claim(runner) ? most_runs - runner->run_count : 0;
	round->wanted = (struct claim_search){
		.claimant = &runner->claimant,
		.engine = runner->engine,
		.keys = keys->first,
		.dialects = runner->dialects,
		.may_be_last_attempt = !has_last_attempt,
		.claims = round->claims,
		.most = (size_t)least(room, MAX_CLAIMS_AT_ONCE),
		.crowded_at = (size_t)greatest(room - most_runs / 2, 0),
	};
}

static void act_on_round(struct stored_runner *runner, const struct round *round,
			 struct reloading_value *keys)
{
	for (struct stored_run *run = runner->runs; run; run = run->next)
		run->mark = run->mark == MARK_WRITING ? MARK_WRITTEN : run->mark;
	for (size_t i = 0; i < round->search.count; i++)
		start_run(runner, &round->claims[i], keys);
	if (round->recovered)
		log_message("warning", "store", "took back the jobs of a worker that died");
	if (round->sweeps && !round->has_more_to_sweep)
		runner->swept_us = now_us();
	if (round->search.count && round->search.has_backlog)
		signal_one(&runner->signals->work);
}

/* Returns 1 if it should be called again soon. */
static int run_round(struct stored_runner *runner, bool sweeps, struct error *err)
{
	if (follow_cancellations(runner, sweeps, err) < 0 ||
	    usage_load(runner->store, runner->engine->meter, err) < 0 ||
	    (!runner->claimant.number &&
	     claimant_open(&runner->claimant, store_folder(runner->store), err) < 0))
		return -1;
	struct reloading_value *keys = reloading_take(runner->keys, err);
	if (!keys)
		return -1;
	struct round round = { .runner = runner, .sweeps = sweeps };
	plan_round(runner, keys->data, &round);
	/* A sweep may give a job its result. */
	int status = store_write(runner->store, sweeps ? WRITE_DURABLE : WRITE_LAZY, write_round,
				 &round, err);
	if (status == 0)
		act_on_round(runner, &round, keys);
	reloading_release(runner->keys, keys);
	return status < 0 ? -1 : round.search.has_backlog || round.has_more_to_sweep;
}

static int save_usage(struct stored_runner *runner, struct error *err)
{
	if (now_us() - runner->saved_us < USAGE_SAVE_MS * US_PER_MS / 2)
		return 0;
	runner->saved_us = now_us();
	return usage_save(runner->store, runner->engine->meter, err);
}

static bool has_unmarked_run(const struct stored_runner *runner)
{
	const struct stored_run *run = runner->runs;
	while (run && run->mark == MARK_WRITTEN)
		run = run->next;
	return run != NULL;
}

/* Returns 1 if it should be called again soon, whether or not a signal comes. */
static int tend(struct stored_runner *runner, bool has_news)
{
	struct error err;
	free_finished_runs(runner);
	bool sweeps = now_us() - runner->swept_us >= SWEEP_US;
	int status = has_news || sweeps ? run_round(runner, sweeps, &err) : 0;
	struct error *unsaved = status < 0 ? &(struct error){ 0 } : &err;
	if (save_usage(runner, unsaved) < 0)
		status = -1;
	if (status < 0 && !runner->is_unwell)
		log_message("error", "store", err.text);
	runner->is_unwell = status < 0 || (runner->is_unwell && !sweeps);
	return status > 0 || (status == 0 && has_unmarked_run(runner));
}

static void *tend_forever(void *argument)
{
	struct stored_runner *runner = argument;
	job_signal *work = &runner->signals->work;
	uint32_t seen = *work;
	for (bool is_busy = true;;) {
		bool has_news = is_busy || seen != *work;
		seen = *work;
		pthread_mutex_lock(&runner->round);
		is_busy = tend(runner, has_news);
		pthread_mutex_unlock(&runner->round);
		/* A worker that claims nothing must not use up a signal that another would act on.
		 */
		if (may_claim(runner) && !runner->is_unwell)
			signal_await(work, seen,
				     is_busy ? BUSY_PAUSE_US : USAGE_SAVE_MS * US_PER_MS);
		else
			usleep(runner->is_unwell ? USAGE_SAVE_MS * US_PER_MS : BUSY_PAUSE_US);
	}
	return NULL;
}

int stored_runner_start(struct stored_runner *runner, struct error *err)
{
	/* So that quotas hold from the first request. The thread tries again, and logs a failure.
	 */
	struct error ignored;
	(void)usage_load(runner->store, runner->engine->meter, &ignored);
	runner->swept_us = now_us() - SWEEP_US;
	return thread_start_detached(tend_forever, runner) < 0 ? fail_errno(err, "start a thread")
							       : 0;
}

static int return_claims(struct sql *sql, void *claimant, struct error *err)
{
	return claims_return(sql, claimant, err);
}

void stored_runner_stop(struct stored_runner *runner)
{
	struct error err;
	pthread_mutex_lock(&runner->round);
	if ((runner->run_count && store_write(runner->store, WRITE_DURABLE, return_claims,
					      &runner->claimant, &err) < 0) ||
	    usage_save(runner->store, runner->engine->meter, &err) < 0)
		log_message("error", "store", err.text);
}
