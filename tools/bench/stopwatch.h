/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Times calls one by one: a stopwatch for their mean, which reads the CPU's
 * cycle counter, and a histogram for their percentiles.
 */
#ifndef BENCH_STOPWATCH_H
#define BENCH_STOPWATCH_H

#include "host.h"
#include "path.h"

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

struct stopwatch {
	/* What to time. Its user sets these, and zeroes the rest. */
	const struct path *path;
	struct source *source;
	uint8_t *to;
	uint64_t pause; /* between calls; all times are in cycles */
	bool asleep; /* for that pause */

	uint64_t calls, sum;
	uint64_t preempted; /* calls that are in no sum */
	uint64_t last_end;
	/* The rest is private. */
	uint64_t slow, empty_calls, empty_sum, empty_least;
	int64_t off_cpu_ns;
	long sleeps;
};

void stopwatch_start(struct stopwatch *watch);

/* Makes one request of the path, and returns what its run() does. */
long stopwatch_call(struct stopwatch *watch);

/* The time of all counted calls, each less the time of an empty call. */
double stopwatch_net_ns(const struct stopwatch *watch);

#define HISTOGRAM_STEP_BITS 5
#define HISTOGRAM_BUCKETS \
	((64 - HISTOGRAM_STEP_BITS + 1) << HISTOGRAM_STEP_BITS)

/* Counts of durations, in buckets at most 1/32 of their value wide. */
struct histogram {
	uint64_t total;
	uint64_t counts[HISTOGRAM_BUCKETS];
};

void histogram_add(struct histogram *histogram, uint64_t ns);
void histogram_merge(struct histogram *sum, const struct histogram *part);

/* The top of the bucket at or below which @share of the durations lie. */
uint64_t histogram_quantile(const struct histogram *histogram, double share);

#endif
