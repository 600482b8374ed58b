// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Measuring a clock, and comparing it between CPUs; see clock_check.h. */
#include "../clock_check.h"

/* The time between two readings that are @pause empty loops apart. */
static __u64 uuid7_clock_interval(uuid7_clock_fn *clock, __u32 pause)
{
	__u64 start = clock();

	while (pause--)
		__asm__ __volatile__("");
	return clock() - start;
}

/*
 * Some counters advance by many units at a time: AMD's TSC counts cycles, but
 * moves every 10 ns. Intervals of all lengths then measure as multiples of that
 * step, so it shows as the widest gap among the values just above @shortest.
 */
static __u64 uuid7_clock_hidden_step(uuid7_clock_fn *clock, __u64 shortest)
{
	__u64 seen = 0;
	__u32 i, gap = 0, widest = 0;

	for (i = 0; i < UUID7_STEP_SAMPLES; i++) {
		__u64 above = uuid7_clock_interval(clock, i % 256) - shortest;

		if (above < 64)
			seen |= 1ULL << above;
	}
	for (seen >>= 1; seen; seen >>= 1) {
		widest = uuid7_max(widest, ++gap);
		if (seen & 1)
			gap = 0;
	}
	return widest ? widest : 64;
}

/* How long a reading takes at best. Over many, the clock's step hardly counts. */
static __u64 uuid7_clock_reading_ns(uuid7_clock_fn *clock)
{
	__u64 best = ~0ULL;
	int i, j;

	for (i = 0; i < UUID7_STEP_SAMPLES / 32; i++) {
		__u64 start = clock();

		for (j = 1; j < 32; j++)
			clock();
		best = uuid7_min(best, clock() - start);
	}
	return best / 32;
}

/**
 * uuid7_clock_assess() - find what it takes for two readings to differ
 * @clock: the fastest reading of the clock that a caller can make, in ns
 * @step_ns: the step that its source declares, rounded up
 *
 * Return: 0 if a reading takes half as long again as a step, or more. Else
 * UUID7_WINDOW_READ_AGAIN, or -EOPNOTSUPP if the step is too long to wait for.
 */
int uuid7_clock_assess(uuid7_clock_fn *clock, __u64 step_ns)
{
	__u64 shortest = ~0ULL;
	bool tied = false;
	int i;

	if (step_ns > UUID7_STEP_MAX_NS)
		return -EOPNOTSUPP;
	for (i = 0; i < UUID7_STEP_SAMPLES; i++) {
		__u64 interval = uuid7_clock_interval(clock, 0);

		if (interval)
			shortest = uuid7_min(shortest, interval);
		else
			tied = true;
	}
	if (tied && shortest > UUID7_STEP_MAX_NS)
		return -EOPNOTSUPP;
	if (tied || 2 * step_ns > UUID7_READING_MIN_NS ||
	    3 * uuid7_clock_hidden_step(clock, shortest) >
		    2 * uuid7_clock_reading_ns(clock))
		return UUID7_WINDOW_READ_AGAIN;
	return 0;
}

/*
 * Checks that this CPU's clock never reads less than any CPU's did before. CPUs
 * that run it at the same time find a difference as small as the time that a
 * cache line takes between them, which is the least that can reorder IDs.
 *
 * Returns how many rounds followed another CPU's reading, which tells whether
 * they did run at the same time.
 */
__u32 uuid7_clock_compare(struct uuid7_clock_probe *probe,
			  uuid7_clock_fn *clock, __u32 rounds)
{
	__u32 handoffs = 0;
	__u64 known = 0;

	while (rounds--) {
		__u64 latest = uuid7_atomic64_read(&probe->latest);
		__u64 now;

		/* Pairs with the swap that raised @latest, after its reading. */
		uuid7_read_barrier();
		now = clock();
		if (now < latest)
			uuid7_atomic64_max(&probe->behind_ns, latest - now);
		else
			uuid7_atomic64_max(&probe->latest, now);
		handoffs += latest > known;
		known = uuid7_max(latest, now);
	}
	return handoffs;
}
