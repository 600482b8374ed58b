/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Fair waiting for Snowflakes.
 *
 * A caller that finds no IDs joins a queue. When a time unit has IDs again, the
 * waiters at the front are each promised a share of it, at most a quantum, and
 * are woken. A share is a count and not a range of IDs, so IDs still rise in the
 * order in which they are taken. A caller that polls or tries again waits in the
 * same queue.
 *
 * A woken waiter may be throttled, or never come back. So after two units it
 * counts as late, and its share shrinks to one ID, which is kept for a second.
 * Late waiters hold at most a quantum between them, so they neither starve nor
 * hold up the rest.
 *
 * The caller serialises all calls. After any of them, it makes sure that
 * uuid7_queue_serve() runs again within uuid7_queue_wait_ns().
 */
#ifndef UUID7_CORE_QUEUE_H
#define UUID7_CORE_QUEUE_H

#include "snowflake.h"

#define UUID7_QUEUE_LATE_NS (1000ULL * UUID7_NS_PER_MS)

/* Starts all zero. */
struct uuid7_waiter {
	struct uuid7_waiter *prev, *next; /* NULL when on no list */
	__u64 expiry_ns; /* of the share, on the boot clock */
	__u32 want;
	__u32 share; /* how many IDs it has been promised */
	bool late;
};

struct uuid7_queue {
	struct uuid7_waiter waiting; /* list head: with no share yet */
	struct uuid7_waiter offers; /* list head: woken, with a share */
	struct uuid7_waiter late; /* list head: with a share of one */
	__u32 late_count;
	__u64 promised; /* the sum of all shares */
	void (*wake)(struct uuid7_waiter *waiter);
};

void uuid7_queue_init(struct uuid7_queue *queue,
		      void (*wake)(struct uuid7_waiter *waiter));
void uuid7_queue_leave(struct uuid7_queue *queue, struct uuid7_waiter *waiter);
int uuid7_queue_serve(struct uuid7_queue *queue,
		      const struct uuid7_flake *flake,
		      const struct uuid7_clock *clock, struct uuid7_unit *unit);
__u64 uuid7_queue_wait_ns(const struct uuid7_queue *queue,
			  const struct uuid7_flake *flake,
			  const struct uuid7_clock *clock);
int uuid7_queue_ask(struct uuid7_queue *queue, const struct uuid7_flake *flake,
		    const struct uuid7_clock *clock,
		    struct uuid7_waiter *waiter, struct uuid7_unit *unit);
int uuid7_queue_take(struct uuid7_queue *queue, struct uuid7_flake *flake,
		     const struct uuid7_clock *clock,
		     struct uuid7_waiter *waiter, __u8 random,
		     struct uuid7_flake_range *range);

#endif /* UUID7_CORE_QUEUE_H */
