/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A simulated host for core/window.h. The test moves its clocks, and plays the
 * timekeeper, processes that make their own IDs, and requests to the module.
 * interleave.h lets it run other callers in the middle of any of these.
 */
#ifndef CORE_SIMULATION_H
#define CORE_SIMULATION_H

#include <assert.h>
#include <setjmp.h>
#include <stdint.h>
#include <stdlib.h>

#include "interleave.h"
#include "core/timekeeper.h"

void (*meanwhile)(void);

#define HOLD_NS	  5000
#define TICK_NS	  4000000
#define OFFSET_NS 1700000000000000000ULL

static struct uuid7_atomic64 newest_turn;
static struct uuid7_window page;
static struct uuid7_window_ctl ctl = {
	.newest_turn = &newest_turn,
	.page = &page,
	.timebase.wall = { .offset_ns = OFFSET_NS },
};

static __u64 true_ns = 1000000;
static struct uuid7_clock_map wall = { .offset_ns = OFFSET_NS };
static __u32 rate_step;
static bool in_update;
static __u64 reading_ns = 3, step_ns = 1;
static int clock_flags, locks_taken;
static bool locked;

/*
 * A caller that finds the lock held cannot wait, because it has interrupted the
 * holder on the same stack. So it abandons its call, by jumping here.
 */
static jmp_buf *blocked;

static __u64 read_raw_ns(void)
{
	pause_here();
	true_ns += reading_ns;
	return true_ns - true_ns % step_ns;
}

static int read_clock_flags(void)
{
	return clock_flags;
}

static void lock(void)
{
	if (locked)
		longjmp(*blocked, 1);
	locked = true;
	locks_taken++;
}

static void unlock(void)
{
	locked = false;
}

static void assert_locked(void)
{
	assert(locked);
}

static const struct uuid7_window_ops ops = {
	.raw_ns = read_raw_ns,
	.clock_flags = read_clock_flags,
	.lock = lock,
	.unlock = unlock,
	.assert_locked = assert_locked,
};

static inline __u64 wall_ns(void)
{
	return uuid7_wall_ns(&wall, true_ns);
}

/* Plays a timekeeper update, which may step the clock and change its rate. */
static inline void update(__s64 by_ns, __s32 rate, bool resumed)
{
	struct uuid7_update update = { .tick_ns = TICK_NS,
				       .rate_step = rate_step,
				       .raw_ns = read_raw_ns,
				       .stepped = by_ns || resumed,
				       .resumed = resumed };

	if (in_update)
		return;
	update.timebase.wall = (struct uuid7_clock_map){
		true_ns, wall_ns() - true_ns + by_ns, rate
	};
	/*
	 * Rebase our wall clock only when we must, or rounding errors would add
	 * up. A real timekeeper avoids them by keeping the fractions.
	 */
	if (by_ns || rate != wall.rate || true_ns - wall.from_ns > UINT32_MAX)
		wall = update.timebase.wall;
	in_update = true;
	uuid7_window_update(&ctl, &update);
	in_update = false;
}

static inline void step_wall_clock(__s64 ns)
{
	update(ns, wall.rate, false);
}

static inline void set_rate_ppm(__s64 ppm)
{
	update(0, ppm * (1LL << 32) / 1000000, false);
}

/* Lets time pass with no caller, and ends with a tick. */
static inline void idle(__u64 ns)
{
	true_ns += ns;
	step_wall_clock(0);
}

/* Returns a number, never 0, that sorts as the ID with these fields does. */
static inline __u64 rank(__u64 turn, __u32 count)
{
	__u64 origin = uuid7_turn_of_ns(OFFSET_NS) - (1ULL << 48);

	return (turn - origin) << UUID7_COUNTER_BITS | count;
}

/* Asks for a window, and also for a new writer unless @writer is NULL. */
static inline int ask(struct uuid7_writer *writer)
{
	if (writer)
		writer->key_generation = uuid7_window_key_generation(&ctl);
	return uuid7_window_request(&ctl, &ops, random(), writer);
}

/* Makes an ID by the rules of struct uuid7_window. Returns its rank, or 0. */
static inline __u64 own_id(const struct uuid7_writer *writer)
{
	struct uuid7_window seen = page;
	__u64 now = read_raw_ns();
	struct uuid7_clock_map map = uuid7_window_clock_map(&seen);
	__u64 turn = uuid7_turn_of_ns(uuid7_wall_ns(&map, now));

	if (!(seen.sequence & 1) || page.sequence != seen.sequence ||
	    seen.key_generation != writer->key_generation ||
	    now < uuid7_max(seen.from_ns, writer->from_ns) ||
	    now >= uuid7_min(seen.until_ns, writer->until_ns))
		return 0;
	while ((seen.flags & UUID7_WINDOW_READ_AGAIN) &&
	       read_raw_ns() < now + UUID7_WRITER_GAP_NS)
		;
	return rank(turn, uuid7_writer_counter(writer->number, seen.rotation,
					       turn >> UUID7_TURN_MS_SHIFT));
}

/*
 * Plays a request to the module, which is in file order if @file_last is set.
 */
static inline struct uuid7_range request(struct uuid7_turn_cache *cache,
					 __u32 count,
					 struct uuid7_atomic64 *file_last)
{
	__u64 now_ns = uuid7_wall_ns(&wall, read_raw_ns());
	struct uuid7_request req = {
		.now = uuid7_turn_at(now_ns / 1000000000, now_ns % 1000000000),
		.hold = uuid7_turns_in_us(HOLD_NS / 1000),
		.file_last = file_last,
		.nr = count,
		.random = random(),
	};

	return uuid7_window_reserve(&ctl, &ops, cache, &req);
}

#endif /* CORE_SIMULATION_H */
