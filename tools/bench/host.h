/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the benchmark asks of the machine it runs on. */
#ifndef BENCH_HOST_H
#define BENCH_HOST_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#define NS_PER_MS  1000000ULL
#define NS_PER_SEC 1000000000ULL

struct host {
	char cpu[128];
	char kernel[128];
	char clocksource[32];
	unsigned int cpus; /* that this process may use */
	double clock_ns; /* the cost of clock_ns() */
	bool emulated;
};

static inline uint64_t clock_read_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * NS_PER_SEC + now.tv_nsec;
}

static inline uint64_t clock_ns(void)
{
	return clock_read_ns(CLOCK_MONOTONIC);
}

void host_describe(struct host *host);

/*
 * Pins the calling thread to its allowed CPU number @index, modulo their count.
 */
void host_pin(unsigned int index);

/* Makes every ioctl() of the calling thread fail. Returns 0 or -errno. */
int host_refuse_ioctls(void);

/* Whether the wall clock has been set since the first call of this function. */
bool host_clock_was_set(void);

/* The process's resident anonymous memory in KiB, or -1. */
long host_memory_kib(void);

/* The number of the sys_enter tracepoint, or -1. */
long host_syscall_tracepoint(void);

#endif
