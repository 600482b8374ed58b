/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Fair waiting for Snowflakes.
 *
 * A caller that finds nothing joins a line. When a unit has IDs again, the
 * callers at the front are each promised a share, at most a quantum, and are
 * woken. A share is a count and not a range of IDs, so order follows the order
 * of taking, and a caller that is slow to run holds up only its own share.
 *
 * A caller that does not sleep, but polls or tries again, has a place in the
 * same line. It may never return, so its share lapses.
 *
 * The caller serialises all calls. After any of them, it sees to it that
 * uuid7_queue_serve() runs again within uuid7_queue_wait_ns().
 */
#ifndef UUID7_CORE_QUEUE_H
#define UUID7_CORE_QUEUE_H

#include "snowflake.h"

/* Starts all zero, but for @polls. */
struct uuid7_waiter {
	struct uuid7_waiter *prev, *next; /* NULL when on no list */
	__u64 lapse_ns; /* on the boot clock */
	__u32 want;
	__u32 share;
	bool polls;
};

struct uuid7_queue {
	struct uuid7_waiter line; /* list head: waiting for a share */
	struct uuid7_waiter offers; /* list head: pollers with a share */
	__u64 promised; /* the sum of all shares */
	void (*wake)(struct uuid7_waiter *waiter);
};

static inline void uuid7_queue_init(struct uuid7_queue *queue,
				    void (*wake)(struct uuid7_waiter *waiter))
{
	*queue = (struct uuid7_queue){
		.line = { .prev = &queue->line, .next = &queue->line },
		.offers = { .prev = &queue->offers, .next = &queue->offers },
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
	waiter->share = 0;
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

/*
 * Shares out what the current unit has to spare. If requests are being
 * refused, wakes everyone to be told. Returns as uuid7_flake_unit() does.
 */
static inline int uuid7_queue_serve(struct uuid7_queue *queue,
				    const struct uuid7_flake *flake,
				    const struct uuid7_clock *clock,
				    struct uuid7_unit *unit)
{
	int err = uuid7_flake_unit(flake, clock, unit);
	struct uuid7_waiter *waiter;

	while ((waiter = uuid7_waiter_first(&queue->offers)) &&
	       waiter->lapse_ns <= clock->boot_ns)
		uuid7_queue_leave(queue, waiter);

	while ((waiter = uuid7_waiter_first(&queue->line))) {
		__u64 spare = err ? 0 : uuid7_queue_spare(queue, unit);

		if (!err && !spare)
			break;
		uuid7_queue_leave(queue, waiter);
		waiter->share = uuid7_min(waiter->want, spare);
		queue->promised += waiter->share;
		if (waiter->polls && waiter->share) {
			waiter->lapse_ns = clock->boot_ns +
					   2 * uuid7_unit_ns(flake);
			uuid7_waiter_append(&queue->offers, waiter);
		}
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

	if (!uuid7_waiter_first(&queue->line))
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
	__u64 count;
	int err;

	waiter->want = uuid7_min(waiter->want,
				 uuid7_layout_quantum(&flake->grant.layout));
	err = uuid7_queue_serve(queue, flake, clock, unit);
	if (err) {
		uuid7_queue_leave(queue, waiter);
		return err;
	}
	count = uuid7_min(waiter->share + uuid7_queue_spare(queue, unit),
			  unit->left);
	if (count)
		return uuid7_min(count, waiter->want);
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
