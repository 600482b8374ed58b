/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Windows: short spans of time in which callers make their own IDs from the
 * boot clock, as struct uuid7_window describes. Those callers write nothing
 * that the module can see, so the shared word of reserve.h falls behind their
 * IDs. Three rules keep the two kinds of ID in one order:
 *
 * - A window opens only once the clock has passed the shared word. Opening
 *   moves the word first, which ends every prefetched batch.
 * - While it is open, a request in host order takes its turn from the clock
 *   too, and does not return until the clock has passed that turn.
 * - Closing raises the word above every ID that the window can have given.
 *
 * No timer closes a window. Callers stop using it when it expires or is
 * withdrawn, and whoever next needs the shared word closes it.
 */
#ifndef UUID7_CORE_WINDOW_H
#define UUID7_CORE_WINDOW_H

#include <linux/uuid7.h>

#include "reserve.h"

#define UUID7_WRITER_SPAN_NS (1000ULL * UUID7_NS_PER_MS)

/* Bounds on waiting for the clock to pass a turn. The lead is about 2 us. */
#define UUID7_WAIT_LEAD_MAX	2048
#define UUID7_WAIT_READINGS_MAX 1024

/*
 * A CPU may load the sequence a few cycles before the clock reading that comes
 * first in the program. Closing allows for that with a wide margin.
 */
#define UUID7_CLOSE_MARGIN_NS 500

/**
 * struct uuid7_host - what windows need from the kernel, or from a test
 * @boot_ns: reads the boot clock, no earlier than the loads that precede it
 * @offset_ns: the wall clock less the boot clock
 * @clock_flags: the UUID7_WINDOW_* that the clock calls for, or the negative
 *	errno with which to refuse a window
 * @lock: takes the lock that guards struct uuid7_windows
 * @unlock: releases it
 * @assert_locked: complains unless the caller holds it; may be NULL
 *
 * The host calls uuid7_windows_withdraw() whenever @offset_ns or @clock_flags
 * changes. From then on, they give the new value to whoever has read @boot_ns.
 */
struct uuid7_host {
	__u64 (*boot_ns)(void);
	__u64 (*offset_ns)(void);
	int (*clock_flags)(void);
	void (*lock)(void);
	void (*unlock)(void);
	void (*assert_locked)(void);
};

/**
 * struct uuid7_windows - the state; the host sets the first three fields, and
 *	the others start at zero
 * @newest: the shared word
 * @page: the window that callers see
 * @hold_ns: the length of a window
 * @active: set from before a window opens until the shared word covers it
 * @stopped: the clock differs between CPUs, so no window opens again
 * @opened: how many windows there have been
 * @writers: how many writers there have been. Numbers go out in rotation and
 *	all last as long, so the next one is always the first to expire.
 * @writer_until_ns: when each number is free again
 *
 * Every write needs the lock, but for those to @stopped and @page->sequence.
 */
struct uuid7_windows {
	struct uuid7_word *newest;
	struct uuid7_window *page;
	__u64 hold_ns;
	__u32 active;
	__u32 stopped;
	__u64 opened;
	__u64 writers;
	__u64 writer_until_ns[UUID7_WRITERS];
};

/*
 * Stops callers from using the window, and makes an opening that is under way
 * fail. It takes no lock and reads no clock. A full barrier.
 */
static inline void uuid7_windows_withdraw(struct uuid7_windows *windows)
{
	__u32 old;

	do {
		old = uuid7_read_once(windows->page->sequence);
	} while (!uuid7_compare_swap(windows->page->sequence, old,
				     (old | 1) + 1));
}

/* For a clock that was seen to differ between CPUs. */
static inline void uuid7_windows_stop(struct uuid7_windows *windows)
{
	uuid7_write_once(windows->stopped, 1);
	uuid7_windows_withdraw(windows);
}

/* Raises the shared word to what the window gave by @now_ns. Needs the lock. */
static inline void uuid7_windows_cover(struct uuid7_windows *windows,
				       __u64 now_ns)
{
	const struct uuid7_window *page = windows->page;

	uuid7_word_raise(windows->newest,
			 uuid7_turn_of_ns(uuid7_min(now_ns, page->until_ns) +
					  page->offset_ns));
}

/* Needs the lock. */
static inline void uuid7_windows_close(struct uuid7_windows *windows,
				       const struct uuid7_host *host)
{
	if (host->assert_locked)
		host->assert_locked();
	if (!windows->active)
		return;
	/* A caller that still saw the window read its clock before we do. */
	uuid7_windows_withdraw(windows);
	uuid7_windows_cover(windows, host->boot_ns() + UUID7_CLOSE_MARGIN_NS);
	/* Whoever sees this also sees the raised word. */
	uuid7_write_release(windows->active, 0);
}

