// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The queue of callers that wait for Snowflakes. queue.h has the model. */
#include "../queue.h"

void uuid7_queue_init(struct uuid7_queue *queue,
		      void (*wake)(struct uuid7_waiter *waiter))
{
	*queue = (struct uuid7_queue){
		.waiting = { .prev = &queue->waiting, .next = &queue->waiting },
		.offers = { .prev = &queue->offers, .next = &queue->offers },
		.late = { .prev = &queue->late, .next = &queue->late },
		.wake = wake,
	};
}

static struct uuid7_waiter *uuid7_waiter_first(const struct uuid7_waiter *head)
{
	return head->next == head ? NULL : head->next;
}

static void uuid7_waiter_append(struct uuid7_waiter *head,
				struct uuid7_waiter *waiter)
{
	waiter->prev = head->prev;
	waiter->next = head;
	head->prev->next = waiter;
	head->prev = waiter;
}

/* Takes the waiter out of the queue, and gives up any share that it has. */
void uuid7_queue_leave(struct uuid7_queue *queue, struct uuid7_waiter *waiter)
{
	if (waiter->next) {
		waiter->prev->next = waiter->next;
		waiter->next->prev = waiter->prev;
		waiter->next = NULL;
	}
	queue->promised -= waiter->share;
	queue->late_count -= waiter->late;
	waiter->share = 0;
	waiter->late = false;
}

/* Returns how many IDs of @unit are promised to nobody. */
static __u64 uuid7_queue_spare(const struct uuid7_queue *queue,
			       const struct uuid7_unit *unit)
{
	return unit->left - uuid7_min(unit->left, queue->promised);
}

/* Returns the most that @waiter can get at once under the current layout. */
static __u32 uuid7_waiter_limit(const struct uuid7_waiter *waiter,
				const struct uuid7_flake *flake)
{
	return uuid7_min(waiter->want,
			 uuid7_layout_quantum(&flake->grant.layout));
}

static __u64 uuid7_unit_ns(const struct uuid7_flake *flake)
{
	return (__u64)flake->grant.layout.unit_ms * UUID7_NS_PER_MS;
}

/* Promises @share IDs until @expiry_ns to @waiter, which is on no list. */
static void uuid7_queue_offer(struct uuid7_queue *queue,
			      struct uuid7_waiter *waiter, __u32 share,
			      __u64 expiry_ns, bool late)
{
	waiter->share = share;
	waiter->expiry_ns = expiry_ns;
	waiter->late = late;
	queue->promised += share;
	queue->late_count += late;
	uuid7_waiter_append(late ? &queue->late : &queue->offers, waiter);
}

/*
 * Marks as late the waiters that have not come for their shares. Then drops the
 * late ones whose second is over, and the oldest if there are too many.
 */
static void uuid7_queue_expire(struct uuid7_queue *queue,
			       const struct uuid7_flake *flake, __u64 now_ns)
{
	__u64 most = uuid7_layout_capacity(&flake->grant.layout) /
		     UUID7_FLAKE_SHARES;
	struct uuid7_waiter *waiter;

	while ((waiter = uuid7_waiter_first(&queue->offers)) &&
	       waiter->expiry_ns <= now_ns) {
		uuid7_queue_leave(queue, waiter);
		waiter->want = 1;
		uuid7_queue_offer(queue, waiter, 1,
				  now_ns + UUID7_QUEUE_LATE_NS, true);
	}
	while ((waiter = uuid7_waiter_first(&queue->late)) &&
	       (waiter->expiry_ns <= now_ns || queue->late_count > most))
		uuid7_queue_leave(queue, waiter);
}

/*
 * uuid7_flake_unit(), allowing for promises. While IDs are ahead of the clock,
 * a unit lasts until it is used up. If all its remaining IDs are promised,
 * treat it as used up. Otherwise, waiters that never come back would keep the
 * next unit from opening.
 */
static int uuid7_queue_unit(const struct uuid7_queue *queue,
			    const struct uuid7_flake *flake,
			    const struct uuid7_clock *clock,
			    struct uuid7_unit *unit)
{
	struct uuid7_flake spent;

	if (!uuid7_flake_granted(flake) || flake->unit.left > queue->promised ||
	    uuid7_flake_wait_ns(flake, clock))
		return uuid7_flake_unit(flake, clock, unit);
	spent = *flake;
	spent.unit.left = 0;
	return uuid7_flake_unit(&spent, clock, unit);
}

/*
 * Shares out the IDs that the current unit has to spare, and wakes those who
 * get some. If requests are being refused, it wakes every waiter, so that each
 * learns the error. Sets @unit and returns as uuid7_flake_unit() does.
 */
