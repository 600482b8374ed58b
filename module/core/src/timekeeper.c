// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Checking a window at each update of the timekeeper; see timekeeper.h. */
#include "../timekeeper.h"

/* We promise that a window stays within 100 ns. Rounding takes the other 2. */
#define ERROR_MAX_NS 98

/* The least that idle_error_max_ns() allows. */
#define IDLE_ERROR_NS 400

/*
 * Returns how far a window may be from the wall clock at the window's end.
 *
 * An idle host has no ticks, so nothing invalidates a window that drifts. The
 * newest turn is later raised to the window's end, and any error there becomes
 * a lead over the clock. But the limit must allow one step of the rate, because
 * the timekeeper alternates between two neighbouring multipliers to make a rate
 * that lies between them. On a 3.7 GHz TSC, that step is 441 ns in a second.
 */
static __u64 idle_error_max_ns(const struct uuid7_update *update)
{
	__u64 dither_ns = UUID7_LIFETIME_NS * update->rate_step >>
			  UUID7_RATE_SHIFT;

	return uuid7_max(IDLE_ERROR_NS, ERROR_MAX_NS + dither_ns);
}

/* Whether two maps give wall times at most @within_ns apart for @raw_ns. */
static bool clock_maps_agree(const struct uuid7_clock_map *one,
			     const struct uuid7_clock_map *other, __u64 raw_ns,
			     __u64 within_ns)
{
	__u64 error = uuid7_wall_ns(one, raw_ns) - uuid7_wall_ns(other, raw_ns);

	return error + within_ns <= 2 * within_ns;
}

/*
 * Whether a window is open and may stay so. It must agree with the wall clock
 * now, two ticks from now in case the next update is late, and at its own end
 * in case no update comes at all.
 */
static bool uuid7_window_stays_true(const struct uuid7_window *page,
				    const struct uuid7_update *update)
{
	const struct uuid7_clock_map *wall = &update->timebase.wall;
	struct uuid7_clock_map map;
	__u64 until_ns;

	/*
	 * Pairs with uuid7_window_publish(). Otherwise we could check a new
	 * window by the fields of the old one.
	 */
	if (!(uuid7_read_acquire(page->sequence) & 1) || update->stepped)
		return false;
	map = uuid7_window_clock_map(page);
	until_ns = uuid7_read_once(page->until_ns);
	return wall->from_ns < until_ns &&
	       clock_maps_agree(&map, wall, wall->from_ns, ERROR_MAX_NS) &&
	       clock_maps_agree(&map, wall, wall->from_ns + 2 * update->tick_ns,
				ERROR_MAX_NS) &&
	       clock_maps_agree(&map, wall, until_ns,
				idle_error_max_ns(update));
}

/*
 * Applies one update of the timekeeper. Takes no lock; calls must not overlap.
 */
void uuid7_window_update(struct uuid7_window_ctl *ctl,
			 const struct uuid7_update *update)
{
	uuid7_write_once(ctl->updating, 1);
	/*
	 * Pairs with uuid7_window_open(), so that no window with the old
	 * parameters escapes our check. An opener that does not see the flag
	 * has read the sequence before we do. Then it has either published its
	 * window for us to check, or we move the sequence and its publishing
	 * fails.
	 */
	uuid7_full_barrier();
	if (!uuid7_window_stays_true(ctl->page, update)) {
		uuid7_window_invalidate(ctl);
		/*
		 * Note how far the window must be synced when it is closed. Any
		 * process that still saw it has read its clock before we do
		 * now. That holds across a change of clock source too, since
		 * the kernel stops every other CPU for that.
		 */
		if (uuid7_atomic64_read(&ctl->invalidated_ns) ==
		    UUID7_NOT_INVALIDATED)
			uuid7_atomic64_set(&ctl->invalidated_ns,
					   update->raw_ns() +
						   UUID7_CLOSE_MARGIN_NS);
	}
	if (update->resumed)
		uuid7_window_void_writers(ctl);
	ctl->timebase = update->timebase;
	/*
	 * Pairs with uuid7_window_open(). An opener that finds the flag clear
	 * must not copy the old parameters.
	 */
	uuid7_write_release(ctl->updating, 0);
}
