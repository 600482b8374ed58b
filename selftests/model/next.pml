/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A model of host order with no window: the module's reserve, hold timer and
 * reset, beside programs that prefetch by the rules of struct uuid7_status_page.
 * Memory is sequentially consistent.
 *
 * A request runs on any CPU and reads any time from the clock, so steps either
 * way are covered.
 *
 * A macro picks one of the scenes in init. Each FAULT_* plants one bug.
 */
#define CPUS	2
#define BATCH	2
#define COUNTS	4

/* The module. */
byte newest, generation, cache_generation;
byte cursor_turn[CPUS], cursor_next[CPUS], cursor_stamp[CPUS];
bool cursor_busy[CPUS], armed, timer_set, timer_firing;

/* The prefetcher's batch: its next ID, or 0 when it is used up. */
byte batch_id, batch_generation;

/*
 * The observer's. A turn taken before a reset is "old", and only calls that
 * start after the reset has ended are judged.
 */
byte highest;
bool issued[64], cursor_old[CPUS], batch_old;
#ifdef WITH_RESET
bool lowered, judging;
#else
bool lowered = true, judging = true;
#endif

#define CALLER_VARIABLES byte id, floor, cpu, now, seen, calls; bool old, judged

inline call_starts()
{
	atomic { judged = judging; floor = highest }
}

inline call_ends()
{
	d_step {
		if
		:: judged ->
			assert(!old);
			assert(!issued[id]);
			assert(id > floor);
			issued[id] = true;
			highest = (id > highest -> id : highest)
		:: else
		fi;
		id = 0; floor = 0; old = false; judged = false;
		calls++
	}
}

/* A batch that looks fresh always has a move of the generation coming. */
#ifdef WITH_TIMER
#define WILL_EXPIRE (batch_id == 0 || batch_generation != generation || \
	timer_set || timer_firing)
#else
#define WILL_EXPIRE true
#endif

#ifdef FAULT_CURSOR_IGNORES_NEWEST
#define CURSOR_IS_NEWEST (cursor_turn[cpu] > 0)
#else
#define CURSOR_IS_NEWEST (cursor_turn[cpu] > 0 && cursor_turn[cpu] >= newest)
#endif

inline uuid7_turn_reserve(count, private)
{
	atomic {
		if
		:: !cursor_busy[0] -> cpu = 0
		:: !cursor_busy[1] -> cpu = 1
		fi;
		cursor_busy[cpu] = true;
		if
		:: now = 0
		:: now = 3
		fi;
#ifndef FAULT_RESET_KEEPS_CURSORS
		cursor_turn[cpu] = (cursor_stamp[cpu] == cache_generation -> cursor_turn[cpu] : 0);
#endif
		cursor_stamp[cpu] = cache_generation
	}
	if
	:: !private && cursor_turn[cpu] >= now && CURSOR_IS_NEWEST &&
	   cursor_next[cpu] + count <= COUNTS
	:: else ->
#ifdef FAULT_TURN_NOT_ATOMIC
		seen = newest;
#endif
		d_step {
#ifndef FAULT_TURN_NOT_ATOMIC
			seen = newest;
#endif
			newest = (seen < now -> now : seen) + 1;
			cursor_turn[cpu] = newest;
			cursor_next[cpu] = 0;
			cursor_old[cpu] = !lowered;
			seen = 0
		}
	fi;
	d_step {
		id = cursor_turn[cpu] * COUNTS + cursor_next[cpu];
		old = cursor_old[cpu];
#ifdef FAULT_PREFETCH_SHARES_TURN
		cursor_next[cpu] = cursor_next[cpu] + count;
#else
		cursor_next[cpu] = (private -> COUNTS : cursor_next[cpu] + count);
#endif
		cursor_busy[cpu] = false;
		cpu = 0; now = 0
	}
}

inline uuid7_page_arm()
{
#ifdef WITH_TIMER
	d_step { timer_set = timer_set || !armed; armed = true }
#else
	skip
#endif
}

/* Uses a batch's first ID at once, and keeps the other. */
inline prefetch()
{
	batch_id = 0;
#ifndef FAULT_GENERATION_READ_LATE
	batch_generation = generation;
#endif
	uuid7_page_arm();
	uuid7_turn_reserve(BATCH, true);
#ifdef FAULT_GENERATION_READ_LATE
	batch_generation = generation;
#endif
	d_step { batch_id = id + 1; batch_old = old; assert(WILL_EXPIRE) }
}

proctype prefetcher(byte wanted)
{
	CALLER_VARIABLES;
	bool usable;

	do
	:: calls < wanted ->
		call_starts();
		usable = batch_id > 0;
#ifndef FAULT_NO_TURN_CHECK
		usable = usable && newest == batch_id / COUNTS;
#endif
#ifndef FAULT_NO_GENERATION_CHECK
		usable = usable && generation == batch_generation;
#endif
		if
		:: usable -> d_step { id = batch_id; old = batch_old; batch_id = 0; usable = false }
		:: else -> prefetch()
		fi;
		call_ends()
	:: else -> break
	od
}

proctype filler(byte wanted)
{
	CALLER_VARIABLES;

	do
	:: calls < wanted -> call_starts(); uuid7_turn_reserve(1, false); call_ends()
	:: else -> break
	od
}

proctype hold_expired()
{
end:
	do
	:: d_step { timer_set -> timer_set = false; timer_firing = true }
#ifdef FAULT_TIMER_DISARMS_LATE
		generation++;
		d_step { armed = false; timer_firing = false; assert(WILL_EXPIRE) }
#else
		armed = false;
		d_step { generation++; timer_firing = false; assert(WILL_EXPIRE) }
#endif
	od
}

proctype uuid7_turn_reset()
{
#ifdef FAULT_RESET_MOVES_GENERATION_FIRST
	generation++;
#endif
	d_step { newest = 0; lowered = true }
	cache_generation++;
#ifndef FAULT_RESET_MOVES_GENERATION_FIRST
	generation++;
#endif
	judging = true
}

init
{
	atomic {
#if defined(WITH_TIMER)
		run prefetcher(3); run hold_expired()
#elif defined(WITH_RESET)
		run prefetcher(2); run filler(2); run uuid7_turn_reset()
#else /* TWO_PROCESSES */
		run prefetcher(3); run filler(2)
#endif
	}
}
