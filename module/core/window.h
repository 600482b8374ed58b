/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Windows: spans of time in which callers make their own IDs from the raw clock,
 * as struct uuid7_window describes. Those callers write nothing that the module
 * can see, so the shared word of reserve.h falls behind their IDs. Three rules
 * keep the two kinds of ID in one order:
 *
 * - A window opens only once the wall clock has passed the shared word. Opening
 *   moves the word first, which ends every prefetched batch.
 * - While it is open, a request in host order takes its turn from the window's
 *   time too, and does not return until that has passed the turn.
 * - Closing raises the word above every ID that the window can have given.
 *
 * No timer closes a window. Callers stop using it when it expires or is
 * withdrawn, and whoever next needs the shared word closes it. The timekeeper
 * withdraws one whose time is no longer true: see timekeeper.h.
 */
#ifndef UUID7_CORE_WINDOW_H
#define UUID7_CORE_WINDOW_H

#include <linux/uuid7.h>

#include "reserve.h"
#include "timebase.h"

/* How long a window and a writer last. */
#define UUID7_LIFETIME_NS (1000ULL * UUID7_NS_PER_MS)

/* Bounds on waiting for the clock to pass a turn. The lead is about 2 us. */
#define UUID7_WAIT_LEAD_MAX	2048
#define UUID7_WAIT_READINGS_MAX 1024

/*
 * A CPU may load the sequence a few cycles before the clock reading that comes
 * first in the program. Closing allows for that with a wide margin.
 */
#define UUID7_CLOSE_MARGIN_NS 500

/**
 * struct uuid7_window_ops - what windows need from the kernel, or from a test
 * @raw_ns: reads the raw clock, no earlier than the loads that precede it
 * @clock_flags: the UUID7_WINDOW_* that the clock calls for, or the negative
 *	errno with which to refuse a window. Each change to it withdraws the
 *	window.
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
 * struct uuid7_window_ctl - what the module keeps beside the window. It sets the
 *	first two fields at the start, and the others start at zero.
 * @newest_turn: the shared word
 * @page: the window that callers see
 * @active: set from before a window opens until the shared word covers it
 * @stopped: the clock differs between CPUs, so no window opens again
 * @opened: how many windows there have been
 * @writers: how many writers there have been. Numbers go out in rotation and
 *	all last as long, so the next one is always the first to expire.
 * @writer_until_ns: when each number is free again
 * @invalidated_ns: a time by which the timekeeper had withdrawn the window, or ~0
 * @updating: the timekeeper is judging the window, and storing @timebase
 * @timebase: the figures from its last update
 *
 * The timekeeper writes the last three without the lock, and anyone may so write
 * @stopped and the page's sequence and key generation. Other writes need it.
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

/*
 * Stops callers from using the window, and makes an opening that is under way
 * fail. It takes no lock and reads no clock. It is a full barrier, which pairs
 * with the one before each caller's second look at the sequence.
 */
static inline void uuid7_window_invalidate(struct uuid7_window_ctl *ctl)
{
	__u32 old;

	do {
		old = uuid7_read_once(ctl->page->sequence);
	} while (!uuid7_compare_swap(ctl->page->sequence, old, (old | 1) + 1));
}

/* For a clock that was seen to differ between CPUs. */
static inline void uuid7_window_stop(struct uuid7_window_ctl *ctl)
{
	uuid7_write_once(ctl->stopped, 1);
	uuid7_window_invalidate(ctl);
}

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
 * Raises the shared word to what the window gave by @now_ns. The line of a
 * withdrawn window is no longer true, so following it further would push IDs
 * ahead of the clock. Needs the lock.
 */
static inline void uuid7_window_sync(struct uuid7_window_ctl *ctl, __u64 now_ns)
{
	struct uuid7_clock_map map = uuid7_window_clock_map(ctl->page);

	now_ns = uuid7_min(now_ns, ctl->page->until_ns);
	now_ns = uuid7_min(now_ns, uuid7_atomic64_read(&ctl->invalidated_ns));
	uuid7_atomic64_max(ctl->newest_turn,
			   uuid7_turn_of_ns(uuid7_wall_ns(&map, now_ns)));
}

/* Needs the lock. */
static inline void uuid7_window_close(struct uuid7_window_ctl *ctl,
				      const struct uuid7_window_ops *ops)
{
	if (ops->assert_locked)
		ops->assert_locked();
	if (!ctl->active)
		return;
	/* A caller that still saw the window read its clock before we do. */
	uuid7_window_invalidate(ctl);
	uuid7_window_sync(ctl, ops->raw_ns() + UUID7_CLOSE_MARGIN_NS);
	/* Pairs with each acquire of it: whoever sees this sees the raised word. */
	uuid7_write_release(ctl->active, 0);
}

