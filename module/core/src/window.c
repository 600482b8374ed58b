// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Opening and closing windows, and handing out writers. window.h has the model.
 */
#include "../window.h"

/*
 * Stops processes from using the window, and makes an opening that is under way
 * fail. It takes no lock and reads no clock, so the timekeeper may call it.
 */
void uuid7_window_invalidate(struct uuid7_window_ctl *ctl)
{
	__u32 old;

	/*
	 * Move to the next even value. The swap is a full barrier, which pairs
	 * with the one before each reader's second look at the sequence. A
	 * reader that still saw the window has therefore read its clock before
	 * any reading that we make after this.
	 */
	do {
		old = uuid7_read_once(ctl->page->sequence);
	} while (!uuid7_compare_swap(ctl->page->sequence, old, (old | 1) + 1));
}

/*
 * Turns windows off for good, because the clock was seen to differ between
 * CPUs.
 */
void uuid7_window_stop(struct uuid7_window_ctl *ctl)
{
	/* In the other order, a window could open between the two steps. */
	uuid7_write_once(ctl->stopped, 1);
	uuid7_window_invalidate(ctl);
}

/*
 * Raises newest_turn to the last turn that a process can have used by @now_ns.
 * Needs the lock.
 *
 * It goes no further than the time at which the window was invalidated. After a
 * step back of the wall clock, for example, the window's clock map is too far
 * ahead, and following it up to the present would add to the IDs' lead.
 */
static void uuid7_window_sync(struct uuid7_window_ctl *ctl, __u64 now_ns)
{
	struct uuid7_clock_map map = uuid7_window_clock_map(ctl->page);

	now_ns = uuid7_min(now_ns, ctl->page->until_ns);
	now_ns = uuid7_min(now_ns, uuid7_atomic64_read(&ctl->invalidated_ns));
	uuid7_atomic64_max(ctl->newest_turn,
			   uuid7_turn_of_ns(uuid7_wall_ns(&map, now_ns)));
}

/*
 * Ends the window, if any, and brings newest_turn up to date. Needs the lock.
 */
void uuid7_window_close(struct uuid7_window_ctl *ctl,
			const struct uuid7_window_ops *ops)
{
	if (ops->assert_locked)
		ops->assert_locked();
	if (!ctl->active)
		return;
	/*
	 * Invalidate before reading the clock. In the other order, a process
	 * could make an ID between the two, later than the time that we sync
	 * to.
	 */
	uuid7_window_invalidate(ctl);
	uuid7_window_sync(ctl, ops->raw_ns() + UUID7_CLOSE_MARGIN_NS);
	/*
	 * Pairs with uuid7_window_reserve() and uuid7_window_newest(), which
	 * trust newest_turn as soon as they find the flag clear.
	 */
	uuid7_write_release(ctl->active, 0);
}

/*
 * Makes every writer unusable, so that processes ask for new keys. The caller
 * has invalidated the window, and keeps a new one from opening until this
 * returns.
 */
void uuid7_window_void_writers(struct uuid7_window_ctl *ctl)
{
	struct uuid7_window *page = ctl->page;
	__u32 old;

	/* The swap is a full barrier: see uuid7_window_key_generation(). */
	do {
		old = uuid7_read_once(page->key_generation);
	} while (!uuid7_compare_swap(page->key_generation, old, old + 1));
}

/*
 * Returns the generation for a new writer. Call it before drawing the writer's
 * key. In the other order, a key from before a VM fork could get the generation
 * from after it, and stay valid in both clones.
 */
__u32 uuid7_window_key_generation(const struct uuid7_window_ctl *ctl)
{
	/*
	 * Pairs with uuid7_window_void_writers(). If we see the generation from
	 * after a fork, the key is drawn with the salt from after it too.
	 */
	return uuid7_read_acquire(ctl->page->key_generation);
}

/*
 * Returns the newest turn on the host, counting IDs that processes have made.
 */
__u64 uuid7_window_newest(struct uuid7_window_ctl *ctl,
			  const struct uuid7_window_ops *ops)
{
	/* Pairs with uuid7_window_close(), as in uuid7_window_reserve(). */
	if (uuid7_read_acquire(ctl->active)) {
		ops->lock();
		if (ctl->active)
			uuid7_window_sync(ctl, ops->raw_ns());
		ops->unlock();
	}
	return uuid7_atomic64_read(ctl->newest_turn);
}

/*
 * The slow path of uuid7_window_reserve(). If a window was just opening, it is
 * open once we have the lock. Otherwise the window is over, or IDs are too far
 * ahead of it to wait for, so we close it and reserve as on a host without
 * windows.
 */
struct uuid7_range uuid7_window_reserve_locked(
	struct uuid7_window_ctl *ctl, const struct uuid7_window_ops *ops,
	struct uuid7_turn_cache *cache, const struct uuid7_request *req)
{
	struct uuid7_range range;

	ops->lock();
	if (!uuid7_window_try_reserve(ctl, ops, req, &range)) {
		uuid7_window_close(ctl, ops);
		range = uuid7_reserve(ctl->newest_turn, cache, req);
	}
	ops->unlock();
	return range;
}

