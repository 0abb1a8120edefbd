/* How workers tell each other that the store has changed, through memory that they share. A signal
 * only saves a wait: whoever is killed before it sends one delays the others by a second. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

#include "lib/error.h"

#define JOB_ENDING_SIGNALS 1024

typedef _Atomic uint32_t job_signal;

struct job_signals {
	job_signal work; /* a job may be ready to claim */
	job_signal cancellations;
	job_signal endings[JOB_ENDING_SIGNALS]; /* see signal_of_job */
};

/* Returns NULL on failure. */
struct job_signals *job_signals_open(int shared_dir, struct error *err);
void job_signals_close(struct job_signals *signals);

static inline job_signal *signal_of_job(struct job_signals *signals, int64_t number)
{
	return &signals->endings[number % JOB_ENDING_SIGNALS];
}

void signal_one(job_signal *signal);
void signal_all(job_signal *signal);
/* Returns at once if the signal was sent since it had the value `seen`. */
void signal_await(job_signal *signal, uint32_t seen, int64_t timeout_us);
