/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Whether a clock is fit to put IDs in order.
 *
 * Of two calls, one after the other, the second must read a later time. So the
 * clock has to move between any two readings, or soon enough for a caller to
 * wait until it has, and it has to agree between CPUs.
 */
#ifndef UUID7_CORE_CLOCK_CHECK_H
#define UUID7_CORE_CLOCK_CHECK_H

#include <linux/uuid7.h>

#include "port.h"

/* Waiting out a longer step would cost as much as a system call. */
#define UUID7_STEP_MAX_NS 128

/* No CPU reads a clock faster, at whatever frequency it comes to run. */
#define UUID7_READING_MIN_NS 8

#define UUID7_STEP_SAMPLES 1024

typedef __u64 uuid7_clock_fn(void);

/* Shared by the CPUs that compare their clocks. Starts all zero. */
struct uuid7_clock_probe {
	struct uuid7_atomic64 latest; /* the highest reading so far */
	struct uuid7_atomic64
		behind_ns; /* the most that a later one fell short */
};

int uuid7_clock_assess(uuid7_clock_fn *clock, __u64 step_ns);
__u32 uuid7_clock_compare(struct uuid7_clock_probe *probe,
			  uuid7_clock_fn *clock, __u32 rounds);

#endif /* UUID7_CORE_CLOCK_CHECK_H */
