/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Windows: how IDs that processes make by themselves stay in one order with the
 * IDs that the module hands out.
 *
 * A window is a period of up to a second. During it, the status page shows how
 * to turn a reading of the raw clock into a turn, so a process can make IDs
 * with no system call; struct uuid7_window has the steps. Such a process writes
 * nothing that the module can see, so newest_turn (see reserve.h) falls behind
 * its IDs. Three rules keep the two kinds of ID in order:
 *
 * 1. A window opens only when the wall clock has passed newest_turn. Every ID
 *    made in the window therefore sorts after all earlier requests.
 * 2. While a window is open, a request in host order takes its turn from the
 *    window's time too, and does not return until the clock has passed that
 *    turn.
 * 3. Closing a window raises newest_turn to the last turn that a process can
 *    have used. We call that syncing.
 *
 * A window ends in two steps. It is first invalidated, or simply expires, and
 * processes stop using it. Invalidating takes no lock, so that the timekeeper
 * can do it (see timekeeper.h). Whoever next needs newest_turn then takes the
 * lock and closes the window. No timer is involved.
 *
 * The page's sequence works like a seqcount with the parity reversed: ODD means
 * that the fields are valid. A page of zeroes thus shows no window.
 *
 * This header has the path of a request. Opening and closing are in
 * src/window.c.
 */
#ifndef UUID7_CORE_WINDOW_H
#define UUID7_CORE_WINDOW_H

#include <linux/uuid7.h>

#include "reserve.h"
#include "timebase.h"

/* How long a window lasts, and how long a writer does. */
#define UUID7_LIFETIME_NS (1000ULL * UUID7_NS_PER_MS)

/*
 * Limits on spinning until the clock passes a turn: how far ahead the turn may
 * be (2048 turns are about 2 us), and how often the clock is read.
 */
#define UUID7_WAIT_LEAD_MAX	2048
#define UUID7_WAIT_READINGS_MAX 1024

/*
 * A process reads the clock and then checks that the window is still valid. An
 * x86 CPU may perform that load a few cycles before the reading, so an ID can
 * be slightly later than the moment at which its window was invalidated.
 * Syncing adds this margin, which is far longer than those few cycles.
 */
#define UUID7_CLOSE_MARGIN_NS 500

/*
 * The value of invalidated_ns until the timekeeper has found the window ended.
 */
#define UUID7_NOT_INVALIDATED (~0ULL)

/**
 * struct uuid7_window_ops - what windows need from the kernel, or from a test
 * @raw_ns: reads the raw clock, no earlier than the loads that precede the call
 * @clock_flags: returns the UUID7_WINDOW_* flags that this clock calls for, or
 *	the negative errno with which to refuse a window. Whoever changes the
 *	result must also invalidate the window.
 * @lock: takes the lock that guards struct uuid7_window_ctl
 * @unlock: releases it
 * @assert_locked: complains unless the caller holds it; may be NULL
 */
struct uuid7_window_ops {
	__u64 (*raw_ns)(void);
	int (*clock_flags)(void);
	void (*lock)(void);
	void (*unlock)(void);
	void (*assert_locked)(void);
};

/**
 * struct uuid7_window_ctl - the state of windows that processes do not see
 * @newest_turn: the newest turn that the module has handed out
 * @page: the window that processes see
 * @active: processes may have made IDs above @newest_turn. It is set before a
 *	window opens, and cleared once that window has been closed and synced.
 * @stopped: the clock differs between CPUs, so no window may open again
 * @opened: how many windows there have been
 * @writers: how many writers there have been. Their numbers go out in rotation
 *	and all last equally long, so the next number is the first to expire.
 * @writer_until_ns: for each number, the time at which it is free again
 * @invalidated_ns: a time after which no process can have used the window, as
 *	noted by the timekeeper, or UUID7_NOT_INVALIDATED
 * @updating: the timekeeper is checking the window and storing @timebase
 * @timebase: the clock's parameters from the timekeeper's last update
 *
 * The owner sets the first two fields, and the others start at zero.
 *
 * The timekeeper writes the last three without the lock. Anyone may write
 * @stopped, and the page's sequence and key generation, without it. All other
 * writes need the lock.
 */
struct uuid7_window_ctl {
	struct uuid7_atomic64 *newest_turn;
	struct uuid7_window *page;
	__u32 active;
	__u32 stopped;
	__u64 opened;
	__u64 writers;
	__u64 writer_until_ns[UUID7_WRITERS];
	struct uuid7_atomic64 invalidated_ns;
	__u32 updating;
	struct uuid7_timebase timebase;
};

int uuid7_window_request(struct uuid7_window_ctl *ctl,
			 const struct uuid7_window_ops *ops, __u32 rotation,
			 struct uuid7_writer *writer);
void uuid7_window_invalidate(struct uuid7_window_ctl *ctl);
void uuid7_window_stop(struct uuid7_window_ctl *ctl);
void uuid7_window_close(struct uuid7_window_ctl *ctl,
			const struct uuid7_window_ops *ops);
void uuid7_window_void_writers(struct uuid7_window_ctl *ctl);
__u32 uuid7_window_key_generation(const struct uuid7_window_ctl *ctl);
__u64 uuid7_window_newest(struct uuid7_window_ctl *ctl,
			  const struct uuid7_window_ops *ops);
struct uuid7_range uuid7_window_reserve_locked(
	struct uuid7_window_ctl *ctl, const struct uuid7_window_ops *ops,
	struct uuid7_turn_cache *cache, const struct uuid7_request *req);

