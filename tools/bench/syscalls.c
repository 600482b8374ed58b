// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Counts the workers' system calls, in one of two ways.
 *
 * Root uses the sys_enter tracepoint, which hardly disturbs a worker. Each CPU
 * has one counter on it, filtered by a thread name that a worker carries only
 * while it is measured. Other users, and hosts without tracefs, use ptrace().
 * That stops a worker for some microseconds at each system call, so a stream,
 * whose batches expire with time, needs somewhat more of them.
 *
 * A tracepoint counter in each worker would make the kernel patch its system call
 * entry and its scheduler while other workers run through them. QEMU's emulator can
 * then execute a breakpoint that has been removed, which kills the guest.
 * Counters that belong to CPUs leave the scheduler alone, and are opened once.
 */
#include <errno.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "host.h"
#include "syscalls.h"

static int counters[CPU_SETSIZE];
static unsigned int count;
static char name[16];

/* A traced worker sends itself these signals, and its parent intercepts them. */
#define SIGNAL_BEGIN SIGUSR1
#define SIGNAL_END   SIGUSR2
/* What the parent sees when a worker enters or leaves a system call. */
#define SYSCALL_STOP (SIGTRAP | 0x80)

static bool uses_ptrace;
static int64_t syscall_stops;
static _Thread_local pid_t traced_pid, traced_tid;

static bool add_counter(long tracepoint, int cpu, const char *filter)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_TRACEPOINT,
		.size = sizeof(attr),
		.config = tracepoint,
	};
	int fd = syscall(SYS_perf_event_open, &attr, -1, cpu, -1,
			 PERF_FLAG_FD_CLOEXEC);

	if (fd < 0)
		return false;
	counters[count++] = fd;
	return !ioctl(fd, PERF_EVENT_IOC_SET_FILTER, filter);
}

static bool open_counters(void)
{
	long tracepoint = host_syscall_tracepoint();
	cpu_set_t allowed;
	char filter[32];

	if (tracepoint < 0 || sched_getaffinity(0, sizeof(allowed), &allowed))
		return false;
	snprintf(name, sizeof(name), "uuid7-%x", getpid());
	snprintf(filter, sizeof(filter), "comm == \"%s\"", name);
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		if (CPU_ISSET(cpu, &allowed) &&
		    !add_counter(tracepoint, cpu, filter)) {
			syscalls_close();
			return false;
		}
	}
	return true;
}

/* Tries in a child, because a sandbox may kill a process for trying. */
static bool may_ptrace(void)
{
	pid_t child = fork();
	int status;

	if (!child)
		_exit(ptrace(PTRACE_TRACEME, 0, NULL, NULL) != 0);
	return child > 0 && waitpid(child, &status, 0) == child && !status;
}

bool syscalls_open(void)
{
	if (open_counters())
		return true;
	uses_ptrace = may_ptrace();
	return uses_ptrace;
}

void syscalls_close(void)
{
	while (count)
		close(counters[--count]);
}

void syscalls_begin(void)
{
	sigset_t none;

	if (!uses_ptrace) {
		prctl(PR_SET_NAME, name);
		return;
	}
	if (ptrace(PTRACE_TRACEME, 0, NULL, NULL))
		return;
	sigemptyset(&none);
	pthread_sigmask(SIG_SETMASK, &none, NULL);
	/* Asked now, so that syscalls_end() makes exactly one system call. */
	traced_pid = getpid();
	traced_tid = syscall(SYS_gettid);
	syscall(SYS_tgkill, traced_pid, traced_tid, SIGNAL_BEGIN);
}

void syscalls_end(void)
{
	if (!uses_ptrace)
		prctl(PR_SET_NAME, program_invocation_short_name);
	else if (traced_tid)
		syscall(SYS_tgkill, traced_pid, traced_tid, SIGNAL_END);
}

/* Counts the stop of a traced worker, and lets the worker run on. */
static void resume(pid_t tid, long stop_signal)
{
	long pass_on = 0;

	if (stop_signal == SIGNAL_END) {
		ptrace(PTRACE_DETACH, tid, NULL, NULL);
		return;
	}
	if (stop_signal == SIGNAL_BEGIN)
		ptrace(PTRACE_SETOPTIONS, tid, NULL,
		       (long)PTRACE_O_TRACESYSGOOD);
	else if (stop_signal == SYSCALL_STOP)
		syscall_stops++;
	else
		pass_on = stop_signal;
	ptrace(PTRACE_SYSCALL, tid, NULL, pass_on);
}

pid_t syscalls_wait(int *status)
{
	pid_t pid;

	while ((pid = waitpid(-1, status, __WALL)) > 0 && WIFSTOPPED(*status))
		resume(pid, WSTOPSIG(*status));
	return pid;
}

int64_t syscalls_read(void)
{
	int64_t sum = syscall_stops / 2, calls;

	for (unsigned int i = 0; i < count; i++) {
		if (read(counters[i], &calls, sizeof(calls)) != sizeof(calls))
			return -1;
		sum += calls;
	}
	return sum;
}
