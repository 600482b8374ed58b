/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The module's part of window.pml. Each inline stands for the C function of the
 * same name in the module's core. Promela's inlines have no variables or results
 * of their own, so these use the calling process's, and leave success in @ok.
 */

/* The status page. */
byte newest, sequence, from, until, shown_base, shown_slope, shown_source;
byte rotation, key_generation;

/* struct uuid7_window_ctl. */
bool is_active, stopped, updating, locked;
byte next_number, writer_until[WRITERS], invalidated_at;
byte timebase_base = BASE, timebase_slope = SLOPE, timebase_source;

#define NEVER 255

/* Whether the window shows the kernel's current clock map and clock source. */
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
#ifdef FAULT_STOP_INVALIDATES_FIRST
	uuid7_window_invalidate(); stopped = true
#else
	stopped = true; uuid7_window_invalidate()
#endif
}

/* Raises the newest turn to the highest that the window can have given by @now. */
inline uuid7_window_sync()
{
	d_step {
		now = MIN(now, until);
		now = MIN(now, invalidated_at);
		/* A window that lay unused for long must not push IDs ahead of the clock. */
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
#elif defined(FAULT_CLOSE_ENDS_BEFORE_SYNC)
		uuid7_window_invalidate(); is_active = false; raw_ns(); uuid7_window_sync()
#elif defined(FAULT_CLOSE_WITHOUT_SYNC)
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
		assert(!checking_window);
#ifndef FAULT_INVALIDATION_NEVER_CLEARED
		invalidated_at = NEVER;
#endif
		from = now; until = now + LIFETIME; rotation = 1 - rotation;
		shown_base = base; shown_slope = slope; shown_source = source
	}
	d_step {
#ifdef FAULT_OPEN_MISSES_AN_INVALIDATION
		seen = sequence;
#endif
		ok = sequence == seen;
		sequence = sequence + ok;
		assert(!ok || WINDOW_IS_TRUE && !has_stopped)
	}
}

/* Copies the timebase in two steps, so that an update can tear the copy. */
inline read_timebase()
{
	base = timebase_base;
	d_step { slope = timebase_slope; source = timebase_source }
}

/* The part of uuid7_window_open() that follows its checks. */
inline announce_and_publish()
{
#ifndef FAULT_OPEN_ANNOUNCED_LATE
	is_active = true;
#endif
	d_step { newest++; turn = newest }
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
		seen = sequence; ok = true; read_timebase();
#elif defined(FAULT_OPEN_READS_UPDATING_FIRST)
		ok = !updating; seen = sequence; read_timebase();
#elif defined(FAULT_OPEN_READS_TIMEBASE_FIRST)
		read_timebase(); seen = sequence; ok = !updating;
#else
		seen = sequence; ok = !updating;
		if
		:: ok -> read_timebase()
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
			key_until = earliest + WRITER_LIFETIME;
			writer_until[number] = key_until;
			next_number = (number + 1) % NUMBERS
		:: else -> earliest = 0
		fi;
		now = 0
	}
}

/* Each caller has a CPU to itself, and so its own cached turn. */
inline uuid7_reserve(above)
{
	atomic {
		if
		:: cached_turn >= wall && cached_turn >= above
		:: else ->
			if
			:: newest >= wall -> newest++
			:: newest < wall -> newest = wall + 1
			:: newest < wall -> newest = wall + ROUNDING + 2
			fi;
			cached_turn = newest;
#ifdef FAULT_COUNTS_SHARED
			cached_count = 0
#else
			cached_count = WRITERS
#endif
		fi;
		id = cached_turn * COUNTS + cached_count;
		cached_count++
	}
}

inline uuid7_window_try_reserve()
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

inline uuid7_window_reserve()
{
	d_step { !in_update -> wall = WALL - ROUNDING }
	if
	:: !is_active ->
		uuid7_reserve(newest);
#ifdef FAULT_REQUEST_CHECKS_ONCE
		ok = true
#else
		ok = !is_active
#endif
	:: else
	fi;
	if
	:: !ok -> uuid7_window_try_reserve()
	:: else
	fi;
	if
	:: !ok ->
		lock();
		uuid7_window_try_reserve();
		if
		:: !ok -> uuid7_window_close(); uuid7_reserve(newest)
		:: else
		fi;
		locked = false
	:: else
	fi;
	wall = 0
}

#define MAPS_AGREE(at) (shown_base + shown_slope * (at) == base + slope * (at))

/* The update brings the clock map @base and @slope, and @source, at raw time @limit. */
inline uuid7_window_stays_true()
{
	d_step {
		ok = sequence & 1;
#ifndef FAULT_UPDATE_IGNORES_STEPPED
		ok = ok && !stepped;
#endif
		checking_window = ok
	}
	d_step {
		ok = ok && limit < until && MAPS_AGREE(limit);
#ifndef FAULT_UPDATE_IGNORES_RATE
		ok = ok && MAPS_AGREE(until);
#endif
		checking_window = false
	}
}

inline note_invalidation()
{
	if
#ifdef FAULT_INVALIDATION_NOTED_AGAIN
	:: true -> read_clock(); d_step { invalidated_at = now; now = 0 }
#else
	:: invalidated_at == NEVER -> read_clock(); d_step { invalidated_at = now; now = 0 }
	:: else
#endif
	fi
}

/* The new clock map takes effect. Until now, the wall clock followed the old one. */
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
#if defined(FAULT_INVALIDATION_NOT_NOTED)
		uuid7_window_invalidate()
#elif defined(FAULT_INVALIDATION_NOTED_FIRST)
		note_invalidation(); uuid7_window_invalidate()
#elif defined(FAULT_INVALIDATION_NOTED_ONLY_IF_OPEN)
		d_step { ok = sequence & 1; uuid7_window_invalidate() }
		if
		:: ok -> note_invalidation()
		:: else
		fi
#else
		uuid7_window_invalidate(); note_invalidation()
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
	timebase_base = base;
	d_step { timebase_slope = slope; timebase_source = source }
	d_step { updating = false; update_ends() }
}