int uuid7_queue_serve(struct uuid7_queue *queue,
		      const struct uuid7_flake *flake,
		      const struct uuid7_clock *clock, struct uuid7_unit *unit)
{
	__u64 expiry_ns = clock->boot_ns + 2 * uuid7_unit_ns(flake);
	struct uuid7_waiter *waiter;
	int err;

	uuid7_queue_expire(queue, flake, clock->boot_ns);
	err = uuid7_queue_unit(queue, flake, clock, unit);
	while ((waiter = uuid7_waiter_first(&queue->waiting))) {
		__u64 spare = err ? 0 : uuid7_queue_spare(queue, unit);
		__u32 share = uuid7_min(uuid7_waiter_limit(waiter, flake),
					spare);

		if (!err && !spare)
			break;
		uuid7_queue_leave(queue, waiter);
		if (share)
			uuid7_queue_offer(queue, waiter, share, expiry_ns,
					  false);
		queue->wake(waiter);
	}
	return err;
}

/*
 * Returns the time until the queue must be served again, or 0 if nobody waits.
 */
__u64 uuid7_queue_wait_ns(const struct uuid7_queue *queue,
			  const struct uuid7_flake *flake,
			  const struct uuid7_clock *clock)
{
	const struct uuid7_layout *layout = &flake->grant.layout;
	__u64 wait_ns, past_ms;

	if (!uuid7_flake_granted(flake) || !uuid7_waiter_first(&queue->waiting))
		return 0;
	wait_ns = uuid7_flake_wait_ns(flake, clock);
	if (wait_ns)
		return wait_ns;
	/*
	 * A unit is available, but all its IDs are promised. Wait for the next.
	 */
	if (clock->wall_ms < layout->epoch_ms)
		return uuid7_unit_ns(flake);
	past_ms = clock->wall_ms -
		  uuid7_layout_round_down(layout, clock->wall_ms);
	return uuid7_unit_ns(flake) - past_ms * UUID7_NS_PER_MS -
	       clock->wall_ns;
}

/**
 * uuid7_queue_ask() - find how many IDs a caller may take now
 * @queue: the queue
 * @flake: the generator
 * @clock: the time
 * @waiter: the caller, with its @want set to 1 or more
 * @unit: set as by uuid7_flake_unit()
 *
 * Return: the count; 0 if the caller is now in the queue and will be
 * woken; or the negative errno of a refusal.
 */
int uuid7_queue_ask(struct uuid7_queue *queue, const struct uuid7_flake *flake,
		    const struct uuid7_clock *clock,
		    struct uuid7_waiter *waiter, struct uuid7_unit *unit)
{
	__u32 want = uuid7_waiter_limit(waiter, flake);
	__u64 count;
	int err;

	err = uuid7_queue_serve(queue, flake, clock, unit);
	/*
	 * Serving may have marked this waiter late and cut its wish to one ID.
	 */
	waiter->want = want;
	if (err) {
		uuid7_queue_leave(queue, waiter);
		return err;
	}
	count = uuid7_min(waiter->share + uuid7_queue_spare(queue, unit),
			  unit->left);
	if (count)
		return uuid7_min(count, want);
	/* A share from before a change of layout may have no IDs behind it. */
	if (waiter->share)
		uuid7_queue_leave(queue, waiter);
	if (!waiter->next)
		uuid7_waiter_append(&queue->waiting, waiter);
	return 0;
}

/*
 * Takes as many IDs into @range as uuid7_queue_ask() allows. Returns 0, -EAGAIN
 * if the caller is now in the queue, or the negative errno of a refusal.
 */
int uuid7_queue_take(struct uuid7_queue *queue, struct uuid7_flake *flake,
		     const struct uuid7_clock *clock,
		     struct uuid7_waiter *waiter, __u8 random,
		     struct uuid7_flake_range *range)
{
	struct uuid7_unit unit;
	int count = uuid7_queue_ask(queue, flake, clock, waiter, &unit);

	if (count <= 0)
		return count ? count : -EAGAIN;
	/*
	 * Scattering skips sequence numbers, so do it only if none are
	 * promised.
	 */
	if (!queue->promised)
		uuid7_flake_scatter(flake, &unit, random);
	uuid7_queue_leave(queue, waiter);
	*range = uuid7_flake_take(flake, &unit, count);
	/* What the caller left of its share goes to the next waiter. */
	uuid7_queue_serve(queue, flake, clock, &unit);
	return 0;
}