/* Voids every writer. The caller has withdrawn the window, and keeps it so. */
static inline void uuid7_window_void_writers(struct uuid7_window_ctl *ctl)
{
	struct uuid7_window *page = ctl->page;
	__u32 old;

	/* Pairs with uuid7_window_key_generation(). */
	do {
		old = uuid7_read_once(page->key_generation);
	} while (!uuid7_compare_swap(page->key_generation, old, old + 1));
}

/*
 * To be read before a writer's key is drawn, so that a key from before a VM
 * fork never carries the generation from after it. Pairs with
 * uuid7_window_void_writers().
 */
static inline __u32
uuid7_window_key_generation(const struct uuid7_window_ctl *ctl)
{
	return uuid7_read_acquire(ctl->page->key_generation);
}

/* The newest turn on the host, counting the IDs that callers have made. */
static inline __u64 uuid7_window_newest(struct uuid7_window_ctl *ctl,
					const struct uuid7_window_ops *ops)
{
	if (uuid7_read_acquire(ctl->active)) {
		ops->lock();
		if (ctl->active)
			uuid7_window_sync(ctl, ops->raw_ns());
		ops->unlock();
	}
	return uuid7_atomic64_read(ctl->newest_turn);
}

/* A window that was open at @now_ns. */
struct uuid7_window_view {
	__u32 sequence;
	struct uuid7_clock_map map;
	__u64 now_ns;
};

static inline __u64 uuid7_view_turn(const struct uuid7_window_view *view)
{
	return uuid7_turn_of_ns(uuid7_wall_ns(&view->map, view->now_ns));
}

/* Pairs with uuid7_window_invalidate(). */
static inline bool uuid7_window_unchanged(const struct uuid7_window_ctl *ctl,
					  __u32 sequence)
{
	uuid7_read_barrier();
	return uuid7_read_once(ctl->page->sequence) == sequence;
}

/* Returns whether a window is open now. Takes no lock. */
static inline bool uuid7_window_is_open(struct uuid7_window_ctl *ctl,
					const struct uuid7_window_ops *ops,
					struct uuid7_window_view *view)
{
	const struct uuid7_window *page = ctl->page;
	__u64 until_ns;

	/* Pairs with the swap in uuid7_window_publish(). */
	view->sequence = uuid7_read_acquire(page->sequence);
	if (!(view->sequence & 1))
		return false;
	view->map = uuid7_window_clock_map(page);
	until_ns = uuid7_read_once(page->until_ns);
	view->now_ns = ops->raw_ns();
	if (!uuid7_window_unchanged(ctl, view->sequence))
		return false;
	/* The opener read @from_ns before this CPU read its own clock. */
	if (view->now_ns < view->map.from_ns) {
		uuid7_window_stop(ctl);
		return false;
	}
	return view->now_ns < until_ns;
}

/* Returns false, and soon, if the clock is far behind @turn or stands still. */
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
 * Fails if the window was withdrawn since @sequence was read. The swap pairs
 * with the barrier after each first look at the sequence.
 */
static inline bool uuid7_window_publish(struct uuid7_window_ctl *ctl,
					__u32 sequence,
					const struct uuid7_timebase *base,
					__u32 flags, __u32 rotation)
{
	const struct uuid7_cycle_scale *counter = &base->counter;
	struct uuid7_window *page = ctl->page;
	__u64 lifetime_ns = UUID7_LIFETIME_NS;

	if (counter->mult)
		lifetime_ns = uuid7_min(lifetime_ns,
					uuid7_cycles_to_ns(counter,
							   UUID7_CYCLES_MAX));
	uuid7_atomic64_set(&ctl->invalidated_ns, ~0ULL);
	uuid7_write_once(page->flags, flags);
	uuid7_write_once(page->from_ns, base->wall.from_ns);
	uuid7_write_once(page->until_ns, base->wall.from_ns + lifetime_ns);
	uuid7_write_once(page->offset_ns, base->wall.offset_ns);
	uuid7_write_once(page->rotation, rotation);
	uuid7_write_once(page->rate, base->wall.rate);
	uuid7_write_once(page->counter_mult, counter->mult);
	uuid7_write_once(page->counter_base, counter->base);
	uuid7_write_once(page->counter_fraction, counter->fraction);
	uuid7_write_once(page->counter_shift, counter->shift);
	return uuid7_compare_swap(page->sequence, sequence, sequence + 1);
}

