/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Fair waiting for Snowflakes.
 *
 * A caller that finds nothing joins a line. When a unit has IDs again, the
 * callers at the front are each promised a share, at most a quantum, and are
 * woken. A share is a count and not a range of IDs, so order follows the order
 * of taking. A caller that polls or tries again waits in the same line.
 *
 * A woken caller may be throttled, or never return. So after two units its
 * share shrinks to one ID, which is kept for a second. Such late callers hold
 * at most a quantum between them: they neither starve nor stall the rest.
 *
 * The caller serialises all calls. After any of them, it sees to it that
 * uuid7_queue_serve() runs again within uuid7_queue_wait_ns().
 */
#ifndef UUID7_CORE_QUEUE_H
#define UUID7_CORE_QUEUE_H

#include "snowflake.h"

#define UUID7_QUEUE_LATE_NS (1000ULL * UUID7_NS_PER_MS)

/* Starts all zero. */
struct uuid7_waiter {
	struct uuid7_waiter *prev, *next; /* NULL when on no list */
	__u64 lapse_ns; /* on the boot clock */
	__u32 want;
	__u32 share;
	bool late;
};

struct uuid7_queue {
	struct uuid7_waiter line; /* list head: waiting for a share */
	struct uuid7_waiter offers; /* list head: woken, with a share */
	struct uuid7_waiter late; /* list head: with a share of one */
	__u32 late_count;
	__u64 promised; /* the sum of all shares */
	void (*wake)(struct uuid7_waiter *waiter);
};

static inline void uuid7_queue_init(struct uuid7_queue *queue,
				    void (*wake)(struct uuid7_waiter *waiter))
{
	*queue = (struct uuid7_queue){
		.line = { .prev = &queue->line, .next = &queue->line },
		.offers = { .prev = &queue->offers, .next = &queue->offers },
		.late = { .prev = &queue->late, .next = &queue->late },
		.wake = wake,
	};
}

static inline struct uuid7_waiter *
uuid7_waiter_first(const struct uuid7_waiter *head)
{
	return head->next == head ? NULL : head->next;
}

static inline void uuid7_waiter_append(struct uuid7_waiter *head,
				       struct uuid7_waiter *waiter)
{
	waiter->prev = head->prev;
	waiter->next = head;
	head->prev->next = waiter;
	head->prev = waiter;
}

/* Gives up the waiter's place or share, if it has one. */
static inline void uuid7_queue_leave(struct uuid7_queue *queue,
				     struct uuid7_waiter *waiter)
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

static inline __u64 uuid7_queue_spare(const struct uuid7_queue *queue,
				      const struct uuid7_unit *unit)
{
	return unit->left - uuid7_min(unit->left, queue->promised);
}

static inline __u64 uuid7_unit_ns(const struct uuid7_flake *flake)
{
	return (__u64)flake->grant.layout.unit_ms * UUID7_NS_PER_MS;
}

static inline void uuid7_queue_offer(struct uuid7_queue *queue,
				     struct uuid7_waiter *waiter, __u32 share,
				     __u64 lapse_ns, bool late)
{
	waiter->share = share;
	waiter->lapse_ns = lapse_ns;
	waiter->late = late;
	queue->promised += share;
	queue->late_count += late;
	uuid7_waiter_append(late ? &queue->late : &queue->offers, waiter);
}

static inline void uuid7_queue_lapse(struct uuid7_queue *queue,
				     const struct uuid7_flake *flake,
				     __u64 now_ns)
{
	__u64 most = uuid7_layout_capacity(&flake->grant.layout) /
		     UUID7_FLAKE_SHARES;
	struct uuid7_waiter *waiter;

	while ((waiter = uuid7_waiter_first(&queue->offers)) &&
	       waiter->lapse_ns <= now_ns) {
		uuid7_queue_leave(queue, waiter);
		waiter->want = 1;
		uuid7_queue_offer(queue, waiter, 1,
				  now_ns + UUID7_QUEUE_LATE_NS, true);
	}
	while ((waiter = uuid7_waiter_first(&queue->late)) &&
	       (waiter->lapse_ns <= now_ns || queue->late_count > most))
		uuid7_queue_leave(queue, waiter);
}

/*
 * As uuid7_flake_unit(). Ahead of the clock, a unit lasts until it is used up,
 * so one whose rest is all promised must not keep the next from opening.
 */
