#include "sandbox/kernel/privileges.h"

#include <grp.h>
#include <linux/securebits.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/capability.h>
#include <sys/prctl.h>
#include <unistd.h>

int privileges_keep_for_template(struct error *err)
{
	static const cap_value_t kept[] = { CAP_SYS_ADMIN, CAP_SYS_CHROOT, CAP_SETUID, CAP_SETGID };
	const int count = sizeof kept / sizeof *kept;
	cap_t capabilities = cap_get_proc();
	bool done = capabilities &&
		    cap_set_flag(capabilities, CAP_INHERITABLE, count, kept, CAP_SET) == 0 &&
		    cap_set_proc(capabilities) == 0;
	cap_free(capabilities);
	for (int i = 0; i < count && done; i++)
		done = cap_set_ambient(kept[i], CAP_SET) == 0;
	return done ? 0 : fail_errno(err, "keep the template's capabilities");
}

/* After this, exec leaves only the ambient set. */
int privileges_forbid_gains(struct error *err)
{
	unsigned bits = SECBIT_NOROOT | SECBIT_NOROOT_LOCKED | SECBIT_NO_SETUID_FIXUP |
			SECBIT_NO_SETUID_FIXUP_LOCKED | SECBIT_KEEP_CAPS_LOCKED |
			SECBIT_NO_CAP_AMBIENT_RAISE | SECBIT_NO_CAP_AMBIENT_RAISE_LOCKED;
	for (cap_value_t value = 0; value < cap_max_bits(); value++)
		if (cap_drop_bound(value) < 0)
			return fail_errno(err, "drop capabilities");
	if (setgroups(0, NULL) < 0 || cap_set_secbits(bits) < 0 ||
	    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0)
		return fail_errno(err, "forbid new privileges");
	return 0;
}

int privileges_become(uid_t uid, struct error *err)
{
	if (setresgid(uid, uid, uid) < 0 || setresuid(uid, uid, uid) < 0)
		return fail_errno(err, "become uid %u", uid);
	/* A change of user resets both, so they come after it. */
	if (prctl(PR_SET_DUMPABLE, 0) < 0 || prctl(PR_SET_PDEATHSIG, SIGKILL) < 0)
		return fail_errno(err, "protect the process");
	return 0;
}

/* The ambient set empties with the permitted one. */
int privileges_drop(struct error *err)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3, 0 };
	struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = { 0 };
	return capset(&header, none) < 0 ? fail_errno(err, "drop capabilities") : 0;
}

int privileges_give_up(uid_t uid, struct error *err)
{
	if (privileges_forbid_gains(err) < 0 || privileges_become(uid, err) < 0)
		return -1;
	return privileges_drop(err);
}
