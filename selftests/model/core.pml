/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The module's part of window.pml: module/core/window.h and timekeeper.h, an
 * inline for each function. They work on the variables of the calling process,
 * and return their verdict in @ok.
 */

/* The status page. */
byte newest, sequence, from, until, shown_base, shown_slope, shown_source;
byte rotation, key_generation;

/* struct uuid7_window_ctl. */
bool is_active, stopped, updating, locked;
byte next_number, writer_until[WRITERS], withdrawn;
byte figure_base = BASE, figure_slope = SLOPE, figure_source;

#define NEVER 255

/* The window shows the line and the source that the kernel's clocks are on. */
#define WINDOW_IS_TRUE \
	(shown_base == wall_base && shown_slope == wall_slope && shown_source == wall_source)

/* The kernel's ordinary clocks wait for an update to end. */
inline raw_ns()
{
	atomic { !in_update -> read_clock() }
}

inline lock()
{
	d_step { !locked -> locked = true }
}

inline uuid7_window_invalidate()
{
	sequence = (sequence | 1) + 1
}

inline uuid7_window_stop()
{
#ifdef FAULT_STOP_WITHDRAWS_FIRST
	uuid7_window_invalidate(); stopped = true
#else
	stopped = true; uuid7_window_invalidate()
#endif
}

inline uuid7_window_sync()
{
	d_step {
		now = MIN(now, until);
		now = MIN(now, withdrawn);
		/* However long a window lay idle, it pushes no ID ahead of the clock. */
		assert(shown_base + shown_slope * now <= MAX(wall_peak, WALL));
		newest = MAX(newest, shown_base + shown_slope * now);
		now = 0
	}
}

inline uuid7_window_close()
{
	if
	:: is_active ->
#if defined(FAULT_CLOSE_READS_CLOCK_FIRST)
		raw_ns(); uuid7_window_invalidate(); uuid7_window_sync(); is_active = false
#elif defined(FAULT_CLOSE_ENDS_BEFORE_COVER)
		uuid7_window_invalidate(); is_active = false; raw_ns(); uuid7_window_sync()
#elif defined(FAULT_CLOSE_WITHOUT_COVER)
		uuid7_window_invalidate(); is_active = false
#else
		uuid7_window_invalidate(); raw_ns(); uuid7_window_sync(); is_active = false
#endif
	:: else
	fi
}

inline uuid7_window_void_writers()
{
	key_generation++
}

inline uuid7_window_newest()
{
	if
	:: is_active ->
		lock();
		if
		:: is_active -> raw_ns(); uuid7_window_sync()
		:: else
		fi;
		locked = false
	:: else
	fi
}

inline uuid7_window_is_open()
{
	d_step { seen = sequence; base = shown_base; slope = shown_slope; limit = until }
	if
	:: seen & 1 -> raw_ns()
	:: else
	fi;
	d_step {
		ok = seen & 1 && sequence == seen && now < limit;
		limit = 0;
		if
		:: !ok -> forget()
		:: else
		fi
	}
}

inline uuid7_wait_past()
{
	d_step {
		!in_update;
		ok = turn <= base + slope * raw + LEAD_MAX;
		do
		:: ok && base + slope * raw <= turn -> raw++
		:: else -> break
		od;
		now = raw
	}
}

inline uuid7_window_publish()
{
	d_step {
		assert(!judging);
#ifndef FAULT_WITHDRAWAL_NEVER_CLEARED
		withdrawn = NEVER;
#endif
		from = now; until = now + SPAN; rotation = 1 - rotation;
		shown_base = base; shown_slope = slope; shown_source = source
	}
	d_step {
#ifdef FAULT_OPEN_MISSES_A_WITHDRAWAL
		seen = sequence;
#endif
		ok = sequence == seen;
		sequence = sequence + ok;
		assert(!ok || WINDOW_IS_TRUE && !has_stopped)
	}
}

/* The copy takes two steps, so an update can tear it. */
inline read_figures()
{
	base = figure_base;
	d_step { slope = figure_slope; source = figure_source }
}

/* The part of uuid7_window_open() that follows its checks. */
inline announce_and_publish()
{
#ifndef FAULT_OPEN_ANNOUNCED_LATE
	is_active = true;
#endif
#ifdef FAULT_OPEN_KEEPS_BATCHES
	turn = newest;
#else
	d_step { newest++; turn = newest }
#endif
#ifdef FAULT_OPEN_AHEAD_OF_CLOCK
	now = raw;
#else
	uuid7_wait_past();
#endif
#ifdef FAULT_OPEN_ANNOUNCED_LATE
	is_active = true;
#endif
	if
	:: ok -> uuid7_window_publish()
	:: else
	fi;
	is_active = ok
}

inline uuid7_window_open()
{
	uuid7_window_is_open();
	if
	:: ok
	:: else ->
		uuid7_window_close();
#if defined(FAULT_OPEN_IGNORES_UPDATING)
		seen = sequence; ok = true; read_figures();
#elif defined(FAULT_OPEN_READS_UPDATING_FIRST)
		ok = !updating; seen = sequence; read_figures();
#elif defined(FAULT_OPEN_READS_FIGURES_FIRST)
		read_figures(); seen = sequence; ok = !updating;
#else
		seen = sequence; ok = !updating;
		if
		:: ok -> read_figures()
		:: else
		fi;
#endif
		d_step {
			!ok || !in_update;
			ok = ok && !stopped && newest <= base + slope * raw + LEAD_MAX
		}
		if
		:: ok -> announce_and_publish()
		:: else
		fi
	fi;
	d_step { forget() }
}

