/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A model of ordering by the clock: module/core/window.h, whose functions the
 * inlines here are named after, beside callers that follow the uapi header.
 * Memory is sequentially consistent, and all CPUs see one boot clock.
 *
 * A turn and a step of the clock are one unit. The clock stands still, which
 * covers ties, but for waits and for one pause, short or long, at any
 * reading. A request outside a window rounds the clock down and adds a
 * tiebreak, so its turn may be ahead of the clock.
 *
 * A macro picks one of the scenes in init. Each FAULT_* plants one bug.
 */
#define HOLD		4	/* the length of a window */
#define SPAN		5	/* how long a writer keeps its number */
#define LEAD_MAX	3	/* the longest wait for the clock */
#define STEP		6	/* how far the wall clock can step back */
#define ROUNDING	3	/* how far a request rounds the clock down */
#define WRITERS		2	/* the lowest counts */
#define COUNTS		6
#define CALLS		2	/* by each caller */
#define CALLERS		2

#ifdef ONE_NUMBER
#define NUMBERS 1
#else
#define NUMBERS WRITERS
#endif

#define MIN(a, b) ((a) < (b) -> (a) : (b))
#define MAX(a, b) ((a) > (b) -> (a) : (b))

/* The kernel's clocks. */
byte boot = 1, offset = STEP + ROUNDING;
bool has_paused;

/* The status page. */
byte newest, sequence, from, until, shown_offset, rotation;

/* The module's own. */
bool is_active, locked;
byte next_number, number_until[WRITERS];

/* The observer's. */
short highest, issued[CALLERS * CALLS];

#define CALLER_VARIABLES \
	short id, floor; byte calls, seen, now, turn, its_offset, its_until; bool ok

#define REQUEST_VARIABLES byte wall, cursor_turn, cursor_count

/* Values that are no longer needed would only multiply the states. */
inline forget()
{
	seen = 0; now = 0; turn = 0; its_offset = 0; its_until = 0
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
		:: !has_paused -> has_paused = true; boot = boot + HOLD
		:: !has_paused -> has_paused = true; boot = boot + HOLD / 2
		:: skip
		fi;
		now = boot
	}
}

inline lock()
{
	d_step { !locked -> locked = true }
}

inline withdraw()
{
	sequence = (sequence | 1) + 1
}

inline cover()
{
	newest = MAX(newest, MIN(now, until) + shown_offset)
}

inline close()
{
	if
	:: is_active ->
#if defined(FAULT_CLOSE_READS_CLOCK_FIRST)
		now = boot; withdraw(); cover(); is_active = false
#elif defined(FAULT_CLOSE_ENDS_BEFORE_COVER)
		withdraw(); is_active = false; now = boot; cover()
#elif defined(FAULT_CLOSE_WITHOUT_COVER)
		withdraw(); is_active = false
#else
		withdraw(); now = boot; cover(); is_active = false
#endif
	:: else
	fi
}

/* Sets @ok if a window is open at @now. Its fields change only while even. */
inline view()
{
	d_step { seen = sequence; its_until = until; its_offset = shown_offset }
	if
	:: seen & 1 -> read_clock()
	:: else
	fi;
	atomic {
		ok = seen & 1 && sequence == seen && now < its_until;
		its_until = 0;
		if
		:: !ok -> forget()
		:: else
		fi
	}
}

inline wait_past()
{
	d_step {
		ok = turn <= boot + its_offset + LEAD_MAX;
		boot = (ok -> MAX(boot, turn + 1 - its_offset) : boot);
		now = boot
	}
}

inline publish()
{
	d_step {
		from = now; until = now + HOLD; shown_offset = its_offset;
		rotation = 1 - rotation
	}
	d_step {
#ifndef FAULT_OPEN_MISSES_A_STEP
		ok = sequence == seen;
#endif
		sequence = (ok -> sequence + 1 : sequence);
		assert(!ok || shown_offset == offset)
	}
}

/* Sets @ok if a window is open afterwards. */
inline open()
{
	view();
	if
	:: ok
	:: else ->
		close();
		seen = sequence;
		its_offset = offset;
#ifndef FAULT_OPEN_ANNOUNCED_LATE
		is_active = true;
#endif
#ifdef FAULT_OPEN_KEEPS_BATCHES
		turn = newest;
#else
		d_step { newest++; turn = newest }
#endif
#ifdef FAULT_OPEN_AHEAD_OF_CLOCK
		d_step { now = boot; ok = true }
#else
		wait_past();
#endif
#ifdef FAULT_OPEN_ANNOUNCED_LATE
		is_active = true;
#endif
		if
		:: ok -> publish()
		:: else
		fi;
		is_active = ok
	fi;
	d_step { forget() }
}

/* uuid7_reserve(). Each caller has a CPU, and so a cursor, to itself. */
inline plain_reserve(private, above)
{
	atomic {
		if
		:: !private && cursor_turn >= wall && cursor_turn >= above
		:: else ->
			if
			:: newest >= wall -> newest++
			:: newest < wall -> newest = wall + 1
			:: newest < wall -> newest = wall + ROUNDING + 2
			fi;
			cursor_turn = newest;
#ifdef FAULT_COUNTS_SHARED
			cursor_count = 0
#else
			cursor_count = WRITERS
#endif
		fi;
		id = cursor_turn * COUNTS + cursor_count;
		cursor_count++
	}
}

