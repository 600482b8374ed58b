/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A model of windows. The module of core.pml runs beside the kernel's timekeeper,
 * programs that make requests, and programs that make their own IDs as the library
 * does, one at a time or in fills. Memory is sequentially consistent, and all CPUs
 * see the same raw clock.
 *
 * The wall clock is base + slope * raw, and a turn is one unit of it. Two such
 * clock maps are either equal or far apart: small errors are not modelled. An ID
 * is turn * COUNTS + its counter field.
 *
 * The raw clock stands still, so any two readings may be equal. It moves only when
 * somebody waits for it, and in one pause, short or long, at any one reading. A
 * request outside a window rounds the clock down and adds a random tiebreak, so
 * its turn may be ahead of the clock.
 *
 * A macro picks one of the scenes in init. Each FAULT_* macro plants one bug.
 */
#define LIFETIME		4	/* how long a window lasts */
#define LEAD_MAX	3	/* the longest wait for the clock */
#define STEP		6	/* how far the wall clock can step */
#define ROUNDING	3	/* how far a request rounds the clock down */
#define BASE		20
#define WRITERS		2	/* the lowest values of the counter field */
#define COUNTS		6
#define CALLS		2	/* by each caller */
#define CALLERS		2

/* A writer normally lasts as long as a window, and a fill fits into one. */
#ifdef WITH_LONG_FILL
#define WRITER_LIFETIME	(3 * LIFETIME)
#define FILL		(LIFETIME + 3)
#else
#define WRITER_LIFETIME	LIFETIME
#define FILL		3
#endif

/* The turns in a millisecond. In most scenes, no millisecond ever ends. */
#ifdef TWO_WRITERS
#define MS 8
#else
#define MS 250
#endif

/* How many writer numbers the module has to hand out. */
#ifdef ONE_NUMBER
#define NUMBERS 1
#else
#define NUMBERS WRITERS
#endif

/* Where the rate changes, it starts high, since lowering it can make clocks fall. */
#if defined(ONE_UPDATE) || defined(TWO_UPDATES) || defined(WITH_SLEW)
#define SLOPE 2
#else
#define SLOPE 1
#endif

/* With two callers, an update is one atomic step, or there are too many states. */
#if defined(WITH_STEP) || defined(WITH_SLEW) || defined(WITH_NEW_FILE) || \
    defined(WITH_LONG_FILL)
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
 * The observer, which checks each call. A resume or a VM fork starts a new era.
 * Once the module has dealt with it, no call may use a key from an earlier era.
 */
short highest, issued_first[CALLERS * CALLS], issued_last[CALLERS * CALLS];
byte wall_peak, era, settled_era;
bool checking_window, has_stopped;

#define CLOCK_VARIABLES byte seen, now, turn, base, slope, source, limit; bool ok
#define CALLER_VARIABLES CLOCK_VARIABLES; short id, floor; byte calls, more
#define REQUEST_VARIABLES byte wall, cached_turn, cached_count

/* Zeroes values that are no longer needed, which would only multiply the states. */
inline forget()
{
	seen = 0; now = 0; turn = 0; base = 0; slope = 0; source = 0; limit = 0
}

inline call_starts()
{
	floor = highest
}

#define LAST_ID (id + more * COUNTS)

/*
 * The call gave @id, and the same counter value in @more further turns. @id is 0
 * if it gave none.
 */
inline call_ends(in_host_order)
{
	d_step {
		if
		:: id > 0 ->
			assert(id > floor);
			for (turn : 0 .. CALLERS * CALLS - 1) {
				assert(issued_first[turn] % COUNTS != id % COUNTS ||
				       issued_first[turn] > LAST_ID || issued_last[turn] < id)
			}
			issued_first[me * CALLS + calls] = id;
			issued_last[me * CALLS + calls] = LAST_ID;
			highest = (in_host_order -> MAX(highest, LAST_ID) : highest)
		:: else
		fi;
		id = 0; more = 0; floor = 0; ok = false; forget();
		calls++
	}
}