/* Closes the window and voids every writer, for a VM fork. Needs the lock. */
static inline void uuid7_windows_void_writers(struct uuid7_windows *windows,
					      const struct uuid7_host *host)
{
	struct uuid7_window *page = windows->page;

	uuid7_windows_close(windows, host);
	/* Pairs with uuid7_windows_key_generation(). */
	uuid7_write_release(page->key_generation, page->key_generation + 1);
}

/*
 * To be read before a writer's key is drawn, so that a key from before a VM
 * fork never carries the generation from after it.
 */
static inline __u32
uuid7_windows_key_generation(const struct uuid7_windows *windows)
{
	return uuid7_read_acquire(windows->page->key_generation);
}

/* The newest turn on the host, counting the IDs that callers have made. */
static inline __u64 uuid7_windows_newest(struct uuid7_windows *windows,
					 const struct uuid7_host *host)
{
	if (uuid7_read_acquire(windows->active)) {
		host->lock();
		if (windows->active)
			uuid7_windows_cover(windows, host->boot_ns());
		host->unlock();
	}
	return uuid7_word_read(windows->newest);
}

/* A window that was open at @now_ns. */
struct uuid7_window_view {
	__u32 sequence;
	__u64 offset_ns;
	__u64 now_ns;
};

static inline bool uuid7_windows_unchanged(const struct uuid7_windows *windows,
					   __u32 sequence)
{
	uuid7_read_barrier();
	return uuid7_read_once(windows->page->sequence) == sequence;
}

/* Returns whether a window is open now. Takes no lock. */
static inline bool uuid7_windows_view(struct uuid7_windows *windows,
				      const struct uuid7_host *host,
				      struct uuid7_window_view *view)
{
	const struct uuid7_window *page = windows->page;
	__u64 from_ns, until_ns;

	view->sequence = uuid7_read_acquire(page->sequence);
	if (!(view->sequence & 1))
		return false;
	from_ns = uuid7_read_once(page->from_ns);
	until_ns = uuid7_read_once(page->until_ns);
	view->offset_ns = uuid7_read_once(page->offset_ns);
	view->now_ns = host->boot_ns();
	if (!uuid7_windows_unchanged(windows, view->sequence))
		return false;
	/* The opener read @from_ns before this CPU read its own clock. */
	if (view->now_ns < from_ns) {
		uuid7_windows_stop(windows);
		return false;
	}
	return view->now_ns < until_ns;
}

/* Returns false, and soon, if the clock is far behind @turn or stands still. */
static inline bool uuid7_wait_past(const struct uuid7_host *host, __u64 turn,
				   struct uuid7_window_view *view)
{
	int readings;

	for (readings = 0; readings < UUID7_WAIT_READINGS_MAX; readings++) {
		__u64 now;

		view->now_ns = host->boot_ns();
		now = uuid7_turn_of_ns(view->now_ns + view->offset_ns);
		if (now > turn)
			return true;
		if (turn - now > UUID7_WAIT_LEAD_MAX)
			break;
	}
	return false;
}

/* Fails if the window was withdrawn since @view's sequence was read. */
static inline bool uuid7_windows_publish(struct uuid7_windows *windows,
					 const struct uuid7_window_view *view,
					 __u32 flags, __u32 rotation)
{
	struct uuid7_window *page = windows->page;

	uuid7_write_once(page->flags, flags);
	uuid7_write_once(page->from_ns, view->now_ns);
	uuid7_write_once(page->until_ns, view->now_ns + windows->hold_ns);
	uuid7_write_once(page->offset_ns, view->offset_ns);
	uuid7_write_once(page->rotation, rotation);
	return uuid7_compare_swap(page->sequence, view->sequence,
				  view->sequence + 1);
}

