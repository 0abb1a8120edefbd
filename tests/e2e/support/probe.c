/* Misbehaves inside a box in the way that its first argument names. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static int touch(long mib)
{
	volatile char *memory =
		mmap(NULL, mib << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	for (long at = 0; at < mib << 20; at += 4096)
		memory[at] = 1;
	return 0;
}

static int spin(long ms)
{
	while (clock() < ms * (CLOCKS_PER_SEC / 1000))
		continue;
	return 0;
}

static int hold(long mib)
{
	touch(mib);
	return pause();
}

static int in_four_children(int (*action)(long), long amount)
{
	for (int i = 0; i < 4; i++)
		if (fork() == 0)
			_exit(action(amount));
	while (wait(NULL) > 0)
		continue;
	return 0;
}

static int hold_in_children(long mib)
{
	return in_four_children(hold, mib);
}

static int spin_in_children(long ms)
{
	return in_four_children(spin, ms);
}

static int count_forks(long most)
{
	long count = 0;
	for (pid_t child; count < most && (child = fork()) >= 0; count++)
		if (!child)
			_exit(pause());
	printf("%ld", count);
	return 0;
}

static int fork_for_ever(long unused)
{
	for (;;)
		unused += fork();
}

static int send_signal(long number)
{
	return raise((int)number);
}

static int exit_with(long code)
{
	return (int)code;
}

static int call_as_i386(long number)
{
#ifdef __x86_64__
	__asm__ volatile("int $0x80" : "+a"(number));
#endif
	return number < 0;
}

static void report(const char *name, long result)
{
	printf("%s %s\n", name, result < 0 ? strerrorname_np(errno) : "allowed");
}

static int try_forbidden_calls(long unused)
{
#define TRY(name, ...) report(#name, syscall(SYS_##name, __VA_ARGS__))
	TRY(unshare, CLONE_FS);
	TRY(setns, -1, 0);
	TRY(clone3, NULL, 0);
	TRY(mount, 1, 1, 1, 0, 0);
	TRY(open_tree, -1, NULL, 0);
	TRY(chroot, NULL);
	TRY(bpf, -1, NULL, 0);
	TRY(io_uring_setup, 0, NULL);
	TRY(keyctl, -1, 0, 0, 0, 0);
	TRY(ptrace, -1, 0, 0, 0);
	TRY(process_vm_readv, 0, NULL, 0, NULL, 0, 0);
	TRY(perf_event_open, NULL, 0, 0, 0, 0);
	TRY(userfaultfd, -1);
	TRY(init_module, NULL, 0, NULL);
	TRY(open_by_handle_at, -1, NULL, 0);
	/* The kernel itself would call this pair of flags invalid. */
	TRY(clone, CLONE_NEWUSER | CLONE_FS, 0, 0, 0, 0);
	TRY(prlimit64, 1, RLIMIT_NOFILE, NULL, NULL);
	report("prlimit64_high_bits",
	       syscall(SYS_prlimit64, 1 | 1L << 32, RLIMIT_NOFILE, NULL, NULL));
	report("line_discipline", ioctl(0, TIOCSETD, &(int){ 0 }));
	report("fake_typing", ioctl(0, TIOCSTI, "x"));
	report("write_hint",
	       fcntl(0, F_SET_RW_HINT, &(unsigned long long){ RWH_WRITE_LIFE_SHORT }));
	report("packet", socket(AF_PACKET, SOCK_RAW, 0));
	report("vsock", socket(AF_VSOCK, SOCK_STREAM, 0));
	report("sctp", socket(AF_INET, SOCK_STREAM, 132));
	report("netfilter", socket(AF_NETLINK, SOCK_RAW, 12));
	report("tcp", socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
	return (int)unused;
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		int (*action)(long);
	} actions[] = {
		{ "touch", touch },
		{ "spin", spin },
		{ "hold-in-children", hold_in_children },
		{ "spin-in-children", spin_in_children },
		{ "count-forks", count_forks },
		{ "fork-for-ever", fork_for_ever },
		{ "raise", send_signal },
		{ "exit", exit_with },
		{ "i386", call_as_i386 },
		{ "forbidden", try_forbidden_calls },
	};
	for (size_t i = 0; argc == 3 && i < sizeof actions / sizeof *actions; i++)
		if (strcmp(argv[1], actions[i].name) == 0)
			return actions[i].action(strtol(argv[2], NULL, 10));
	return 99;
}