/*
 * Copies the window's clock map. The copy is good only if the sequence holds.
 */
static __always_inline struct uuid7_clock_map
uuid7_window_clock_map(const struct uuid7_window *page)
{
	return (struct uuid7_clock_map){
		.from_ns = uuid7_read_once(page->from_ns),
		.offset_ns = uuid7_read_once(page->offset_ns),
		.rate = uuid7_read_once(page->rate),
	};
}

/*
 * A copy of a window's sequence and clock map, with a reading of the raw clock.
 */
struct uuid7_window_view {
	__u32 sequence;
	struct uuid7_clock_map map;
	__u64 now_ns;
};

/* The turn that a process would use at the time of @view's reading. */
static inline __u64 uuid7_view_turn(const struct uuid7_window_view *view)
{
	return uuid7_turn_of_ns(uuid7_wall_ns(&view->map, view->now_ns));
}

/* Whether the window that had @sequence is still the valid one. */
static inline bool uuid7_window_unchanged(const struct uuid7_window_ctl *ctl,
					  __u32 sequence)
{
	/*
	 * Pairs with uuid7_window_invalidate(). Without it, we could load the
	 * old sequence here, and some fields of the next window in the caller.
	 */
	uuid7_read_barrier();
	return uuid7_read_once(ctl->page->sequence) == sequence;
}

/*
 * Returns whether a window is open now, and if so fills in @view. Takes no
 * lock.
 */
static inline bool uuid7_window_is_open(struct uuid7_window_ctl *ctl,
					const struct uuid7_window_ops *ops,
					struct uuid7_window_view *view)
{
	const struct uuid7_window *page = ctl->page;
	__u64 until_ns;

	/*
	 * Pairs with uuid7_window_publish(). Otherwise we could see the new
	 * window's sequence with the old window's fields.
	 */
	view->sequence = uuid7_read_acquire(page->sequence);
	if (!(view->sequence & 1))
		return false;
	view->map = uuid7_window_clock_map(page);
	until_ns = uuid7_read_once(page->until_ns);
	view->now_ns = ops->raw_ns();
	if (!uuid7_window_unchanged(ctl, view->sequence))
		return false;
	/*
	 * The CPU that opened the window read from_ns before we read our clock.
	 * If our reading is the earlier one, the two CPUs' clocks differ.
	 */
	if (view->now_ns < view->map.from_ns) {
		uuid7_window_stop(ctl);
		return false;
	}
	return view->now_ns < until_ns;
}

/*
 * Spins until the window's time has passed @turn, and leaves the last reading
 * in @view. Gives up and returns false if the clock is far behind or stands
 * still.
 */
static inline bool uuid7_wait_past(const struct uuid7_window_ops *ops,
				   __u64 turn, struct uuid7_window_view *view)
{
	int readings;

	for (readings = 0; readings < UUID7_WAIT_READINGS_MAX; readings++) {
		__u64 now;

		view->now_ns = ops->raw_ns();
		now = uuid7_view_turn(view);
		if (now > turn)
			return true;
		if (turn - now > UUID7_WAIT_LEAD_MAX)
			break;
	}
	return false;
}

/*
 * Reserves @range in host order while a window is open, by rule 2 above. Takes
 * no lock. Returns false if there is no window, or if the clock did not pass
 * the turn.
 */
static inline bool uuid7_window_try_reserve(struct uuid7_window_ctl *ctl,
					    const struct uuid7_window_ops *ops,
					    const struct uuid7_request *req,
					    struct uuid7_range *range)
{
	struct uuid7_window_view view;

	if (!uuid7_window_is_open(ctl, ops, &view))
		return false;
	range->turn = uuid7_turn_take(ctl->newest_turn, uuid7_view_turn(&view),
				      0);
	range->first = uuid7_first_counter(req);
	range->nr = req->nr;
	/*
	 * Check the sequence again after the wait. If another window has opened
	 * meanwhile, we have waited by a clock map that nobody uses any more,
	 * and the new window's time may still be behind our turn.
	 */
	return uuid7_wait_past(ops, range->turn, &view) &&
	       uuid7_window_unchanged(ctl, view.sequence);
}

/*
 * uuid7_reserve() for a host that can have windows. In file order, or when no
 * window is active, it takes no lock and writes no more than uuid7_reserve()
 * does.
 */
static __always_inline struct uuid7_range uuid7_window_reserve(
	struct uuid7_window_ctl *ctl, const struct uuid7_window_ops *ops,
	struct uuid7_turn_cache *cache, const struct uuid7_request *req)
{
	struct uuid7_range range;

	/*
	 * Pairs with uuid7_window_close(). If we find the window closed, we
	 * must also find newest_turn synced, or our IDs could sort before the
	 * window's.
	 */
	if (req->file_last || !uuid7_read_acquire(ctl->active)) {
		range = uuid7_reserve(ctl->newest_turn, cache, req);
		/*
		 * A window may have started to open meanwhile, and not have
		 * waited for our turn. Taking a turn is a full barrier, which
		 * pairs with uuid7_window_open(), so in that case we see the
		 * flag now, and reserve again.
		 */
		if (req->file_last || !uuid7_read_acquire(ctl->active))
			return range;
	}
	if (uuid7_window_try_reserve(ctl, ops, req, &range))
		return range;
	return uuid7_window_reserve_locked(ctl, ops, cache, req);
}

#endif /* UUID7_CORE_WINDOW_H */
