/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The Snowflake generator.
 *
 * A Snowflake is a 64-bit number with three fields: a time, a node and a
 * sequence number. A layout gives their widths, the epoch, and the length of a
 * time unit. A grant permits this host to use one node for a range of time; see
 * struct uuid7_grant. The generator's state is that grant, and the newest unit
 * in use.
 *
 * IDs are unique because that unit never moves back, whatever the clock or the
 * grants do, and because each of its sequence numbers is given once. The unit
 * follows the wall clock forward. If the clock is set back, the generator stays
 * in its unit until that is used up. It then opens later units at half the
 * usual rate, timed by the boot clock, so that the wall clock catches up.
 *
 * The caller serialises all calls. A call that fails changes nothing. The
 * library shares the inline functions on layouts; the generator is in
 * src/snowflake.c.
 */
#ifndef UUID7_CORE_SNOWFLAKE_H
#define UUID7_CORE_SNOWFLAKE_H

#include <linux/uuid7.h>

#include "id.h"

/*
 * One request gets at most a quantum of IDs: an eighth of a unit, and no more
 * than 4096. A large request therefore cannot starve the others.
 */
#define UUID7_FLAKE_SHARES	8
#define UUID7_FLAKE_QUANTUM_MAX 4096

/* An initializer for struct uuid7_layout. */
#define UUID7_LAYOUT_TWITTER                                                 \
	{                                                                    \
		.epoch_ms = 1288834974657ULL, .unit_ms = 1, .time_bits = 41, \
		.node_bits = 10, .sequence_bits = 12                         \
	}

/* One reading of the wall clock and of the boot clock. */
struct uuid7_clock {
	__u64 wall_ms;
	__u32 wall_ns; /* past wall_ms */
	__u64 boot_ns;
};

/*
 * A time unit. Its bounds are unix times and not unit numbers, so that they
 * keep their meaning when the layout changes.
 */
struct uuid7_unit {
	__u64 start_ms;
	__u64 end_ms;
	__u64 left; /* sequence numbers not yet given */
	__u64 opened_ns; /* on the boot clock */
};

/* The generator. */
struct uuid7_flake {
	struct uuid7_grant grant;
	struct uuid7_unit unit;
	bool issued; /* it has given an ID, under any grant */
};

/* The @nr IDs @first, @first + @step, and so on. */
struct uuid7_flake_range {
	__u64 first;
	__u64 step;
	__u32 nr;
};

static inline bool uuid7_flake_granted(const struct uuid7_flake *flake)
{
	return flake->grant.until_ms;
}

static inline bool uuid7_layout_valid(const struct uuid7_layout *layout)
{
	return layout->epoch_ms < UUID7_LAYOUT_EPOCH_LIMIT_MS &&
	       layout->unit_ms && layout->unit_ms <= UUID7_LAYOUT_MAX_UNIT_MS &&
	       layout->time_bits &&
	       layout->time_bits + layout->node_bits + layout->sequence_bits <=
		       64 &&
	       !(layout->flags & ~UUID7_LAYOUT_NODE_LOW);
}

static inline bool uuid7_layout_equal(const struct uuid7_layout *a,
				      const struct uuid7_layout *b)
{
	return !__builtin_memcmp(a, b, sizeof(*a));
}

/* Returns how many IDs a time unit has. */
static inline __u64 uuid7_layout_capacity(const struct uuid7_layout *layout)
{
	return 1ULL << layout->sequence_bits;
}

/* Returns the most IDs that one request gets. */
static inline __u32 uuid7_layout_quantum(const struct uuid7_layout *layout)
{
	__u64 share = uuid7_layout_capacity(layout) / UUID7_FLAKE_SHARES;

	return uuid7_min(uuid7_max(share, 1), UUID7_FLAKE_QUANTUM_MAX);
}

/*
 * Returns the number of the unit that holds @ms, which must not precede the
 * epoch.
 */
static inline __u64 uuid7_layout_index(const struct uuid7_layout *layout,
				       __u64 ms)
{
	return uuid7_div(ms - layout->epoch_ms, layout->unit_ms);
}

/* Returns the start of that unit. */
static inline __u64 uuid7_layout_round_down(const struct uuid7_layout *layout,
					    __u64 ms)
{
	return layout->epoch_ms +
	       uuid7_layout_index(layout, ms) * layout->unit_ms;
}

void uuid7_flake_void(struct uuid7_flake *flake, __u64 nonce);
void uuid7_flake_init(struct uuid7_flake *flake, __u64 nonce,
		      const struct uuid7_clock *clock);
__u64 uuid7_flake_wait_ns(const struct uuid7_flake *flake,
			  const struct uuid7_clock *clock);
int uuid7_flake_unit(const struct uuid7_flake *flake,
		     const struct uuid7_clock *clock, struct uuid7_unit *unit);
void uuid7_flake_scatter(const struct uuid7_flake *flake,
			 struct uuid7_unit *unit, __u8 random);
struct uuid7_flake_range uuid7_flake_take(struct uuid7_flake *flake,
					  const struct uuid7_unit *unit,
					  __u32 count);
int uuid7_grant_check(const struct uuid7_grant *grant);
void uuid7_flake_install(struct uuid7_flake *flake,
			 const struct uuid7_grant *grant,
			 const struct uuid7_clock *clock);
int uuid7_flake_grant(struct uuid7_flake *flake,
		      const struct uuid7_grant *grant,
		      const struct uuid7_clock *clock);
void uuid7_flake_info(const struct uuid7_flake *flake,
		      const struct uuid7_clock *clock, struct uuid7_info *info);

#endif /* UUID7_CORE_SNOWFLAKE_H */
