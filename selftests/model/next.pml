/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A model of host order: the module's reserve, hold timer and reset, and the
 * library's pop and refill. Memory is sequentially consistent.
 *
 * Two threads share a batch, and another process makes plain fills. A request
 * runs on any CPU and reads any time from the clock, so steps either way are
 * covered. A signal handler is one schedule of the second thread.
 *
 * All the actors at once have too many states to search, so a macro picks one
 * of the scenes in init. Each FAULT_* plants one bug.
 */
#define CPUS	2
#define BATCH	2
#define COUNTS	4
#define CLOSED	255

/* The module. */
byte newest, generation, resets;
byte cursor_turn[CPUS], cursor_next[CPUS], cursor_resets[CPUS];
bool cursor_busy[CPUS], armed, timer_set, timer_firing;

/* The library. A claim compares and swaps serial and left as one word. */
byte serial, left, slots[BATCH], batch_turn, batch_generation;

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
#define WILL_EXPIRE (left == 0 || left == CLOSED || \
	batch_generation != generation || timer_set || timer_firing)
#else
#define WILL_EXPIRE true
#endif

#ifdef FAULT_CURSOR_IGNORES_NEWEST
#define CURSOR_IS_NEWEST (cursor_turn[cpu] > 0)
#else
#define CURSOR_IS_NEWEST (cursor_turn[cpu] > 0 && cursor_turn[cpu] >= newest)
#endif

inline reserve(count, private)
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
		cursor_turn[cpu] = (cursor_resets[cpu] == resets -> cursor_turn[cpu] : 0);
#endif
		cursor_resets[cpu] = resets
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

inline refill()
{
#ifndef FAULT_GENERATION_READ_LATE
	batch_generation = generation;
#endif
#ifdef WITH_TIMER
	d_step { timer_set = timer_set || !armed; armed = true }
#endif
	reserve(BATCH, true);
	d_step { slots[1] = id + 1; batch_old = old; batch_turn = id / COUNTS }
#ifdef FAULT_GENERATION_READ_LATE
	batch_generation = generation;
#endif
	d_step { left = BATCH - 1; assert(WILL_EXPIRE) }
}

#if defined(FAULT_CLAIM_WITHOUT_CAS)
#define CLAIM_UNCHANGED true
#elif defined(FAULT_CLAIM_WITHOUT_SERIAL)
#define CLAIM_UNCHANGED (left == my_left)
#else
#define CLAIM_UNCHANGED (left == my_left && serial == my_serial)
#endif

proctype thread(byte wanted)
{
	CALLER_VARIABLES;
	byte my_serial, my_left;

again:
	call_starts();
retry:
	atomic { my_serial = serial; my_left = left; id = 0; old = false }
	if
	:: my_left == CLOSED ->
		if
		:: left != CLOSED -> goto retry
		:: reserve(1, false); goto done /* tired of waiting */
		fi
	:: my_left == 0 -> goto replace
	:: else -> d_step { id = slots[BATCH - my_left]; old = batch_old }
	fi;
#ifndef FAULT_NO_TURN_CHECK
	if
	:: newest != batch_turn -> goto replace
	:: else
	fi;
#endif
#ifndef FAULT_NO_GENERATION_CHECK
	if
	:: generation != batch_generation -> goto replace
	:: else
	fi;
#endif
	atomic {
		if
		:: CLAIM_UNCHANGED -> left = my_left - 1; goto done
		:: else -> goto retry
		fi
	}
replace:
	atomic {
		if
		:: left == my_left && serial == my_serial ->
			serial++; left = CLOSED; my_serial = 0; my_left = 0
		:: else -> goto retry
		fi
	}
	refill();
done:
	atomic { my_serial = 0; my_left = 0 }
	call_ends();
	if
	:: calls < wanted -> goto again
	:: else
	fi
}

proctype other_process(byte wanted)
{
	CALLER_VARIABLES;

	do
	:: calls < wanted -> call_starts(); reserve(1, false); call_ends()
	:: else -> break
	od
}

proctype timer()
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

proctype reset()
{
#ifdef FAULT_RESET_MOVES_GENERATION_FIRST
	generation++;
#endif
	d_step { newest = 0; lowered = true }
	resets++;
#ifndef FAULT_RESET_MOVES_GENERATION_FIRST
	generation++;
#endif
	judging = true
}

init
{
	atomic {
#if defined(WITH_TIMER)
		run thread(3); run timer()
#elif defined(WITH_RESET)
		run thread(2); run other_process(2); run reset()
#elif defined(TWO_THREADS)
		run thread(3); run thread(1)
#else /* TWO_PROCESSES */
		run thread(3); run other_process(2)
#endif
	}
}
