/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A fair queue for callers that wait for Snowflakes.
 *
 * A time unit has only so many IDs, and a caller that finds none joins this
 * queue. So does one that polls, or that was told to try again. When a unit has
 * IDs again, each waiter at the front is promised a share of them, at most a
 * quantum, and is woken. A share is a number of IDs and not a particular range,
 * so IDs still rise in the order in which they are taken.
 *
 * A woken waiter may be slow to come back, for example because its cgroup is
 * throttled, or may never come. After two units it counts as late. Its share
 * then shrinks to one ID, which is kept for it for a second. Late waiters
 * together hold at most an eighth of a unit. Thus they do not starve, and the
 * others keep most of each unit.
 *
 * The caller serialises all calls. After any of them, it must see that
 * uuid7_queue_serve() runs again within the time that uuid7_queue_wait_ns()
 * gives.
 */
#ifndef UUID7_CORE_QUEUE_H
#define UUID7_CORE_QUEUE_H

#include "snowflake.h"

/* How long a late waiter's one ID is kept for it. */
#define UUID7_QUEUE_LATE_NS (1000ULL * UUID7_NS_PER_MS)

/* A caller's place in the queue. It starts all zero. */
struct uuid7_waiter {
	struct uuid7_waiter *prev, *next; /* NULL when on no list */
	__u64 expiry_ns; /* when its share lapses, on the boot clock */
	__u32 want; /* how many IDs it asked for */
	__u32 share; /* how many IDs it has been promised */
	bool late;
};

struct uuid7_queue {
	struct uuid7_waiter waiting; /* head of those with no share yet */
	struct uuid7_waiter offers; /* head of those woken with a share */
	struct uuid7_waiter late; /* head of the late ones */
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
