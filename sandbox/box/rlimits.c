#include "sandbox/box/rlimits.h"

#include "lib/scope.h"
#include "lib/units.h"

int rlimits_set(pid_t process, int resource, rlim_t soft, bool hard_too, struct error *err)
{
	struct rlimit limit;
	getrlimit(resource, &limit);
	limit.rlim_cur = soft < limit.rlim_max ? soft : limit.rlim_max;
	if (hard_too)
		limit.rlim_max = limit.rlim_cur;
	if (prlimit(process, resource, &limit, NULL) < 0)
		return fail_errno(err, "set resource limit %d", resource);
	return 0;
}

/* These are counted for the whole pool or outside any cgroup, so each box gets a share. */
int rlimits_set_fixed(struct error *err)
{
	static const struct {
		int resource;
		rlim_t value;
	} limits[] = {
		{ RLIMIT_CORE, 1 }, /* unlike 0, it also holds when dumps are piped to a program */
		{ RLIMIT_NOFILE, 2048 },
		{ RLIMIT_SIGPENDING, 512 },
		{ RLIMIT_MSGQUEUE, 128 * KIB },
		{ RLIMIT_MEMLOCK, 64 * KIB },
		{ RLIMIT_NICE, 0 },
		{ RLIMIT_RTPRIO, 0 },
	};
	for (size_t i = 0; i < COUNT_OF(limits); i++)
		if (rlimits_set(0, limits[i].resource, limits[i].value, true, err) < 0)
			return -1;
	return 0;
}
