#include "engine/problems/work.h"

#include "lib/units.h"

#define TURN_US (100 * US_PER_MS)
#define MEMORY_BYTES (16 * MIB)

static int64_t used_us(const struct work *work)
{
	return clock_us(CLOCK_THREAD_CPUTIME_ID) - work->began_cpu_us;
}

static int await_turn(struct work *work, struct caller *caller, bool goes_last, struct error *err)
{
	*work = (struct work){ 0 };
	struct demand demand = { .memory_bytes = MEMORY_BYTES, .takes_turn = goes_last };
	int64_t began_us = now_us();
	if (ticket_start(caller->engine->admission, caller->ticket, &demand, caller->cancel_fd,
			 err) < 0)
		return -1;
	caller->queued_us += now_us() - began_us;
	*work = (struct work){ caller, clock_us(CLOCK_THREAD_CPUTIME_ID) };
	if (caller->has_started)
		*caller->has_started = true;
	return 0;
}

int work_begin(struct work *work, struct caller *caller, struct error *err)
{
	return await_turn(work, caller, false, err);
}

int work_yield(struct work *work, struct error *err)
{
	struct caller *caller = work->caller;
	if (used_us(work) < TURN_US)
		return 0;
	work_end(work);
	return await_turn(work, caller, true, err);
}

void work_end(struct work *work)
{
	struct caller *caller = work->caller;
	if (!caller)
		return;
	int64_t cpu_us = used_us(work);
	caller->cpu_us += cpu_us;
	meter_add(caller->engine->meter, caller->key,
		  (struct day_usage){ meter_today(), .cpu_us = cpu_us });
	ticket_finish(caller->engine->admission, caller->ticket, cpu_us, false);
	work->caller = NULL;
}
