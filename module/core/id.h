/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The bits of a 128-bit ID. It is a version 7 UUID, with the increased clock
 * precision and the fixed counter of RFC 9562, section 6.2 (methods 3 and 1).
 *
 *   high half   48 unix ms | version 0111 | 12 fraction of the ms
 *   low half    variant 10 | 8 tiebreak | 14 counter | 40 random
 *
 * The first three fields together are the ID's turn:
 *
 *   turn = ms << 20 | fraction << 8 | tiebreak
 *
 * A turn can be read as a time in steps of 2^-20 ms, which is just under a
 * nanosecond. IDs made in a window use it so. Other IDs take only the ms and
 * the fraction from the clock, and use the tiebreak to tell apart the turns of
 * one 244 ns step.
 *
 * IDs sort by turn and then by counter. No two IDs of a host share both, so the
 * random bits decide neither order nor uniqueness.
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

/* @nr consecutive IDs of one turn, whose counters start at @first. */
struct uuid7_range {
	__u64 turn;
	__u32 first;
	__u32 nr;
};

/* Converts a wall-clock time to a turn whose tiebreak is 0. */
static inline __u64 uuid7_turn_at(__u64 sec, __u32 nsec)
{
	__u64 steps = uuid7_div((__u64)nsec * 4096, UUID7_NS_PER_MS);

	return (sec * 1000 * 4096 + steps) << UUID7_TIEBREAK_BITS;
}

/*
 * Converts a wall-clock time to a turn, so that each nanosecond gets its own.
 */
static __always_inline __u64 uuid7_turn_of_ns(__u64 unix_ns)
{
	__u64 ms = uuid7_div(unix_ns, UUID7_NS_PER_MS);
	__u64 rest = unix_ns - ms * UUID7_NS_PER_MS;

	return (ms << UUID7_TURN_MS_SHIFT) +
	       uuid7_div(rest << UUID7_TURN_MS_SHIFT, UUID7_NS_PER_MS);
}

/* Converts a duration to a number of turns. */
static inline __u64 uuid7_turns_in_us(__u32 us)
{
	return uuid7_div((__u64)us << UUID7_TURN_MS_SHIFT, 1000);
}

/*
 * Returns how far @turn is ahead of @now, in whole steps of 244 ns. A
 * difference in the tiebreak alone is no lead.
 */
static inline __u64 uuid7_turn_lead_ns(__u64 turn, __u64 now)
{
	__u64 steps;

	if (turn <= now)
		return 0;
	steps = (turn - now) >> UUID7_TIEBREAK_BITS;
	return (steps >> 12) * UUID7_NS_PER_MS +
	       ((steps & 0xfff) * UUID7_NS_PER_MS >> 12);
}

/* The high half of every ID in @turn. */
static __always_inline __u64 uuid7_high_word(__u64 turn)
{
	return turn >> UUID7_TURN_MS_SHIFT << 16 | 0x7000 |
	       (turn >> UUID7_TIEBREAK_BITS & 0xfff);
}

/* The low half of an ID, with zeroes for its random bits. */
static __always_inline __u64 uuid7_low_word(__u64 turn, __u32 counter)
{
	return (0x200 | (turn & 0xff)) << 54 | (__u64)counter
						       << UUID7_RANDOM_BITS;
}

/* Writes one ID as 16 bytes. It uses the low 40 bits of @random. */
static inline void uuid7_id_build(__u8 id[16], __u64 turn, __u32 counter,
				  __u64 random)
{
	uuid7_store_be64(id, uuid7_high_word(turn));
	uuid7_store_be64(id + 8, uuid7_low_word(turn, counter) |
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

/*
 * Returns an ID's turn. A turn has room for 44 of the 48 bits of milliseconds,
 * which last until the year 2527.
 */
static inline __u64 uuid7_id_turn(const __u8 id[16])
{
	return uuid7_id_ms(id) << UUID7_TURN_MS_SHIFT |
	       (uuid7_load_be64(id) & 0xfff) << UUID7_TIEBREAK_BITS |
	       (uuid7_load_be64(id + 8) >> 54 & 0xff);
}

#endif /* UUID7_CORE_ID_H */