inline uuid7_window_add_writer()
{
	raw_ns();
	d_step {
#ifdef FAULT_NUMBER_REUSED_EARLY
		ok = true;
#else
		ok = now >= writer_until[next_number];
#endif
		earliest = now; key_until = 0
	}
	if
	:: ok -> uuid7_window_open()
	:: else
	fi;
	d_step {
		if
		:: ok ->
			number = next_number;
			key_until = earliest + SPAN;
			writer_until[number] = key_until;
			next_number = (number + 1) % NUMBERS
		:: else -> earliest = 0
		fi;
		now = 0
	}
}

/* Each caller has a CPU, and so a cursor, to itself. */
inline uuid7_reserve(private, above)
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

inline uuid7_window_try_reserve(private)
{
	uuid7_window_is_open();
	if
	:: ok ->
		d_step {
#ifdef FAULT_REQUEST_ROUNDS_DOWN
			newest = MAX(newest, base + slope * now - ROUNDING) + 1;
#else
			newest = MAX(newest, base + slope * now) + 1;
#endif
			turn = newest;
			id = turn * COUNTS + WRITERS
		}
#ifndef FAULT_PREFETCH_STAYS_NEWEST
		newest = newest + private;
#endif
#ifndef FAULT_REQUEST_DOES_NOT_WAIT
		uuid7_wait_past();
#endif
#ifndef FAULT_REQUEST_IGNORES_NEXT_WINDOW
		ok = ok && sequence == seen;
#endif
	:: else
	fi;
	d_step { forget(); id = (ok -> id : 0) }
}

inline uuid7_window_reserve(private)
{
	d_step { !in_update -> wall = WALL - ROUNDING }
	if
	:: !is_active ->
		uuid7_reserve(private, newest);
#ifdef FAULT_REQUEST_CHECKS_ONCE
		ok = true
#else
		ok = !is_active
#endif
	:: else
	fi;
	if
	:: !ok -> uuid7_window_try_reserve(private)
	:: else
	fi;
	if
	:: !ok ->
		lock();
		uuid7_window_try_reserve(private);
		if
		:: !ok -> uuid7_window_close(); uuid7_reserve(private, newest)
		:: else
		fi;
		locked = false
	:: else
	fi;
	wall = 0
}

#define LINES_AGREE(at) (shown_base + shown_slope * (at) == base + slope * (at))

/* The update's figures are @base, @slope and @source, for the raw time @limit. */
inline uuid7_window_stays_true()
{
	d_step {
		ok = sequence & 1;
#ifndef FAULT_UPDATE_IGNORES_STEPPED
		ok = ok && !stepped;
#endif
		judging = ok
	}
	d_step {
		ok = ok && limit < until && LINES_AGREE(limit);
#ifndef FAULT_UPDATE_IGNORES_RATE
		ok = ok && LINES_AGREE(until);
#endif
		judging = false
	}
}

inline note_withdrawal()
{
	if
#ifdef FAULT_WITHDRAWAL_NOTED_AGAIN
	:: true -> read_clock(); d_step { withdrawn = now; now = 0 }
#else
	:: withdrawn == NEVER -> read_clock(); d_step { withdrawn = now; now = 0 }
	:: else
#endif
	fi
}

/* The wall clock is taken to have gone on along the old line until now. */
inline update_ends()
{
	wall_peak = MAX(wall_peak, WALL);
	wall_base = base; wall_slope = slope; wall_source = source;
	assert(!(sequence & 1) || WINDOW_IS_TRUE);
	settled_era = (resumed -> era : settled_era);
	in_update = false; stepped = false; resumed = false; ok = false; forget()
}

inline uuid7_window_update()
{
#ifndef FAULT_UPDATE_ANNOUNCED_LATE
	updating = true;
#endif
	uuid7_window_stays_true();
	if
	:: ok
#ifdef FAULT_UPDATE_SPARES_AN_OPENING
	:: !ok && !(sequence & 1)
#endif
	:: else ->
#if defined(FAULT_WITHDRAWAL_NOT_NOTED)
		uuid7_window_invalidate()
#elif defined(FAULT_WITHDRAWAL_NOTED_FIRST)
		note_withdrawal(); uuid7_window_invalidate()
#elif defined(FAULT_WITHDRAWAL_NOTED_ONLY_IF_OPEN)
		d_step { ok = sequence & 1; uuid7_window_invalidate() }
		if
		:: ok -> note_withdrawal()
		:: else
		fi
#else
		uuid7_window_invalidate(); note_withdrawal()
#endif
	fi;
#ifdef FAULT_UPDATE_ANNOUNCED_LATE
	updating = true;
#endif
#ifndef FAULT_RESUME_KEEPS_WRITERS
	if
	:: resumed -> uuid7_window_void_writers()
	:: else
	fi;
#endif
#ifdef FAULT_UPDATE_ENDS_EARLY
	updating = false;
#endif
	figure_base = base;
	d_step { figure_slope = slope; figure_source = source }
	d_step { updating = false; update_ends() }
}
