/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A model of ordering by the clock: the module of core.pml, beside the timekeeper
 * and callers that follow the uapi header. Memory is sequentially consistent,
 * and all CPUs see one raw clock.
 *
 * The wall clock is a line over the raw clock, base + slope * raw, and a turn is
 * one unit of it. Two lines are the same or far apart: no small error is modelled.
 * The raw clock stands still, which covers ties, but for waits and for one pause,
 * short or long, at any reading. A request outside a window rounds the clock down
 * and adds a tiebreak, so its turn may be ahead of the clock.
 *
 * A macro picks one of the scenes in init. Each FAULT_* plants one bug.
 */
#define SPAN		4	/* how long a window and a writer last */
#define LEAD_MAX	3	/* the longest wait for the clock */
#define STEP		6	/* how far the wall clock can step */
#define ROUNDING	3	/* how far a request rounds the clock down */
#define BASE		20
#define WRITERS		2	/* the lowest counts */
#define COUNTS		6
#define CALLS		2	/* by each caller */
#define CALLERS		2

#ifdef ONE_NUMBER
#define NUMBERS 1
#else
#define NUMBERS WRITERS
#endif

/* Where the rate changes, it starts high: lowering it is what makes clocks fall. */
#if defined(ONE_UPDATE) || defined(TWO_UPDATES) || defined(WITH_SLEW)
#define SLOPE 2
#else
#define SLOPE 1
#endif

/* Beside two callers, the steps of an update would give too many states. */
#if defined(WITH_STEP) || defined(WITH_SLEW) || defined(WITH_NEW_FILE)
#define TWO_CALLERS
#endif

/* The kinds of update. */
#define TICK	1
#define STEPS	2
#define SLEWS	4
#define SOURCE	8
#define RESUME	16
#define ANY	31

#define MIN(a, b) ((a) < (b) -> (a) : (b))
#define MAX(a, b) ((a) > (b) -> (a) : (b))

/* The kernel's clocks. */
byte raw = 1, wall_base = BASE, wall_slope = SLOPE, wall_source;
bool has_paused, in_update;

#define WALL (wall_base + wall_slope * raw)

/*
 * The observer's. A resume or a VM fork starts an era, and once it has been dealt
 * with, no call may use a key from an earlier one.
 */
short highest, issued[CALLERS * CALLS];
byte wall_peak, era, settled_era;
bool judging, has_stopped;

#define CLOCK_VARIABLES byte seen, now, turn, base, slope, source, limit; bool ok
#define CALLER_VARIABLES CLOCK_VARIABLES; short id, floor; byte calls
#define REQUEST_VARIABLES byte wall, cursor_turn, cursor_count

/* Values that are no longer needed would only multiply the states. */
inline forget()
{
	seen = 0; now = 0; turn = 0; base = 0; slope = 0; source = 0; limit = 0
}

inline call_starts()
{
	floor = highest
}

/* @id is 0 if the caller made none. */
inline call_ends(in_host_order)
{
	d_step {
		if
		:: id > 0 ->
			assert(id > floor);
			for (turn : 0 .. CALLERS * CALLS - 1) {
				assert(issued[turn] != id)
			}
			issued[me * CALLS + calls] = id;
			highest = (in_host_order -> MAX(highest, id) : highest)
		:: else
		fi;
		id = 0; floor = 0; ok = false; forget();
		calls++
	}
}

inline read_clock()
{
	atomic {
		if
		:: !has_paused -> has_paused = true; raw = raw + SPAN
		:: !has_paused -> has_paused = true; raw = raw + SPAN / 2
		:: skip
		fi;
		now = raw
	}
}

#include "core.pml"

proctype filler(byte me, wanted)
{
	CALLER_VARIABLES;
	REQUEST_VARIABLES;

	do
	:: calls < wanted -> call_starts(); uuid7_window_reserve(false); call_ends(true)
	:: d_step { calls == wanted -> cursor_turn = 0; cursor_count = 0 } break
	od
}

/* Follows struct uuid7_status_page, and knows nothing of windows. */
proctype prefetcher(byte me)
{
	CALLER_VARIABLES;
	REQUEST_VARIABLES;
	short first;

	call_starts();
	uuid7_window_reserve(true);
	first = id;
	call_ends(true);

	call_starts();
	id = (newest == first / COUNTS -> first + 1 : 0);
	call_ends(true)
}

/* Opens a file, and takes an ID in file order. */
proctype file_opener(byte me)
{
	CALLER_VARIABLES;
	REQUEST_VARIABLES;

	call_starts();
#ifndef FAULT_NEW_FILE_NOT_COVERED
	uuid7_window_newest();
#endif
	turn = newest;
	d_step { !in_update -> wall = WALL - ROUNDING }
	uuid7_reserve(false, turn);
	call_ends(false)
}

