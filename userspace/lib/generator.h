/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Making IDs from a slot. Both back ends take the same steps:
 *
 *   read the clock
 *   lock a slot
 *   if its cache does not hold for the reading, refresh the cache
 *   turn the reading into a turn, write the IDs, and unlock
 *
 * Every check that can fail is made in the refresh, which also works out for how
 * long its answers hold. That is 250 us by default, so most calls only compare the
 * reading with that range. window.c and fallback.c each have their own clock and
 * their own refresh.
 */
#ifndef UUID7_GENERATOR_H
#define UUID7_GENERATOR_H

#include <uuid7.h>

#include "slot.h"

#pragma GCC visibility push(hidden)

static __always_inline bool uuid7_cache_holds(const struct uuid7_cache *cache,
					      uint64_t now_ns)
{
	return now_ns >= cache->from_ns && now_ns < cache->until_ns;
}

/* Caches the millisecond that @wall_ns lies in. Returns how much of it is left. */
static __always_inline uint32_t uuid7_cache_set_ms(struct uuid7_cache *cache,
						   uint64_t wall_ns)
{
	uint64_t ms = uuid7_div(wall_ns, UUID7_NS_PER_MS);

	cache->ms_start_ns = ms * UUID7_NS_PER_MS;
	cache->ms_turn = ms << UUID7_TURN_MS_SHIFT;
	return (ms + 1) * UUID7_NS_PER_MS - wall_ns;
}

/*
 * Returns uuid7_turn_of_ns(@wall_ns) for a time in the cached millisecond, with
 * one multiplication in place of two divisions.
 */
static __always_inline uint64_t
uuid7_cache_turn(const struct uuid7_cache *cache, uint64_t wall_ns)
{
	/* Rounding this up errs by too little to reach the next whole turn. */
	const uint64_t scale = (1ULL << 54) / UUID7_NS_PER_MS + 1;

	return cache->ms_turn + ((wall_ns - cache->ms_start_ns) * scale >>
				 (54 - UUID7_TURN_MS_SHIFT));
}

/* Writes one ID with this @turn, the cached counter field and fresh random bits. */
static __always_inline void uuid7_write_id(struct uuid7_slot *slot,
					   uint64_t turn, uuid7_t *id)
{
	uuid7_id_build(id->bytes, turn, slot->cache.counter,
		       uuid7_pool_take_one(&slot->pool) ^ slot->mask);
}

/* What is added to an ID's low 64 bits to get the next ID of a range. */
#define UUID7_STEP_COUNTER (1ULL << UUID7_RANDOM_BITS)
#define UUID7_STEP_TURN	   (UUID7_STEP_COUNTER << UUID7_COUNTER_BITS)

/**
 * uuid7_write_range() - write rising IDs with fresh random bits
 * @slot: the locked slot
 * @range: the first ID's turn and counter field, and how many IDs to write
 * @step: UUID7_STEP_COUNTER for IDs that share the turn, or UUID7_STEP_TURN for
 *	IDs that share the counter field and take consecutive turns
 * @ids: receives them
 */
void uuid7_write_range(struct uuid7_slot *slot, struct uuid7_range range,
		       uint64_t step, uuid7_t *ids);

#pragma GCC visibility pop

#endif /* UUID7_GENERATOR_H */
