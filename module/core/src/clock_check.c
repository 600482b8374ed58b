// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Measuring a clock, and comparing it between CPUs; see clock_check.h. */
#include "../clock_check.h"

/*
 * No CPU reads a clock in less time than this, even at its highest frequency.
 */
#define UUID7_READING_MIN_NS 8

#define UUID7_STEP_SAMPLES 1024

/* Returns the difference of two readings that are @pause empty loops apart. */
static __u64 uuid7_clock_interval(uuid7_clock_fn *clock, __u32 pause)
{
	__u64 start = clock();

	while (pause--)
		__asm__ __volatile__("");
	return clock() - start;
}

/*
 * Measures the clock's real step, which can be longer than its source declares.
 * AMD's TSC, for example, counts cycles but advances only every 10 ns.
 *
 * On such a clock, intervals of any length all measure as multiples of the
 * step. So this notes which of the 64 values from @shortest upwards occur, and
 * returns the widest gap between them.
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

/*
 * Returns how long a reading takes at best. It times 32 readings in a row, so
 * that the clock's step hardly affects the result.
 */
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
 * uuid7_clock_assess() - find out whether two readings of a clock can tie
 * @clock: the fastest way in which a caller can read the clock
 * @step_ns: the step that its source declares, rounded up
 *
 * Return: 0 if they cannot, because a reading takes at least 1.5 steps.
 * UUID7_WINDOW_READ_AGAIN if they can, so that callers must wait for the next
 * step. -EOPNOTSUPP if the step is too long to wait for.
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
 * Checks @rounds times that this CPU's clock does not read less than any CPU's
 * did before, and records a failure in @probe.
 *
 * CPUs that run this at the same time find a difference as small as the time
 * that a cache line takes to pass between them. A smaller one cannot reorder
 * IDs, since no call can learn of another's return any sooner.
 *
 * Returns how many rounds followed a new reading by another CPU. If few did,
 * the CPUs did not run at the same time, and a small difference would have gone
 * unseen.
 */
__u32 uuid7_clock_compare(struct uuid7_clock_probe *probe,
			  uuid7_clock_fn *clock, __u32 rounds)
{
	__u32 handoffs = 0;
	__u64 known = 0;

	while (rounds--) {
		__u64 latest = uuid7_atomic64_read(&probe->latest);
		__u64 now;

		/*
		 * Pairs with the swap that raised @latest. Without it, we could
		 * read the clock before the other CPU did, and take a sound
		 * clock for a bad one.
		 */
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
