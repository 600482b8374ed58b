/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Lets a test run other callers, as if on other CPUs, before each of the core's
 * accesses to shared memory. The Makefile includes this ahead of every source
 * file of such a test, the core's own among them.
 */
#ifndef CORE_INTERLEAVE_H
#define CORE_INTERLEAVE_H

#include "core/port.h"

/* What to run at each such point, or NULL. simulation.h defines it. */
extern void (*meanwhile)(void);

static inline void pause_here(void)
{
	if (meanwhile)
		meanwhile();
}

#define uuid7_atomic64_read(atomic) (pause_here(), uuid7_atomic64_read(atomic))
#define uuid7_atomic64_inc(atomic)  (pause_here(), uuid7_atomic64_inc(atomic))
#define uuid7_atomic64_try_cmpxchg(...) \
	(pause_here(), uuid7_atomic64_try_cmpxchg(__VA_ARGS__))
#define uuid7_atomic64_max(...) (pause_here(), uuid7_atomic64_max(__VA_ARGS__))
#undef uuid7_read_acquire
#define uuid7_read_acquire(x) (pause_here(), (x))
#undef uuid7_write_once
#define uuid7_write_once(x, value) (pause_here(), (x) = (value))

#endif /* CORE_INTERLEAVE_H */