/* Opens a window unless one is open. Needs the lock. */
static inline int uuid7_window_open(struct uuid7_window_ctl *ctl,
				    const struct uuid7_window_ops *ops,
				    __u32 rotation)
{
	struct uuid7_window_view view;
	struct uuid7_timebase base;
	__u64 turn;
	int flags;

	if (uuid7_window_is_open(ctl, ops, &view))
		return 0;
	uuid7_window_close(ctl, ops);

	/*
	 * The sequence comes first, so that a change to anything read after it
	 * fails the opening. Both loads pair with uuid7_window_update().
	 */
	view.sequence = uuid7_read_acquire(ctl->page->sequence);
	if (uuid7_read_acquire(ctl->updating))
		return -EAGAIN;
	/* An update that tears this copy also fails the opening. */
	base = uuid7_data_race(ctl->timebase);
	turn = uuid7_atomic64_read(ctl->newest_turn);
	/* No partner: it keeps the clock's reading after those loads. */
	uuid7_read_barrier();
	view.map = base.wall;
	view.now_ns = ops->raw_ns();
	flags = ops->clock_flags();
	if (uuid7_read_once(ctl->stopped))
		return -EOPNOTSUPP;
	if (flags < 0)
		return flags;
	/* Leave prefetched batches alone if no window can come of it. */
	if (view.now_ns - base.wall.from_ns > UUID7_TIMEBASE_REACH_NS ||
	    turn > uuid7_view_turn(&view) + UUID7_WAIT_LEAD_MAX)
		return -EAGAIN;

	/*
	 * Pairs with uuid7_window_reserve(): a request either took its turn
	 * before this increment, and is waited for, or finds @active set.
	 */
	uuid7_write_once(ctl->active, 1);
	if (uuid7_wait_past(ops, uuid7_atomic64_inc(ctl->newest_turn), &view)) {
		uuid7_timebase_advance(&base, view.now_ns);
		if (uuid7_window_publish(ctl, view.sequence, &base, flags,
					 rotation)) {
			uuid7_write_once(ctl->opened, ctl->opened + 1);
			return 0;
		}
	}
	uuid7_write_once(ctl->active, 0);
	return -EAGAIN;
}

/* Opens a window and hands out the next number. Needs the lock. */
static inline int uuid7_window_add_writer(struct uuid7_window_ctl *ctl,
					  const struct uuid7_window_ops *ops,
					  __u64 now_ns, __u32 rotation,
					  struct uuid7_writer *writer)
{
	__u32 number = ctl->writers & (UUID7_WRITERS - 1);
	int err;

	if (now_ns < ctl->writer_until_ns[number])
		return -EBUSY;
	err = uuid7_window_open(ctl, ops, rotation);
	if (err)
		return err;
	writer->number = number;
	writer->from_ns = now_ns;
	writer->until_ns = now_ns + UUID7_LIFETIME_NS;
	ctl->writer_until_ns[number] = writer->until_ns;
	uuid7_write_once(ctl->writers, ctl->writers + 1);
	return 0;
}

/**
 * uuid7_window_request() - serve UUID7_IOC_WINDOW
 * @ctl: the state
 * @ops: the clock and the lock
 * @rotation: fresh random bits
 * @writer: NULL, or a new writer whose number and span are to be set
 *
 * Return: 0, or the ioctl's negative errno.
 */
static inline int uuid7_window_request(struct uuid7_window_ctl *ctl,
				       const struct uuid7_window_ops *ops,
				       __u32 rotation,
				       struct uuid7_writer *writer)
{
	struct uuid7_window_view view;
	int tries, err = -EAGAIN;

	/* When a window expires, every busy writer asks at once. */
	if (!writer && uuid7_window_is_open(ctl, ops, &view))
		return 0;
	ops->lock();
	/* A tick fails an opening. Reading the clock waits until it is over. */
	for (tries = 0; tries < 2 && err == -EAGAIN; tries++) {
		__u64 now_ns = ops->raw_ns();

		err = writer ? uuid7_window_add_writer(ctl, ops, now_ns,
						       rotation, writer) :
			       uuid7_window_open(ctl, ops, rotation);
	}
	ops->unlock();
	return err;
}

/* Reserves in host order beside an open window. Takes no lock, and can fail. */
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
	/* A later window may have opened before the turn was taken. */
	return uuid7_wait_past(ops, range->turn, &view) &&
	       uuid7_window_unchanged(ctl, view.sequence);
}

/*
 * uuid7_reserve() on a host that has windows. In file order, and with no
 * window, it takes no lock and writes no more than uuid7_reserve() does.
 */
static __always_inline struct uuid7_range uuid7_window_reserve(
	struct uuid7_window_ctl *ctl, const struct uuid7_window_ops *ops,
	struct uuid7_turn_cache *cache, const struct uuid7_request *req)
{
	struct uuid7_range range;

	if (req->file_last || !uuid7_read_acquire(ctl->active)) {
		range = uuid7_reserve(ctl->newest_turn, cache, req);
		/* Taking a turn is a full barrier: see uuid7_window_open(). */
		if (req->file_last || !uuid7_read_acquire(ctl->active))
			return range;
	}
	if (uuid7_window_try_reserve(ctl, ops, req, &range))
		return range;

	/* The window is opening, or is over, or IDs are far ahead of it. */
	ops->lock();
	if (!uuid7_window_try_reserve(ctl, ops, req, &range)) {
		uuid7_window_close(ctl, ops);
		range = uuid7_reserve(ctl->newest_turn, cache, req);
	}
	ops->unlock();
	return range;
}

#endif /* UUID7_CORE_WINDOW_H */