static inline int uuid7_queue_unit(const struct uuid7_queue *queue,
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
 * Shares out what the current unit has to spare. If requests are being
 * refused, wakes everyone to be told. Returns as uuid7_flake_unit() does.
 */
static inline int uuid7_queue_serve(struct uuid7_queue *queue,
				    const struct uuid7_flake *flake,
				    const struct uuid7_clock *clock,
				    struct uuid7_unit *unit)
{
	__u64 lapse_ns = clock->boot_ns + 2 * uuid7_unit_ns(flake);
	struct uuid7_waiter *waiter;
	int err;

	uuid7_queue_lapse(queue, flake, clock->boot_ns);
	err = uuid7_queue_unit(queue, flake, clock, unit);
	while ((waiter = uuid7_waiter_first(&queue->line))) {
		__u64 spare = err ? 0 : uuid7_queue_spare(queue, unit);

		if (!err && !spare)
			break;
		uuid7_queue_leave(queue, waiter);
		if (spare)
			uuid7_queue_offer(queue, waiter,
					  uuid7_min(waiter->want, spare),
					  lapse_ns, false);
		queue->wake(waiter);
	}
	return err;
}

/* The time until the line should be served again, or 0 if it is empty. */
static inline __u64 uuid7_queue_wait_ns(const struct uuid7_queue *queue,
					const struct uuid7_flake *flake,
					const struct uuid7_clock *clock)
{
	const struct uuid7_layout *layout = &flake->grant.layout;
	__u64 wait_ns, past_ms;

	if (!uuid7_flake_granted(flake) || !uuid7_waiter_first(&queue->line))
		return 0;
	wait_ns = uuid7_flake_wait_ns(flake, clock);
	if (wait_ns)
		return wait_ns;
	/* A unit is to be had, but is all promised: wait for the one after. */
	if (clock->wall_ms < layout->epoch_ms)
		return uuid7_unit_ns(flake);
	past_ms = clock->wall_ms -
		  uuid7_layout_round_down(layout, clock->wall_ms);
	return uuid7_unit_ns(flake) - past_ms * UUID7_NS_PER_MS -
	       clock->wall_ns;
}

/**
 * uuid7_queue_ask() - find how many IDs a caller may take now
 * @queue: the line
 * @flake: the generator
 * @clock: the time
 * @waiter: the caller, with its @want set to 1 or more
 * @unit: set as by uuid7_flake_unit()
 *
 * Return: the count; 0 if the caller now has a place in the line and will be
 * woken; or the negative errno of a refusal.
 */
static inline int uuid7_queue_ask(struct uuid7_queue *queue,
				  const struct uuid7_flake *flake,
				  const struct uuid7_clock *clock,
				  struct uuid7_waiter *waiter,
				  struct uuid7_unit *unit)
{
	__u32 want = uuid7_min(waiter->want,
			       uuid7_layout_quantum(&flake->grant.layout));
	__u64 count;
	int err;

	waiter->want = want;
	err = uuid7_queue_serve(queue, flake, clock, unit);
	/* If its own share has just lapsed, the caller is back all the same. */
	waiter->want = want;
	if (err) {
		uuid7_queue_leave(queue, waiter);
		return err;
	}
	count = uuid7_min(waiter->share + uuid7_queue_spare(queue, unit),
			  unit->left);
	if (count)
		return uuid7_min(count, want);
	/* Another layout's share can outlive its unit. */
	if (waiter->share)
		uuid7_queue_leave(queue, waiter);
	if (!waiter->next)
		uuid7_waiter_append(&queue->line, waiter);
	return 0;
}

/*
 * Asks, and takes what is allowed into @run. Returns 0, -EAGAIN if the caller
 * has to wait, or the negative errno of a refusal.
 */
static inline int uuid7_queue_take(struct uuid7_queue *queue,
				   struct uuid7_flake *flake,
				   const struct uuid7_clock *clock,
				   struct uuid7_waiter *waiter, __u8 random,
				   struct uuid7_flake_run *run)
{
	struct uuid7_unit unit;
	int count = uuid7_queue_ask(queue, flake, clock, waiter, &unit);

	if (count <= 0)
		return count ? count : -EAGAIN;
	/* Skipping numbers costs nothing only while nobody waits for them. */
	if (!queue->promised)
		uuid7_flake_scatter(flake, &unit, random);
	uuid7_queue_leave(queue, waiter);
	*run = uuid7_flake_take(flake, &unit, count);
	/* What the caller left of its share goes to the next in line. */
	uuid7_queue_serve(queue, flake, clock, &unit);
	return 0;
}

#endif /* UUID7_CORE_QUEUE_H */
