/* Apart from filter.c, so that init needs no libseccomp. */
#include <linux/seccomp.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "sandbox/kernel/filter.h"

int filter_load(const struct filter *filter, struct error *err)
{
	struct sock_fprog program = { filter->length, (struct sock_filter *)filter->code };
	if (syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &program) < 0)
		return fail_errno(err, "load the seccomp filter (needs CONFIG_SECCOMP_FILTER)");
	return 0;
}