/* Opens a window unless one is open. Needs the lock. */
static inline int uuid7_windows_open(struct uuid7_windows *windows,
				     const struct uuid7_host *host,
				     __u32 rotation)
{
	struct uuid7_window_view view;
	__u64 turn;
	int flags;

	if (uuid7_windows_view(windows, host, &view))
		return 0;
	uuid7_windows_close(windows, host);

	/* First, so that a change to anything read below fails the opening. */
	view.sequence = uuid7_read_acquire(windows->page->sequence);
	turn = uuid7_word_read(windows->newest);
	view.now_ns = host->boot_ns();
	uuid7_read_barrier();
	view.offset_ns = host->offset_ns();
	flags = host->clock_flags();
	if (uuid7_read_once(windows->stopped))
		return -EOPNOTSUPP;
	if (flags < 0)
		return flags;
	/* Leave prefetched batches alone if no window can come of it. */
	if (turn > uuid7_turn_of_ns(view.now_ns + view.offset_ns) +
			   UUID7_WAIT_LEAD_MAX)
		return -EAGAIN;

	/*
	 * Pairs with uuid7_windows_reserve(): a request either took its turn
	 * before this increment, and is waited for, or finds @active set.
	 */
	uuid7_write_once(windows->active, 1);
	turn = uuid7_word_inc(windows->newest);
	if (!uuid7_wait_past(host, turn, &view) ||
	    !uuid7_windows_publish(windows, &view, flags, rotation)) {
		uuid7_write_release(windows->active, 0);
		return -EAGAIN;
	}
	uuid7_write_once(windows->opened, windows->opened + 1);
	return 0;
}

/* Opens a window and hands out the next number. Needs the lock. */
static inline int uuid7_windows_add_writer(struct uuid7_windows *windows,
					   const struct uuid7_host *host,
					   __u32 rotation,
					   struct uuid7_writer *writer)
{
	__u32 number = windows->writers & (UUID7_WRITERS - 1);
	__u64 now_ns = host->boot_ns();
	int err;

	if (now_ns < windows->writer_until_ns[number])
		return -EBUSY;
	err = uuid7_windows_open(windows, host, rotation);
	if (err)
		return err;
	writer->number = number;
	writer->from_ns = now_ns;
	writer->until_ns = now_ns + UUID7_WRITER_SPAN_NS;
	windows->writer_until_ns[number] = writer->until_ns;
	uuid7_write_once(windows->writers, windows->writers + 1);
	return 0;
}

/**
 * uuid7_windows_request() - serve UUID7_IOC_WINDOW
 * @windows: the state
 * @host: the clock and the lock
 * @rotation: fresh random bits
 * @writer: NULL, or a new writer whose number and span are to be set
 *
 * Return: 0, or the ioctl's negative errno.
 */
static inline int uuid7_windows_request(struct uuid7_windows *windows,
					const struct uuid7_host *host,
					__u32 rotation,
					struct uuid7_writer *writer)
{
	struct uuid7_window_view view;
	int err;

	/* When a window expires, every busy writer asks at once. */
	if (!writer && uuid7_windows_view(windows, host, &view))
		return 0;
	host->lock();
	if (writer)
		err = uuid7_windows_add_writer(windows, host, rotation, writer);
	else
		err = uuid7_windows_open(windows, host, rotation);
	host->unlock();
	return err;
}

/* Reserves in host order beside an open window. Takes no lock, and can fail. */
static inline bool uuid7_windows_try_reserve(struct uuid7_windows *windows,
					     const struct uuid7_host *host,
					     const struct uuid7_request *req,
					     struct uuid7_run *run)
{
	struct uuid7_window_view view;

	if (!uuid7_windows_view(windows, host, &view))
		return false;
	run->turn = uuid7_turn_take(
		windows->newest, uuid7_turn_of_ns(view.now_ns + view.offset_ns),
		0);
	run->first = uuid7_first_count(req);
	run->count = req->count;
	/* Callers' own IDs will overtake the batch: it must not look newest. */
	if (req->private)
		uuid7_word_inc(windows->newest);
	/* A later window may have opened before the turn was taken. */
	return uuid7_wait_past(host, run->turn, &view) &&
	       uuid7_windows_unchanged(windows, view.sequence);
}

/*
 * uuid7_reserve() on a host that has windows. In file order, and with no
 * window, it takes no lock and writes no more than uuid7_reserve() does.
 */
static __always_inline struct uuid7_run uuid7_windows_reserve(
	struct uuid7_windows *windows, const struct uuid7_host *host,
	struct uuid7_cursor *cursor, const struct uuid7_request *req)
{
	struct uuid7_run run;

	if (req->file_last || !uuid7_read_acquire(windows->active)) {
		run = uuid7_reserve(windows->newest, cursor, req);
		/* Taking a turn is a full barrier: see uuid7_windows_open(). */
		if (req->file_last || !uuid7_read_acquire(windows->active))
			return run;
	}
	if (uuid7_windows_try_reserve(windows, host, req, &run))
		return run;

	/* The window is opening, or is over, or IDs are far ahead of it. */
	host->lock();
	if (!uuid7_windows_try_reserve(windows, host, req, &run)) {
		uuid7_windows_close(windows, host);
		run = uuid7_reserve(windows->newest, cursor, req);
	}
	host->unlock();
	return run;
}

#endif /* UUID7_CORE_WINDOW_H */
