#include "sandbox/privileges.h"

#include <grp.h>
#include <signal.h>
#include <sys/capability.h>
#include <sys/prctl.h>
#include <unistd.h>

int privileges_become(uid_t uid, struct error *err)
{
	if (setgroups(0, NULL) < 0 || setresgid(uid, uid, uid) < 0 || cap_setuid(uid) < 0)
		return fail_errno(err, "become uid %u", uid);
	/* A change of user resets both, so they come after it. */
	if (prctl(PR_SET_DUMPABLE, 0) < 0 || prctl(PR_SET_PDEATHSIG, SIGKILL) < 0)
		return fail_errno(err, "protect the process");
	cap_t capabilities = cap_get_proc();
	int status = !capabilities || cap_fill(capabilities, CAP_EFFECTIVE, CAP_PERMITTED) < 0 ||
				     cap_set_proc(capabilities) < 0
			     ? fail_errno(err, "keep capabilities")
			     : 0;
	cap_free(capabilities);
	return status;
}

int privileges_drop(struct error *err)
{
	if (cap_set_mode(CAP_MODE_NOPRIV) < 0 || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0)
		return fail_errno(err, "drop capabilities");
	return 0;
}