inline read_clock()
{
	atomic {
		if
		:: !has_paused -> has_paused = true; raw = raw + LIFETIME
		:: !has_paused -> has_paused = true; raw = raw + LIFETIME / 2
		:: skip
		fi;
		now = raw
	}
}

#include "core.pml"

/* Makes requests in host order, as the library does for a large fill. */
proctype filler(byte me, wanted)
{
	CALLER_VARIABLES;
	REQUEST_VARIABLES;

	do
	:: calls < wanted -> call_starts(); uuid7_window_reserve(); call_ends(true)
	:: d_step { calls == wanted -> cached_turn = 0; cached_count = 0 } break
	od
}

/* Opens a file, and takes an ID in file order. */
proctype file_opener(byte me)
{
	CALLER_VARIABLES;
	REQUEST_VARIABLES;

	call_starts();
#ifndef FAULT_NEW_FILE_NOT_SYNCED
	uuid7_window_newest();
#endif
	turn = newest;
	d_step { !in_update -> wall = WALL - ROUNDING }
	uuid7_reserve(turn);
	call_ends(false)
}

/*
 * The library's slot: its writer, and what it has cached of a window. @earliest is
 * the first reading for which the writer may make another ID.
 */
#define SLOT_VARIABLES \
	byte number, earliest, key_until, its_generation, key_era; \
	byte cache_sequence, cache_until, cache_counter

inline forget_cache()
{
	cache_sequence = 0; cache_until = 0; cache_counter = 0
}

inline forget_slot()
{
	number = 0; earliest = 0; key_until = 0; its_generation = 0; key_era = 0;
	forget_cache()
}

/* In one scene, two threads share a slot. Otherwise each has its own. */
#ifdef ONE_SLOT
SLOT_VARIABLES;
bool slot_locked;
#define LOCK_SLOT	!slot_locked; slot_locked = true
#define UNLOCK_SLOT	slot_locked = false
#else
#define LOCK_SLOT	skip
#define UNLOCK_SLOT	skip
#endif

/*
 * Sends UUID7_IOC_WINDOW. A caller that has a writer may also leave this out. The
 * caller's next call stands for the library's retry.
 */
inline ask_for_slot()
{
	atomic {
		LOCK_SLOT;
		ok = raw >= key_until || its_generation != key_generation
	}
	if
	:: ok ->
#ifdef FAULT_KEY_DRAWN_FIRST
		key_era = era; its_generation = key_generation;
#else
		its_generation = key_generation; key_era = era;
#endif
		d_step { lock(); forget_cache() }
		uuid7_window_add_writer();
		locked = false
	:: raw < key_until && !(sequence & 1 && raw < until) ->
		lock(); uuid7_window_open(); locked = false
	:: key_until > 0
	fi;
	atomic { ok = false; UNLOCK_SLOT }
}

#define TURN_NOW (shown_base + shown_slope * now)

/* Checks the window and the writer for the reading @now, and caches the result. */
inline refresh()
{
	now = (now < earliest -> raw : now);
	ok = from <= now && now < until && earliest <= now;
#ifndef FAULT_WRITER_IGNORES_GENERATION
	ok = ok && its_generation == key_generation;
#endif
#ifdef FAULT_WRITER_NEVER_EXPIRES
	ok = ok && key_until > 0;
	limit = until;
#else
	ok = ok && now < key_until;
	limit = MIN(until, key_until);
#endif
#ifndef FAULT_CACHE_OUTLASTS_MILLISECOND
	limit = MIN(limit, now + MS - TURN_NOW % MS);
#endif
	if
	:: ok ->
		cache_sequence = seen; cache_until = limit;
		cache_counter = (number + rotation + TURN_NOW / MS) % WRITERS
	:: else
	fi;
	limit = 0
}

#ifdef FAULT_CACHE_IGNORES_SEQUENCE
#define CACHE_HOLDS (earliest <= now && now < cache_until)
#else
#define CACHE_HOLDS (earliest <= now && now < cache_until && cache_sequence == seen)
#endif

/* The time before which the last turn of a fill must be reached. */
#if defined(FAULT_FILL_OUTLASTS_WINDOW)
#define FILL_LIMIT key_until
#elif defined(FAULT_FILL_OUTLASTS_WRITER)
#define FILL_LIMIT until
#else
#define FILL_LIMIT cache_until
#endif

