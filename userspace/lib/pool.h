/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A pool of random bytes, which ChaCha20 refills.
 *
 * The last 32 bytes of each keystream are never handed out. They are the key of
 * the next keystream, so a refill overwrites the key that it used. The other bytes
 * go out from the end towards the start, in units of one ID's five.
 *
 * A pool lies in a slot, and a fork from a signal handler can zero it between any
 * two instructions; see slot.h. So each function reads @left only once. Otherwise
 * it could test one value and subtract from another, and read outside the pool.
 */
#ifndef UUID7_POOL_H
#define UUID7_POOL_H

#include "core/encode.h"
#include "chacha.h"

#pragma GCC visibility push(hidden)

#define UUID7_POOL_BYTES (UUID7_KEYSTREAM_SIZE - UUID7_CHACHA_KEY_SIZE)

_Static_assert(UUID7_POOL_BYTES % UUID7_RANDOM_BYTES == 0, "no byte is wasted");

struct uuid7_pool {
	uint32_t left; /* how many bytes at the start of @bytes are unused */
	uint32_t refills; /* since the last key from outside */
	uint8_t bytes[UUID7_KEYSTREAM_SIZE];
};

static inline uint8_t *uuid7_pool_key(struct uuid7_pool *pool)
{
	return pool->bytes + UUID7_POOL_BYTES;
}

/* Drops the unused bytes, and returns the key, which the caller must then change. */
static inline uint8_t *uuid7_pool_rekey(struct uuid7_pool *pool)
{
	pool->left = 0;
	pool->refills = 0;
	return uuid7_pool_key(pool);
}

/* Takes one ID's random bits. They are the low UUID7_RANDOM_BITS of the result. */
static __always_inline uint64_t uuid7_pool_take_one(struct uuid7_pool *pool)
{
	uint32_t left = uuid7_read_once(pool->left);

	if (unlikely(!left)) {
		uuid7_chacha20(pool->bytes, uuid7_pool_key(pool));
		pool->refills++;
		left = UUID7_POOL_BYTES;
	}
	left -= UUID7_RANDOM_BYTES;
	pool->left = left;
	return uuid7_load_le64(pool->bytes + left);
}

/**
 * uuid7_pool_take() - take as many random bytes as can be had in one piece
 * @pool: the pool
 * @extra: a buffer on the caller's stack. A CPU with wide vectors makes twice as
 *	much keystream as a pool holds, and the second half is handed out from here.
 * @units: how many units of UUID7_RANDOM_BYTES are wanted; receives how many were
 *	taken, which is at least one
 *
 * Return: the bytes, which are followed by UUID7_RANDOM_SLACK more that may be
 * read but not used.
 */
static inline uint8_t *uuid7_pool_take(struct uuid7_pool *pool,
				       uint8_t extra[UUID7_KEYSTREAM_SIZE],
				       size_t *units)
{
	const size_t extra_units = (UUID7_KEYSTREAM_SIZE - UUID7_RANDOM_SLACK) /
				   UUID7_RANDOM_BYTES;
	uint32_t left = uuid7_read_once(pool->left);

	if (!left) {
		bool wide = uuid7_chacha20_wide(pool->bytes, extra,
						uuid7_pool_key(pool));

		pool->refills += 1 + wide;
		left = UUID7_POOL_BYTES;
		if (wide) {
			pool->left = left;
			*units = uuid7_min(*units, extra_units);
			return extra;
		}
	}
	*units = uuid7_min(*units, left / UUID7_RANDOM_BYTES);
	left -= *units * UUID7_RANDOM_BYTES;
	pool->left = left;
	return pool->bytes + left;
}

#pragma GCC visibility pop

#endif /* UUID7_POOL_H */
