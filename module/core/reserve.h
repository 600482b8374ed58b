/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Reserving a range of IDs, which is what makes them unique and puts them in
 * order.
 *
 * The host has one 64-bit atomic, newest_turn: the newest turn that has been
 * handed out. Taking a turn raises it to the clock or, if the clock is not
 * ahead of it, by one. Turns therefore rise even when the clock steps back, and
 * each is handed out once.
 *
 * A turn has room for thousands of IDs. So each CPU keeps its last turn in a
 * turn cache, and numbers further IDs within it without writing to newest_turn.
 * In host order, a CPU may reuse its turn only while that is still the newest
 * on the host. If CPU 1 has since taken turn 8, an ID from CPU 0's turn 7 would
 * sort before CPU 1's, so CPU 0 must take turn 9. In file order, the turn only
 * has to be as new as the last one that the same open file used.
 *
 * The lowest UUID7_WRITERS counter values of every turn are left to processes
 * that make their own IDs; see window.h.
 */
#ifndef UUID7_CORE_RESERVE_H
#define UUID7_CORE_RESERVE_H

#include <linux/uuid7.h>

#include "id.h"

/*
 * The most IDs in a range, and how many counter values a turn has for ranges.
 */
#define UUID7_RANGE_MAX	     4096U
#define UUID7_RANGE_COUNTERS (UUID7_TURN_COUNTERS - UUID7_WRITERS)

/* A reservation uses this many of the low bits of its request's @random. */
#define UUID7_RESERVE_RANDOM_BITS 24

/*
 * The turn that a CPU took last. It starts all zero, and serves one caller at a
 * time.
 */
struct uuid7_turn_cache {
	__u64 turn;
	__u32 left; /* the turn's highest @left counter values are unused */
};

/**
 * struct uuid7_request - what to reserve
 * @now: the wall clock, as a turn
 * @hold: in file order, how many turns a cached one may be behind @now
 * @file_last: in file order, the newest turn that the file has used; NULL asks
 *	for host order
 * @nr: how many IDs, from 1 to UUID7_RANGE_MAX
 * @random: fresh random bits. They choose the tiebreak and the first counter
 *	value of a new turn, so that different hosts seldom use the same ones.
 */
struct uuid7_request {
	__u64 now;
	__u64 hold;
	struct uuid7_atomic64 *file_last;
	__u32 nr;
	__u32 random;
};

/*
 * Takes a new turn, which is above *@newest_turn and above @now.
 *
 * If the clock is ahead of the newest turn, the new one gets a random tiebreak
 * from 1 to 128. That leaves room for at least 127 more turns before the
 * tiebreak carries into the time, which would put IDs ahead of the clock.
 */
static inline __u64 uuid7_turn_take(struct uuid7_atomic64 *newest_turn,
				    __u64 now, __u32 random)
{
	__u64 first = now + (random & 0x7f) + 1;
	__u64 old = uuid7_atomic64_read(newest_turn);

	while (old < now) {
		if (uuid7_atomic64_try_cmpxchg(newest_turn, &old, first))
			return first;
	}
	return uuid7_atomic64_inc(newest_turn);
}

/*
 * Picks the first counter value in a new turn, with room for the whole range.
 */
static inline __u32 uuid7_first_counter(const struct uuid7_request *req)
{
	__u32 starts = UUID7_RANGE_COUNTERS - req->nr + 1;
	__u32 pick = req->random >> 7 & 0x1ffff;

	return UUID7_WRITERS + (pick * starts >> 17);
}

/*
 * Whether the cached turn has room for the request, and is new enough for it.
 */
static inline bool
uuid7_turn_cache_usable(const struct uuid7_turn_cache *cache,
			const struct uuid7_atomic64 *newest_turn,
			const struct uuid7_request *req)
{
	if (cache->left < req->nr)
		return false;
	if (req->file_last)
		return cache->turn + req->hold >= req->now &&
		       cache->turn >= uuid7_atomic64_read(req->file_last);
	return cache->turn >= req->now &&
	       cache->turn >= uuid7_atomic64_read(newest_turn);
}

/*
 * Reserves the IDs that @req asks for, in the cached turn or else in a new one.
 */
static __always_inline struct uuid7_range
uuid7_reserve(struct uuid7_atomic64 *newest_turn,
	      struct uuid7_turn_cache *cache, const struct uuid7_request *req)
{
	struct uuid7_range range = { .nr = req->nr };

	if (!uuid7_turn_cache_usable(cache, newest_turn, req)) {
		cache->turn = uuid7_turn_take(newest_turn, req->now,
					      req->random);
		cache->left = UUID7_TURN_COUNTERS - uuid7_first_counter(req);
	}
	range.turn = cache->turn;
	range.first = UUID7_TURN_COUNTERS - cache->left;
	cache->left -= req->nr;
	if (req->file_last)
		uuid7_atomic64_max(req->file_last, range.turn);
	return range;
}

#endif /* UUID7_CORE_RESERVE_H */
