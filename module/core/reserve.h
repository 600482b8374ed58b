/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Reserving a run of IDs.
 *
 * One shared word holds the newest turn. Each turn is handed out once, to one
 * cursor, which then numbers IDs inside it; the module has a cursor for each
 * CPU. That makes IDs unique. A cursor goes on with its turn only while no ID
 * that must sort earlier can have a newer one, and that puts IDs in order.
 * Neither rests on the clock, which only raises the word.
 *
 * Runs leave the lowest UUID7_WRITERS counts of every turn to the callers that
 * make their own IDs: see window.h.
 */
#ifndef UUID7_CORE_RESERVE_H
#define UUID7_CORE_RESERVE_H

#include <linux/uuid7.h>

#include "id.h"

#define UUID7_RANGE_MAX	     4096U
#define UUID7_RANGE_COUNTERS (UUID7_TURN_COUNTERS - UUID7_WRITERS)

/* The random bits that a reservation uses: the low ones of its @random. */
#define UUID7_RESERVE_RANDOM_BITS 24

/* Serves one caller at a time, and starts all zero. */
struct uuid7_turn_cache {
	__u64 turn;
	__u32 left; /* how many of the turn's counts are unused: the highest */
};

/**
 * struct uuid7_request - what to reserve
 * @now: the wall clock, as a turn
 * @hold: in file order, how far a turn may lag @now
 * @file_last: in file order, the newest turn that the file has used; NULL asks
 *	for host order
 * @nr: 1 to UUID7_RANGE_MAX
 * @random: fresh bits, which spread hosts over the tiebreaks and counts
 */
struct uuid7_request {
	__u64 now;
	__u64 hold;
	struct uuid7_atomic64 *file_last;
	__u32 nr;
	__u32 random;
};

/*
 * Takes a turn above both the shared word and @now. When it is the clock that
 * moves the word, the turn gets a random tiebreak in the lower half of the
 * range. That leaves room for 127 more turns before they spill into the time.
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

/* Where a run starts in a new turn: at random, with room for all of it. */
static inline __u32 uuid7_first_counter(const struct uuid7_request *req)
{
	__u32 starts = UUID7_RANGE_COUNTERS - req->nr + 1;
	__u32 pick = req->random >> 7 & 0x1ffff;

	return UUID7_WRITERS + (pick * starts >> 17);
}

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
