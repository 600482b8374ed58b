/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The wall clock as the fallback sees it: its readings, and how fine they are. */
#ifndef UUID7_WALL_CLOCK_H
#define UUID7_WALL_CLOCK_H

#include "base.h"
#include "core/id.h"

#pragma GCC visibility push(hidden)

enum uuid7_grain {
	UUID7_GRAIN_FINE, /* no two readings are equal */
	UUID7_GRAIN_TIES, /* some are, but it moves soon enough to wait for */
	UUID7_GRAIN_COARSE
};

static __always_inline uint64_t uuid7_wall_turn(void)
{
	return uuid7_turn_of_ns(clock_ns(CLOCK_REALTIME));
}

/* Takes about a microsecond. */
enum uuid7_grain uuid7_wall_grain(void);

/* Waits, briefly, until the clock no longer reads as @turn. */
void uuid7_wall_await_step(uint64_t turn);

/*
 * The coarse wall clock, which moves at each timer tick and whenever the clock is
 * set. It costs a fraction of a full reading.
 */
static __always_inline uint64_t uuid7_wall_tick(void)
{
	return clock_ns(CLOCK_REALTIME_COARSE);
}

#pragma GCC visibility pop

#endif /* UUID7_WALL_CLOCK_H */
