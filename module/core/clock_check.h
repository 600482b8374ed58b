/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Checking whether a clock is good enough to put IDs in order.
 *
 * If one call returns before another starts, the second must read a later time,
 * on whichever CPU it runs. That takes two things. The clock must advance
 * between any two readings, or at least so soon that a caller can wait until it
 * has; uuid7_clock_assess() measures that. And the clock must agree between
 * CPUs, which uuid7_clock_compare() tests.
 *
 * A clock's step is the amount by which it advances at once. Two readings tie
 * if they are equal.
 */
#ifndef UUID7_CORE_CLOCK_CHECK_H
#define UUID7_CORE_CLOCK_CHECK_H

#include <linux/uuid7.h>

#include "port.h"

/*
 * The longest step that is usable. Waiting for a longer one would cost as much
 * as a system call.
 */
#define UUID7_STEP_MAX_NS 128

/* Reads a clock, in nanoseconds. */
typedef __u64 uuid7_clock_fn(void);

/**
 * struct uuid7_clock_probe - shared by the CPUs that compare their clocks
 * @latest: the highest reading so far
 * @behind_ns: the most by which a later reading was lower; 0 if the clocks
 *	agree
 *
 * It starts all zero.
 */
struct uuid7_clock_probe {
	struct uuid7_atomic64 latest;
	struct uuid7_atomic64 behind_ns;
};

int uuid7_clock_assess(uuid7_clock_fn *clock, __u64 step_ns);
__u32 uuid7_clock_compare(struct uuid7_clock_probe *probe,
			  uuid7_clock_fn *clock, __u32 rounds);

#endif /* UUID7_CORE_CLOCK_CHECK_H */