/* Takes one turn, or FILL of them if they fit. Leaves in @now when to return. */
inline write_ids()
{
	id = TURN_NOW * COUNTS + cache_counter;
	if
	:: more = 0
	:: now + FILL - 1 < FILL_LIMIT -> more = FILL - 1
	fi;
#ifdef FAULT_FILL_RECORDS_FIRST_READING
	earliest = now + 1;
#else
	earliest = now + more + 1;
#endif
#ifdef FAULT_FILL_DOES_NOT_WAIT
	now = now + 1
#else
	now = now + more + 1
#endif
}

/* Waits until the raw clock reads @now, and unlocks the slot. */
inline wait_for_clock()
{
#ifdef FAULT_WRITER_READS_ONCE
	now = (more > 0 -> now : 0);
#endif
#if defined(TWO_WRITERS) || defined(ONE_NUMBER) || defined(ONE_SLOT)
	/* Let the other writer read the clock on the way. */
	do
	:: d_step { raw < now -> raw++ }
	:: raw >= now -> break
	od;
#endif
	atomic { raw = MAX(raw, now); now = 0; UNLOCK_SLOT }
}

inline check_sequence()
{
	id = (sequence == seen -> id : 0)
}

inline make_in_window()
{
	d_step { call_starts(); seen = sequence; first_era = settled_era }
	if
	:: seen & 1 -> read_clock()
	:: else
	fi;
	atomic {
		LOCK_SLOT;
		ok = seen & 1;
		if
		:: ok && !CACHE_HOLDS -> refresh()
		:: else
		fi;
		if
		:: ok -> write_ids(); turn = key_era
		:: else -> forget(); first_era = 0
		fi;
		ok = false
	}
#ifdef FAULT_FILL_CHECKS_BEFORE_WAITING
	check_sequence();
#endif
	wait_for_clock();
	d_step {
#if !defined(FAULT_WRITER_CHECKS_ONCE) && !defined(FAULT_FILL_CHECKS_BEFORE_WAITING)
		check_sequence();
#endif
		assert(id == 0 || turn >= first_era);
		more = (id > 0 -> more : 0);
		first_era = 0; forget()
	}
}

/* Makes its own IDs. Where the library would make a request instead, it makes none. */
proctype writer(byte me, wanted)
{
	CALLER_VARIABLES;
	byte first_era;
#ifndef ONE_SLOT
	SLOT_VARIABLES;
#endif

	do
	:: calls < wanted -> ask_for_slot(); make_in_window(); call_ends(true)
#ifdef ONE_SLOT
	:: calls == wanted -> break
#else
	:: d_step { calls == wanted -> forget_slot() } break
#endif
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

/* Makes @updates updates of the clock, each of any of the @kinds. */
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

/* The module's handling of a VM fork. Setting a floor closes the window likewise. */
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
#if defined(WITH_REQUEST)
		run writer(0, 2); run filler(1, 1)
#elif defined(WITH_FILLER)
		run writer(0, 2); run filler(1, 2)
#elif defined(ONE_UPDATE)
		run writer(0, 2); run timekeeper(ANY, 1)
#elif defined(TWO_UPDATES)
		run writer(0, 2); run timekeeper(ANY, 2)
#elif defined(WITH_STEP) || defined(WITH_LONG_FILL)
		run writer(0, 2); run filler(1, 1); run timekeeper(STEPS, 1)
#elif defined(WITH_SLEW)
		run writer(0, 2); run filler(1, 1); run timekeeper(SLEWS, 1)
#elif defined(WITH_NEW_FILE)
		run writer(0, 2); run file_opener(1); run timekeeper(STEPS, 1)
#elif defined(WITH_FORK)
		run writer(0, 2); run filler(1, 1); run vm_fork()
#elif defined(WITH_STOP)
		run writer(0, 2); run skew_found(); run timekeeper(STEPS, 1)
#else /* TWO_WRITERS; or two that share ONE_NUMBER, or ONE_SLOT */
		run writer(0, 2); run writer(1, 1)
#endif
	}
}
