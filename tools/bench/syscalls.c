// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Each CPU has one counter on the sys_enter tracepoint, filtered by a thread
 * name that a worker carries only while it is measured.
 *
 * A counter in each worker would make the kernel patch its system call entry
 * and its scheduler while other workers run through them. QEMU's emulator can
 * then execute a breakpoint that has been removed, which kills the guest.
 * Counters that belong to CPUs leave the scheduler alone, and are opened once.
 */
#include <errno.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "host.h"
#include "syscalls.h"

static int counters[CPU_SETSIZE];
static unsigned int count;
static char name[16];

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

bool syscalls_open(void)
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

void syscalls_close(void)
{
	while (count)
		close(counters[--count]);
}

void syscalls_begin(void)
{
	prctl(PR_SET_NAME, name);
}

void syscalls_end(void)
{
	prctl(PR_SET_NAME, program_invocation_short_name);
}

int64_t syscalls_read(void)
{
	int64_t sum = 0, calls;

	for (unsigned int i = 0; i < count; i++) {
		if (read(counters[i], &calls, sizeof(calls)) != sizeof(calls))
			return -1;
		sum += calls;
	}
	return sum;
}
