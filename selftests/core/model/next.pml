/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A model of requests while no window is open. It has the module's reservation of
 * IDs, its hold timer and its reset. Beside them run programs that make plain
 * requests, and programs that prefetch as a stream does. Memory is sequentially
 * consistent.
 *
 * A request runs on either CPU and reads an arbitrary time from the clock, which
 * covers steps in both directions. An ID is turn * COUNTS + its counter field.
 *
 * A macro picks one of the scenes in init. Each FAULT_* macro plants one bug.
 */
#define CPUS	2
#define BATCH	2
#define COUNTS	4

/* The module. */
byte newest, generation, cache_generation;
byte cached_turn[CPUS], cached_next[CPUS], cached_stamp[CPUS];
bool cached_busy[CPUS], armed, timer_set, timer_firing;

/* The prefetcher's batch: its next ID, or 0 when it is used up. */
byte batch_id, batch_generation;

/*
 * The observer, which checks each call. A turn that was taken before a reset is
 * "old". With a reset, only calls that start after it has ended are checked.
 */
byte highest;
bool issued[64], cached_old[CPUS], batch_old;
#ifdef WITH_RESET
bool lowered, checking;
#else
bool lowered = true, checking = true;
#endif

#define CALLER_VARIABLES byte id, floor, cpu, now, seen, calls; bool old, checked

inline call_starts()
{
	atomic { checked = checking; floor = highest }
}

/* The call gave @count IDs from @id on. */
inline call_ends(count, in_host_order)
{
	d_step {
		if
		:: checked ->
			assert(!old);
			assert(!in_host_order || id > floor);
			for (seen : id .. id + count - 1) {
				assert(!issued[seen]);
				issued[seen] = true
			}
			highest = (in_host_order && seen - 1 > highest -> seen - 1 : highest)
		:: else
		fi;
		id = 0; floor = 0; seen = 0; old = false; checked = false;
		calls++
	}
}

/* If a batch looks fresh, the timer must be about to change the generation. */
#ifdef WITH_TIMER
#define WILL_EXPIRE (batch_id == 0 || batch_generation != generation || \
	timer_set || timer_firing)
#else
#define WILL_EXPIRE true
#endif

#ifdef FAULT_CACHE_IGNORES_NEWEST
#define CACHE_IS_NEWEST (cached_turn[cpu] > 0)
#else
#define CACHE_IS_NEWEST (cached_turn[cpu] > 0 && cached_turn[cpu] >= newest)
#endif

inline uuid7_turn_reserve(count)
{
	atomic {
		if
		:: !cached_busy[0] -> cpu = 0
		:: !cached_busy[1] -> cpu = 1
		fi;
		cached_busy[cpu] = true;
		if
		:: now = 0
		:: now = 3
		fi;
#ifndef FAULT_RESET_KEEPS_CACHES
		cached_turn[cpu] = (cached_stamp[cpu] == cache_generation -> cached_turn[cpu] : 0);
#endif
		cached_stamp[cpu] = cache_generation
	}
	if
	:: cached_turn[cpu] >= now && CACHE_IS_NEWEST &&
	   cached_next[cpu] + count <= COUNTS
	:: else ->
#ifdef FAULT_TURN_NOT_ATOMIC
		seen = newest;
#endif
		d_step {
#ifndef FAULT_TURN_NOT_ATOMIC
			seen = newest;
#endif
			newest = (seen < now -> now : seen) + 1;
			cached_turn[cpu] = newest;
			cached_next[cpu] = 0;
			cached_old[cpu] = !lowered;
			seen = 0
		}
	fi;
	d_step {
		id = cached_turn[cpu] * COUNTS + cached_next[cpu];
		old = cached_old[cpu];
		cached_next[cpu] = cached_next[cpu] + count;
		cached_busy[cpu] = false;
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
	uuid7_turn_reserve(BATCH);
#ifdef FAULT_GENERATION_READ_LATE
	batch_generation = generation;
#endif
	d_step { batch_id = id + 1; batch_old = old; assert(WILL_EXPIRE) }
}

/* Hands out a batch's second ID only while the generation is unchanged. */
proctype prefetcher(byte wanted)
{
	CALLER_VARIABLES;

	do
	:: calls < wanted ->
		call_starts();
		if
#ifdef FAULT_NO_GENERATION_CHECK
		:: batch_id > 0 ->
#else
		:: batch_id > 0 && generation == batch_generation ->
#endif
			d_step { id = batch_id; old = batch_old; batch_id = 0 }
			call_ends(1, false)
		:: else -> prefetch(); call_ends(1, true)
		fi
	:: else -> break
	od
}

/* Makes plain requests for one or two IDs. */
proctype filler(byte wanted)
{
	CALLER_VARIABLES;
	byte size;

	do
	:: calls < wanted ->
		call_starts();
		select (size : 1 .. 2);
		uuid7_turn_reserve(size);
		call_ends(size, true);
		size = 0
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
	checking = true
}

init
{
	atomic {
#if defined(WITH_TIMER)
		run prefetcher(3); run hold_expired()
#elif defined(WITH_RESET)
		run prefetcher(2); run filler(2); run uuid7_turn_reset()
#else /* TWO_PROCESSES */
		run filler(3); run filler(2)
#endif
	}
}