/*
 * Writes a new window to the page, and makes it valid. Returns false if someone
 * has called uuid7_window_invalidate() since the even @sequence was read.
 */
static bool uuid7_window_publish(struct uuid7_window_ctl *ctl, __u32 sequence,
				 const struct uuid7_timebase *base, __u32 flags,
				 __u32 rotation)
{
	const struct uuid7_cycle_scale *counter = &base->counter;
	struct uuid7_window *page = ctl->page;
	__u64 lifetime_ns = UUID7_LIFETIME_NS;

	/*
	 * A counter above 4.29 GHz passes UUID7_CYCLES_MAX within the second.
	 */
	if (counter->mult)
		lifetime_ns = uuid7_min(lifetime_ns,
					uuid7_cycles_to_ns(counter,
							   UUID7_CYCLES_MAX));
	uuid7_atomic64_set(&ctl->invalidated_ns, UUID7_NOT_INVALIDATED);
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
	/*
	 * The swap is a full barrier, which pairs with the one after each
	 * reader's first look at the sequence. Whoever sees the odd value sees
	 * all the fields above.
	 */
	return uuid7_compare_swap(page->sequence, sequence, sequence + 1);
}

/*
 * Opens a window unless one is open. Needs the lock. Returns 0, -EAGAIN if a
 * later try may succeed, or -EOPNOTSUPP.
 */
static int uuid7_window_open(struct uuid7_window_ctl *ctl,
			     const struct uuid7_window_ops *ops, __u32 rotation)
{
	struct uuid7_window_view view;
	struct uuid7_timebase base;
	__u64 turn;
	int flags;

	if (uuid7_window_is_open(ctl, ops, &view))
		return 0;
	uuid7_window_close(ctl, ops);

	/*
	 * Read the sequence before anything that the window depends on. Whoever
	 * changes one of those things also moves the sequence, so that
	 * publishing then fails. Both loads pair with uuid7_window_update():
	 * without them, we could publish the clock's old parameters after an
	 * update.
	 */
	view.sequence = uuid7_read_acquire(ctl->page->sequence);
	if (uuid7_read_acquire(ctl->updating))
		return -EAGAIN;
	/*
	 * An update may tear this copy, but it then makes publishing fail too.
	 */
	base = uuid7_data_race(ctl->timebase);
	turn = uuid7_atomic64_read(ctl->newest_turn);
	/*
	 * Read the clock after those loads. An earlier reading could lie before
	 * the parameters' start, or far behind a turn that was taken since, and
	 * we would refuse for no reason. This barrier has no partner.
	 */
	uuid7_read_barrier();
	view.map = base.wall;
	view.now_ns = ops->raw_ns();
	flags = ops->clock_flags();
	if (uuid7_read_once(ctl->stopped))
		return -EOPNOTSUPP;
	if (flags < 0)
		return flags;
	if (view.now_ns - base.wall.from_ns > UUID7_TIMEBASE_REACH_NS)
		return -EAGAIN;
	/*
	 * IDs can be ahead of the clock for hours, and processes keep asking.
	 * Refuse them here, before we disturb the requests on other CPUs.
	 */
	if (turn > uuid7_view_turn(&view) + UUID7_WAIT_LEAD_MAX)
		return -EAGAIN;

	/*
	 * The increment is a full barrier, which pairs with
	 * uuid7_window_reserve(). Either a request took its turn before the
	 * increment, and we wait until the clock has passed that turn, or it
	 * finds the flag set. Otherwise its IDs could be ahead of the window's.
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

/* Opens a window, and gives @writer the next free number. Needs the lock. */
static int uuid7_window_add_writer(struct uuid7_window_ctl *ctl,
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
 * @ctl: the state of windows
 * @ops: the clock and the lock
 * @rotation: fresh random bits, for use if a window has to be opened
 * @writer: NULL, or a new writer whose number and lifetime are to be set
 *
 * Return: 0, or the ioctl's negative errno.
 */
int uuid7_window_request(struct uuid7_window_ctl *ctl,
			 const struct uuid7_window_ops *ops, __u32 rotation,
			 struct uuid7_writer *writer)
{
	struct uuid7_window_view view;
	int tries, err = -EAGAIN;

	/*
	 * When a window expires, every busy process asks at once. Those that
	 * come after the new one has opened need not queue for the lock.
	 */
	if (!writer && uuid7_window_is_open(ctl, ops, &view))
		return 0;
	ops->lock();
	/*
	 * Opening returns -EAGAIN if it races with an update of the timekeeper,
	 * so try twice. Reading the clock spins on the timekeeper's seqcount,
	 * which makes the second try start after that update.
	 */
	for (tries = 0; tries < 2 && err == -EAGAIN; tries++) {
		__u64 now_ns = ops->raw_ns();

		err = writer ? uuid7_window_add_writer(ctl, ops, now_ns,
						       rotation, writer) :
			       uuid7_window_open(ctl, ops, rotation);
	}
	ops->unlock();
	return err;
}
