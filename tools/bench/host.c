// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Reads facts about the machine, mostly from /proc and /sys, where any of them
 * may be missing. Also pins and confines workers.
 */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <sys/utsname.h>
#include <unistd.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

#include "host.h"

#define CLOCKSOURCE \
	"/sys/devices/system/clocksource/clocksource0/current_clocksource"
#define SYS_ENTER_ID "/sys/kernel/tracing/events/raw_syscalls/sys_enter/id"
#define CLOCK_READS  256

/*
 * Copies the rest of the first line in a file that starts with @key, or
 * "unknown" if there is none. An empty @key gives the first line.
 */
static bool read_field(const char *path, const char *key, char *value,
		       size_t size)
{
	FILE *file = fopen(path, "re");
	bool found = false;
	char line[256];

	snprintf(value, size, "unknown");
	if (!file)
		return false;
	while (!found && fgets(line, sizeof(line), file))
		found = !strncmp(line, key, strlen(key));
	fclose(file);
	if (found) {
		const char *rest = line + strlen(key);

		rest += strspn(rest, " \t:");
		snprintf(value, size, "%.*s", (int)strcspn(rest, "\n"), rest);
	}
	return found;
}

/* Whether this is QEMU's emulator, which puts its name in a CPUID leaf. */
static bool is_emulated(void)
{
#ifdef __x86_64__
	unsigned int leaf, name[3];

	__cpuid(0x40000000, leaf, name[0], name[1], name[2]);
	return !memcmp(name, "TCGTCGTCGTCG", sizeof(name));
#else
	return false;
#endif
}

/*
 * The cost of clock_ns(): the best of several tries, as any may be interrupted.
 */
static double clock_cost_ns(void)
{
	uint64_t best = UINT64_MAX;

	for (int try = 0; try < 8; try++) {
		uint64_t start = clock_ns(), took = 0;

		for (int i = 0; i < CLOCK_READS; i++)
			took = clock_ns() - start;
		if (took < best)
			best = took;
	}
	return (double)best / CLOCK_READS;
}

void host_describe(struct host *host)
{
	struct utsname name;
	cpu_set_t allowed;

	uname(&name);
	snprintf(host->kernel, sizeof(host->kernel), "%s", name.release);
	if (!read_field("/proc/cpuinfo", "model name", host->cpu,
			sizeof(host->cpu)))
		snprintf(host->cpu, sizeof(host->cpu), "%s", name.machine);
	read_field(CLOCKSOURCE, "", host->clocksource,
		   sizeof(host->clocksource));
	if (sched_getaffinity(0, sizeof(allowed), &allowed))
		host->cpus = sysconf(_SC_NPROCESSORS_ONLN);
	else
		host->cpus = CPU_COUNT(&allowed);
	host->clock_ns = clock_cost_ns();
	host->emulated = is_emulated();
}

void host_pin(unsigned int index)
{
	cpu_set_t set;
	int cpu = 0;

	if (sched_getaffinity(0, sizeof(set), &set))
		return;
	index %= CPU_COUNT(&set);
	while (!CPU_ISSET(cpu, &set) || index--)
		cpu++;
	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	sched_setaffinity(0, sizeof(set), &set);
}

int host_refuse_ioctls(void)
{
	struct sock_filter steps[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
			 offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_ioctl, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog filter = { sizeof(steps) / sizeof(steps[0]), steps };

	/* Without the flag, some kernels slow the thread with mitigations. */
	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
	    syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
		    SECCOMP_FILTER_FLAG_SPEC_ALLOW, &filter))
		return -errno;
	return 0;
}

/* The kernel cancels this timer when the clock is set. Its due time is unused. */
bool host_clock_was_set(void)
{
	static const struct itimerspec due = { .it_value.tv_sec = INT32_MAX };
	static int timer = -1;
	static bool was_set;
	uint64_t ticks;

	if (timer < 0) {
		timer = timerfd_create(CLOCK_REALTIME,
				       TFD_CLOEXEC | TFD_NONBLOCK);
		timerfd_settime(timer,
				TFD_TIMER_ABSTIME | TFD_TIMER_CANCEL_ON_SET,
				&due, NULL);
	}
	was_set |= read(timer, &ticks, sizeof(ticks)) < 0 && errno == ECANCELED;
	return was_set;
}

/* smaps_rollup is exact, whereas /proc/self/status can lag by many pages. */
long host_memory_kib(void)
{
	char value[32];

	if (!read_field("/proc/self/smaps_rollup", "Anonymous", value,
			sizeof(value)))
		return -1;
	return strtol(value, NULL, 10);
}

long host_syscall_tracepoint(void)
{
	char id[32];

	if (!read_field(SYS_ENTER_ID, "", id, sizeof(id)))
		return -1;
	return strtol(id, NULL, 10);
}
