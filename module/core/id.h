/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The bits of a 128-bit ID (RFC 9562 section 6.2, methods 3 and 1):
 *
 *   high word   48 unix ms | version 0111 | 12 fraction of the ms
 *   low word    variant 10 | 8 tiebreak | 14 count | 40 random
 *
 * A turn is ms << 20 | fraction << 8 | tiebreak: a time in steps of 2^-20 ms.
 * IDs sort by turn and then by count, so the random bits decide nothing.
 */
#ifndef UUID7_CORE_ID_H
#define UUID7_CORE_ID_H

#include "port.h"

#define UUID7_TIEBREAK_BITS 8
#define UUID7_TURN_MS_SHIFT 20
#define UUID7_COUNTER_BITS  14
#define UUID7_RANDOM_BITS   40

#define UUID7_TURN_COUNTERS (1U << UUID7_COUNTER_BITS)
#define UUID7_RANDOM_MASK   ((1ULL << UUID7_RANDOM_BITS) - 1)
#define UUID7_NS_PER_MS	    1000000U

/* IDs that share a turn, and have the counts first to first + count - 1. */
struct uuid7_range {
	__u64 turn;
	__u32 first;
	__u32 nr;
};

/* A wall-clock time as a turn, with tiebreak 0. */
static inline __u64 uuid7_turn_at(__u64 sec, __u32 nsec)
{
	__u64 steps = uuid7_div((__u64)nsec * 4096, UUID7_NS_PER_MS);

	return (sec * 1000 * 4096 + steps) << UUID7_TIEBREAK_BITS;
}

/* A wall-clock time as a turn, to the nanosecond: no two times share one. */
static __always_inline __u64 uuid7_turn_of_ns(__u64 unix_ns)
{
	__u64 ms = uuid7_div(unix_ns, UUID7_NS_PER_MS);
	__u64 rest = unix_ns - ms * UUID7_NS_PER_MS;

	return (ms << UUID7_TURN_MS_SHIFT) +
	       uuid7_div(rest << UUID7_TURN_MS_SHIFT, UUID7_NS_PER_MS);
}

/* A span of time as a distance between turns. */
static inline __u64 uuid7_turns_in_us(__u32 us)
{
	return uuid7_div((__u64)us << UUID7_TURN_MS_SHIFT, 1000);
}

/* How far the time in @turn is ahead of the turn @now. Tiebreaks are no time. */
static inline __u64 uuid7_turn_lead_ns(__u64 turn, __u64 now)
{
	__u64 steps;

	if (turn <= now)
		return 0;
	steps = (turn - now) >> UUID7_TIEBREAK_BITS;
	return (steps >> 12) * UUID7_NS_PER_MS +
	       ((steps & 0xfff) * UUID7_NS_PER_MS >> 12);
}

static __always_inline __u64 uuid7_high_word(__u64 turn)
{
	return turn >> UUID7_TURN_MS_SHIFT << 16 | 0x7000 |
	       (turn >> UUID7_TIEBREAK_BITS & 0xfff);
}

/* The low word, with the random bits zero. */
static __always_inline __u64 uuid7_low_word(__u64 turn, __u32 count)
{
	return (0x200 | (turn & 0xff)) << 54 | (__u64)count
						       << UUID7_RANDOM_BITS;
}

static inline void uuid7_id_build(__u8 id[16], __u64 turn, __u32 count,
				  __u64 random)
{
	uuid7_store_be64(id, uuid7_high_word(turn));
	uuid7_store_be64(id + 8, uuid7_low_word(turn, count) |
					 (random & UUID7_RANDOM_MASK));
}

static inline bool uuid7_id_is_v7(const __u8 id[16])
{
	return id[6] >> 4 == 7 && id[8] >> 6 == 2;
}

static inline __u64 uuid7_id_ms(const __u8 id[16])
{
	return uuid7_load_be64(id) >> 16;
}

/* A turn holds 44 bits of milliseconds, which last until the year 2527. */
static inline __u64 uuid7_id_turn(const __u8 id[16])
{
	return uuid7_id_ms(id) << UUID7_TURN_MS_SHIFT |
	       (uuid7_load_be64(id) & 0xfff) << UUID7_TIEBREAK_BITS |
	       (uuid7_load_be64(id + 8) >> 54 & 0xff);
}

#endif /* UUID7_CORE_ID_H */
