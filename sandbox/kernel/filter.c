#include "sandbox/kernel/filter.h"

#include <linux/netlink.h>
#include <netinet/in.h>
#include <sched.h>
#include <seccomp.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include "lib/files.h"
#include "lib/scope.h"
#include "sandbox/kernel/syscalls.h"

/* The kernel reads only the low half of an int argument, so a rule must ignore the high half. */
#define INT_IS(index, value) SCMP_CMP(index, SCMP_CMP_MASKED_EQ, 0xffffffff, value)
#define RULE(context, action, name, ...)                                        \
	seccomp_rule_add_array(context, action, SCMP_SYS(name),                 \
			       sizeof((struct scmp_arg_cmp[]){ __VA_ARGS__ }) / \
				       sizeof(struct scmp_arg_cmp),             \
			       (struct scmp_arg_cmp[]){ __VA_ARGS__ })
#define REFUSE SCMP_ACT_ERRNO(EPERM)

/* Each of these returns 0 if all of its rules were added. */

static int add_names(scmp_filter_ctx context, uint32_t action, const char *names)
{
	int failed = 0;
	while (*names) {
		char name[40];
		int size = (int)strcspn(names, " ");
		snprintf(name, sizeof name, "%.*s", size, names);
		int number = seccomp_syscall_resolve_name(name);
		if (number >= 0)
			failed |= seccomp_rule_add(context, action, number, 0);
		names += size + (names[size] == ' ');
	}
	return failed;
}

/* Other families and protocols are rarely used kernel code, often loaded on demand. */
static int allow_sockets(scmp_filter_ctx context)
{
	static const int protocols[] = { 0, IPPROTO_TCP, IPPROTO_UDP };
	static const int types[] = { SOCK_STREAM, SOCK_DGRAM };
	static const int families[] = { AF_INET, AF_INET6 };
	int failed = RULE(context, SCMP_ACT_ALLOW, socket, INT_IS(0, AF_UNIX)) |
		     RULE(context, SCMP_ACT_ALLOW, socketpair, INT_IS(0, AF_UNIX)) |
		     RULE(context, SCMP_ACT_ALLOW, socket, INT_IS(0, AF_NETLINK),
			  INT_IS(2, NETLINK_ROUTE));
	for (size_t f = 0; f < COUNT_OF(families); f++)
		for (size_t t = 0; t < COUNT_OF(types); t++)
			for (size_t p = 0; p < COUNT_OF(protocols); p++)
				failed |= RULE(context, SCMP_ACT_ALLOW, socket,
					       INT_IS(0, families[f]),
					       SCMP_CMP(1, SCMP_CMP_MASKED_EQ, 0xf, types[t]),
					       INT_IS(2, protocols[p]));
	return failed;
}

static int launcher_rules(scmp_filter_ctx context)
{
	return add_names(context, SCMP_ACT_ALLOW, SYSCALLS_ORDINARY) |
	       add_names(context, SCMP_ACT_ALLOW, SYSCALLS_BUILDING " clone3") |
	       allow_sockets(context);
}

static int refuse_building(scmp_filter_ctx context)
{
	static const unsigned flags[] = { CLONE_NEWNS,	CLONE_NEWUSER, CLONE_NEWPID,   CLONE_NEWNET,
					  CLONE_NEWIPC, CLONE_NEWUTS,  CLONE_NEWCGROUP };
	/* A filter cannot see clone3's flags. On ENOSYS, libc uses clone. */
	int failed = add_names(context, REFUSE, SYSCALLS_BUILDING) |
		     add_names(context, SCMP_ACT_ERRNO(ENOSYS), "clone3");
	for (size_t i = 0; i < COUNT_OF(flags); i++)
		failed |= RULE(context, REFUSE, clone,
			       SCMP_CMP(0, SCMP_CMP_MASKED_EQ, flags[i], flags[i]));
	return failed;
}

/* A terminal's other line disciplines are rarely used kernel code, loaded on demand. */
static int refuse_terminal_tricks(scmp_filter_ctx context)
{
	return RULE(context, REFUSE, ioctl, INT_IS(1, TIOCSETD)) |
	       RULE(context, REFUSE, ioctl, INT_IS(1, TIOCSTI));
}

/* Older kernels let anyone store this hint in an inode, where the next box would find it. */
static int refuse_marks(scmp_filter_ctx context)
{
	return RULE(context, REFUSE, fcntl, INT_IS(1, F_SET_RW_HINT));
}

static int box_rules(scmp_filter_ctx context)
{
	/* The program shares init's uid, and could make it fail by lowering its limits. It must
	 * also keep the core limit of 1, which alone stops a crash from reaching the host's dump
	 * handler; that call pretends to work, as programs set it to 0 for the same purpose. */
	return refuse_building(context) | refuse_terminal_tricks(context) | refuse_marks(context) |
	       RULE(context, REFUSE, prlimit64, INT_IS(0, 1)) |
	       RULE(context, SCMP_ACT_ERRNO(0), setrlimit, INT_IS(0, RLIMIT_CORE)) |
	       RULE(context, SCMP_ACT_ERRNO(0), prlimit64, INT_IS(1, RLIMIT_CORE),
		    SCMP_CMP(2, SCMP_CMP_NE, 0));
}

static int proxied_worker_rules(scmp_filter_ctx context)
{
	return refuse_building(context) | add_names(context, REFUSE, SYSCALLS_NOT_FOR_WORKERS) |
	       RULE(context, REFUSE, clone, SCMP_CMP(0, SCMP_CMP_MASKED_EQ, CLONE_THREAD, 0));
}

static int worker_rules(scmp_filter_ctx context)
{
	return proxied_worker_rules(context) |
	       RULE(context, REFUSE, socket, SCMP_CMP(0, SCMP_CMP_NE, AF_UNIX));
}

static void release_context(scmp_filter_ctx *context)
{
	seccomp_release(*context);
}

int filter_compile(enum filter_role role, struct filter *filter, struct error *err)
{
	static int (*const add_rules[])(scmp_filter_ctx) = {
		[FILTER_LAUNCHER] = launcher_rules,
		[FILTER_BOX] = box_rules,
		[FILTER_WORKER] = worker_rules,
		[FILTER_WORKER_WITH_PROXY] = proxied_worker_rules,
	};
	__attribute__((cleanup(release_context))) scmp_filter_ctx context =
		seccomp_init(role == FILTER_LAUNCHER ? SCMP_ACT_ERRNO(ENOSYS) : SCMP_ACT_ALLOW);
	auto_close int program = memfd_create("filter", MFD_CLOEXEC);
	if (!context || program < 0 ||
	    seccomp_attr_set(context, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_KILL_PROCESS) ||
	    seccomp_attr_set(context, SCMP_FLTATR_CTL_OPTIMIZE, role == FILTER_LAUNCHER ? 2 : 1) ||
	    add_rules[role](context) || seccomp_export_bpf(context, program))
		return fail(err, "the seccomp filter does not compile");
	off_t size = lseek(program, 0, SEEK_END);
	if (size <= 0 || (size_t)size > sizeof filter->code ||
	    read_all_at(program, filter->code, (size_t)size, 0) < 0)
		return fail(err, "the seccomp filter is too long");
	filter->length = (unsigned short)((size_t)size / sizeof filter->code[0]);
	return 0;
}