inline try_reserve(private)
{
	view();
	if
	:: ok ->
		d_step {
#ifdef FAULT_REQUEST_ROUNDS_DOWN
			newest = MAX(newest, now + its_offset - ROUNDING) + 1;
#else
			newest = MAX(newest, now + its_offset) + 1;
#endif
			turn = newest;
			id = turn * COUNTS + WRITERS
		}
#ifndef FAULT_PREFETCH_STAYS_NEWEST
		newest = newest + private;
#endif
#ifndef FAULT_REQUEST_DOES_NOT_WAIT
		wait_past();
#endif
#ifndef FAULT_REQUEST_IGNORES_NEXT_WINDOW
		ok = ok && sequence == seen;
#endif
	:: else
	fi;
	d_step { forget(); id = (ok -> id : 0) }
}

inline reserve(private)
{
	wall = boot + offset - ROUNDING;
	if
	:: !is_active ->
		plain_reserve(private, newest);
#ifdef FAULT_REQUEST_CHECKS_ONCE
		ok = true
#else
		ok = !is_active
#endif
	:: else
	fi;
	if
	:: !ok -> try_reserve(private)
	:: else
	fi;
	if
	:: !ok ->
		lock();
		try_reserve(private);
		if
		:: !ok -> close(); plain_reserve(private, newest)
		:: else
		fi;
		locked = false
	:: else
	fi;
	wall = 0
}

proctype filler(byte me, wanted)
{
	CALLER_VARIABLES;
	REQUEST_VARIABLES;

	do
	:: calls < wanted -> call_starts(); reserve(false); call_ends(true)
	:: else -> break
	od
}

/* A released program, which knows nothing of windows. */
proctype prefetcher(byte me)
{
	CALLER_VARIABLES;
	REQUEST_VARIABLES;
	short first;

	call_starts();
	reserve(true);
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
	if
	:: is_active ->
		lock();
		if
		:: is_active -> now = boot; cover()
		:: else
		fi;
		locked = false
	:: else
	fi;
#endif
	turn = newest;
	wall = boot + offset - ROUNDING;
	plain_reserve(false, turn);
	call_ends(false)
}

inline add_writer()
{
	read_clock();
#ifndef FAULT_NUMBER_REUSED_EARLY
	if
	:: now < number_until[next_number] -> goto refused
	:: else
	fi;
#endif
	d_step { span_from = now; span_until = 0 }
	open();
	d_step {
		if
		:: ok ->
			number = next_number;
			span_until = span_from + SPAN;
			number_until[number] = span_until;
			next_number = (number + 1) % NUMBERS
		:: else
		fi
	}
}

/* Makes IDs itself. Where it would fall back to a request, it makes none. */
proctype writer(byte me, wanted)
{
	CALLER_VARIABLES;
	byte number, span_from, span_until, count;

again:
	if
	:: boot >= span_until -> lock(); add_writer(); goto refused
	:: boot < span_until && !(sequence & 1 && boot < until) -> lock(); open()
	:: span_until > 0 -> goto make
	fi;
refused:
	locked = false;
make:
	atomic {
		call_starts();
		seen = sequence; its_until = until; its_offset = shown_offset;
		turn = from; count = (number + rotation) % WRITERS
	}
	read_clock();
	d_step {
		ok = seen & 1 && turn <= now && now < its_until && span_from <= now;
#ifndef FAULT_WRITER_OUTLASTS_SPAN
		ok = ok && now < span_until;
#else
		ok = ok && span_until > 0;
#endif
#ifndef FAULT_WRITER_CHECKS_ONCE
		ok = ok && sequence == seen;
#endif
		id = (ok -> (now + its_offset) * COUNTS + count : 0);
		count = 0
	}
#ifndef FAULT_WRITER_READS_ONCE
	boot = (ok -> MAX(boot, now + 1) : boot);
#endif
	call_ends(true);
	if
	:: calls < wanted -> goto again
	:: else
	fi
}

/* The timekeeper's notifier runs before the kernel can read the new time. */
proctype step_back()
{
	atomic {
		if
		:: offset = offset - 1
		:: offset = offset - STEP
		fi;
#ifndef FAULT_STEP_KEEPS_WINDOW
		withdraw()
#endif
	}
	assert(!(sequence & 1) || shown_offset == offset)
}

/* A floor in the past, or a VM fork: either closes a window that is in use. */
proctype closer()
{
	byte now;

	lock();
	close();
	d_step { locked = false; now = 0 }
}

init
{
	atomic {
#if defined(WITH_PREFETCHER)
		run writer(0, 2); run prefetcher(1)
#elif defined(WITH_FILLER)
		run writer(0, 2); run filler(1, 2)
#elif defined(WITH_STEP)
		run writer(0, 2); run filler(1, 1); run step_back()
#elif defined(WITH_NEW_FILE)
		run writer(0, 2); run file_opener(1); run step_back()
#elif defined(WITH_CLOSER)
		run writer(0, 2); run filler(1, 1); run closer()
#else /* TWO_WRITERS, or ONE_NUMBER for them to share */
		run writer(0, 2); run writer(1, 1)
#endif
	}
}
