/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The CPU's cycle counter, which is cheap and fine enough to time one call. */
#ifndef BENCH_CYCLES_H
#define BENCH_CYCLES_H

#include "host.h"

/* The fences keep the code before and after from overlapping the reading. */
static inline uint64_t cycles(void)
{
#if defined(__x86_64__)
	uint32_t low, high;

	asm volatile("lfence; rdtsc; lfence"
		     : "=a"(low), "=d"(high)
		     :
		     : "memory");
	return (uint64_t)high << 32 | low;
#elif defined(__aarch64__)
	uint64_t count;

	asm volatile("isb; mrs %0, cntvct_el0; isb" : "=r"(count) : : "memory");
	return count;
#else
	return clock_ns();
#endif
}

/* Keeps the CPU busy for @count cycles, as a caller's other work would. */
static inline void cycles_spin(uint64_t count)
{
	if (count) {
		for (uint64_t start = cycles(); cycles() - start < count;)
			;
	}
}

/* The first call measures it, which takes two milliseconds. */
double cycles_per_ns(void);

#endif