/* With the ioctl. A writer need not ask, and its next call stands for any retry. */
inline ask_module()
{
	if
	:: raw >= key_until || its_generation != key_generation ->
#ifdef FAULT_KEY_DRAWN_FIRST
		key_era = era; its_generation = key_generation;
#else
		its_generation = key_generation; key_era = era;
#endif
		lock(); uuid7_window_add_writer(); locked = false
	:: raw < key_until && !(sequence & 1 && raw < until) ->
		lock(); uuid7_window_open(); locked = false
	:: key_until > 0
	fi
}

inline next_in_window()
{
	d_step { call_starts(); seen = sequence; limit = settled_era }
	if
	:: seen & 1 -> read_clock()
	:: else
	fi;
	d_step {
		ok = seen & 1 && from <= now && now < until && earliest <= now;
#ifdef FAULT_WRITER_OUTLASTS_SPAN
		ok = ok && key_until > 0;
#else
		ok = ok && now < key_until;
#endif
#ifndef FAULT_WRITER_IGNORES_GENERATION
		ok = ok && its_generation == key_generation;
#endif
		id = (ok -> (shown_base + shown_slope * now) * COUNTS +
			    (number + rotation) % WRITERS : 0);
		now = (ok -> now : 0);
		seen = (ok -> seen : 0)
	}
#ifndef FAULT_WRITER_READS_ONCE
	raw = (ok -> MAX(raw, now + 1) : raw);
#endif
	d_step {
#ifndef FAULT_WRITER_CHECKS_ONCE
		id = (sequence == seen -> id : 0);
#endif
		assert(id == 0 || key_era >= limit);
		forget()
	}
}

/* Makes IDs itself. Where it would fall back to a request, it makes none. */
proctype writer(byte me, wanted)
{
	CALLER_VARIABLES;
	byte number, earliest, key_until, its_generation, key_era;

	do
	:: calls < wanted -> ask_module(); next_in_window(); call_ends(true)
	:: d_step { calls == wanted -> number = 0; earliest = 0; key_until = 0 } break
	od
}

inline update_starts()
{
	atomic {
		updates > 0 ->
		updates--; in_update = true;
		base = wall_base; slope = wall_slope; source = wall_source; limit = raw;
		if
		:: kinds & TICK
		:: kinds & STEPS -> stepped = true; base = base - 1
		:: kinds & STEPS -> stepped = true; base = base - STEP
		:: kinds & SLEWS -> slope = 3 - slope; base = WALL - slope * raw
		:: kinds & SOURCE -> stepped = true; source++
		:: kinds & RESUME -> stepped = true; resumed = true; base = base + STEP; era++
		fi
	}
}

/* Makes so many @updates, each of one of the @kinds. */
proctype timekeeper(byte kinds, updates)
{
	CLOCK_VARIABLES;
	bool stepped, resumed;

	do
#ifdef TWO_CALLERS
	:: atomic { update_starts(); uuid7_window_update() }
#else
	:: update_starts(); uuid7_window_update()
#endif
	:: else -> break
	od
}

/* uuid7_turn_fork(), after the salt has changed. A floor closes in the same way. */
proctype vm_fork()
{
	byte now;

	era++;
	lock();
	uuid7_window_close();
#ifndef FAULT_FORK_KEEPS_WRITERS
	uuid7_window_void_writers();
#endif
	newest++;
	d_step { locked = false; settled_era = era }
}

proctype skew_found()
{
	uuid7_window_stop();
	d_step { has_stopped = true; assert(!(sequence & 1)) }
}

init
{
	atomic {
#if defined(WITH_PREFETCHER)
		run writer(0, 2); run prefetcher(1)
#elif defined(WITH_FILLER)
		run writer(0, 2); run filler(1, 2)
#elif defined(ONE_UPDATE)
		run writer(0, 2); run timekeeper(ANY, 1)
#elif defined(TWO_UPDATES)
		run writer(0, 2); run timekeeper(ANY, 2)
#elif defined(WITH_STEP)
		run writer(0, 2); run filler(1, 1); run timekeeper(STEPS, 1)
#elif defined(WITH_SLEW)
		run writer(0, 2); run filler(1, 1); run timekeeper(SLEWS, 1)
#elif defined(WITH_NEW_FILE)
		run writer(0, 2); run file_opener(1); run timekeeper(STEPS, 1)
#elif defined(WITH_FORK)
		run writer(0, 2); run filler(1, 1); run vm_fork()
#elif defined(WITH_STOP)
		run writer(0, 2); run skew_found(); run timekeeper(STEPS, 1)
#else /* TWO_WRITERS, or ONE_NUMBER for them to share */
		run writer(0, 2); run writer(1, 1)
#endif
	}
}
