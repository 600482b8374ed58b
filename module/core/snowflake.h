/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The Snowflake generator: a grant, and the newest time unit in use.
 *
 * The unit never moves back, whatever the clock or the grants do, and each of
 * its sequence numbers is given once. The unit follows the wall clock forward.
 * If the clock is set back, the unit stays until it is used up, and later ones
 * open at half the usual rate, timed by the boot clock, so that the wall clock
 * catches up. A call that fails changes nothing. The caller serialises all calls.
 */
#ifndef UUID7_CORE_SNOWFLAKE_H
#define UUID7_CORE_SNOWFLAKE_H

#include <linux/uuid7.h>

#include "id.h"

/* A quantum, the most that one request gets, is one such share of a unit. */
#define UUID7_FLAKE_SHARES	8
#define UUID7_FLAKE_QUANTUM_MAX 4096

/* An initializer for struct uuid7_layout. */
#define UUID7_LAYOUT_TWITTER                                                 \
	{                                                                    \
		.epoch_ms = 1288834974657ULL, .unit_ms = 1, .time_bits = 41, \
		.node_bits = 10, .sequence_bits = 12                         \
	}

struct uuid7_clock {
	__u64 wall_ms;
	__u32 wall_ns; /* past wall_ms */
	__u64 boot_ns;
};

/* Times are unix ms, not unit numbers, so they outlast a change of layout. */
struct uuid7_unit {
	__u64 start_ms;
	__u64 end_ms;
	__u64 left; /* sequence numbers not yet given */
	__u64 opened_ns; /* on the boot clock */
};

struct uuid7_flake {
	struct uuid7_grant grant;
	struct uuid7_unit unit;
	bool issued; /* any ID, under any grant */
};

/* The IDs first, first + step, and so on. */
struct uuid7_flake_range {
	__u64 first;
	__u64 step;
	__u32 nr;
};

/* Drops the grant. Only a grant with @nonce is accepted from here on. */
static inline void uuid7_flake_void(struct uuid7_flake *flake, __u64 nonce)
{
	flake->grant = (struct uuid7_grant){ .nonce = nonce };
}

static inline struct uuid7_unit
uuid7_unit_spent(const struct uuid7_clock *clock)
{
	return (struct uuid7_unit){ .start_ms = clock->wall_ms,
				    .end_ms = clock->wall_ms + 1,
				    .opened_ns = clock->boot_ns };
}

/* Skips the current unit, which may have been used before a reload. */
static inline void uuid7_flake_init(struct uuid7_flake *flake, __u64 nonce,
				    const struct uuid7_clock *clock)
{
	*flake = (struct uuid7_flake){ .unit = uuid7_unit_spent(clock) };
	uuid7_flake_void(flake, nonce);
}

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

static inline __u64 uuid7_layout_capacity(const struct uuid7_layout *layout)
{
	return 1ULL << layout->sequence_bits;
}

static inline __u32 uuid7_layout_quantum(const struct uuid7_layout *layout)
{
	__u64 share = uuid7_layout_capacity(layout) / UUID7_FLAKE_SHARES;

	return uuid7_min(uuid7_max(share, 1), UUID7_FLAKE_QUANTUM_MAX);
}

/* The number of the unit that @ms lies in; @ms is not before the epoch. */
static inline __u64 uuid7_layout_index(const struct uuid7_layout *layout,
				       __u64 ms)
{
	return uuid7_div(ms - layout->epoch_ms, layout->unit_ms);
}

static inline __u64 uuid7_layout_round_down(const struct uuid7_layout *layout,
					    __u64 ms)
{
	return layout->epoch_ms +
	       uuid7_layout_index(layout, ms) * layout->unit_ms;
}

/* The start of the earliest unit that the generator may still open. */
static inline __u64 uuid7_flake_next_ms(const struct uuid7_flake *flake)
{
	const struct uuid7_layout *layout = &flake->grant.layout;
	__u64 ms = uuid7_max(flake->unit.end_ms, flake->grant.from_ms);

	ms = uuid7_max(ms, layout->epoch_ms);
	return uuid7_layout_round_down(layout, ms + layout->unit_ms - 1);
}

/*
 * The time until the next unit may open, or 0 if it may now. A burst waits for
 * the wall clock; only a clock that is behind the unit lets ID time run ahead.
 */
static inline __u64 uuid7_flake_wait_ns(const struct uuid7_flake *flake,
					const struct uuid7_clock *clock)
{
	const struct uuid7_unit *unit = &flake->unit;
	__u64 slow_ms = 2ULL * flake->grant.layout.unit_ms;
	__u64 slow_ns = slow_ms * UUID7_NS_PER_MS;
	__u64 next_ms = uuid7_flake_next_ms(flake);
	__u64 wait_ns, held_ns = clock->boot_ns - unit->opened_ns;

	if (clock->wall_ms >= next_ms)
		return 0;
	if (flake->grant.from_ms > uuid7_max(unit->start_ms, clock->wall_ms))
		return 0;
	wait_ns = uuid7_min(next_ms - clock->wall_ms, slow_ms + 1);
	wait_ns = wait_ns * UUID7_NS_PER_MS - clock->wall_ns;
	if (clock->wall_ms >= unit->start_ms)
		return wait_ns;
	return held_ns < slow_ns ? uuid7_min(wait_ns, slow_ns - held_ns) : 0;
}

static inline bool uuid7_flake_opens(const struct uuid7_flake *flake,
				     const struct uuid7_clock *clock)
{
	return clock->wall_ms >= uuid7_flake_next_ms(flake) ||
	       (!flake->unit.left && !uuid7_flake_wait_ns(flake, clock));
}

/**
 * uuid7_flake_unit() - find the unit that a request would be served from
 * @flake: the generator
 * @clock: the time
 * @unit: the result; if it has nothing left, the request has to wait
 *
 * Return: 0, or the negative errno that the request is refused with.
 */
static inline int uuid7_flake_unit(const struct uuid7_flake *flake,
				   const struct uuid7_clock *clock,
				   struct uuid7_unit *unit)
{
	const struct uuid7_layout *layout = &flake->grant.layout;
	__u64 ms = uuid7_max(clock->wall_ms, flake->grant.from_ms);

	*unit = flake->unit;
	if (!uuid7_flake_granted(flake))
		return -ENODATA;
	if (uuid7_max(ms, unit->start_ms) < layout->epoch_ms)
		return -EDOM;
	if (uuid7_flake_opens(flake, clock)) {
		ms = uuid7_max(clock->wall_ms, uuid7_flake_next_ms(flake));
		unit->start_ms = uuid7_layout_round_down(layout, ms);
		unit->end_ms = unit->start_ms + layout->unit_ms;
		unit->left = uuid7_layout_capacity(layout);
		unit->opened_ns = clock->boot_ns;
	}
	ms = unit->left ? unit->start_ms : uuid7_flake_next_ms(flake);
	if (uuid7_layout_index(layout, ms) >> (layout->time_bits - 1) > 1)
		return -EOVERFLOW;
	return unit->start_ms < flake->grant.until_ms ? 0 : -EKEYEXPIRED;
}

/*
 * Starts a new unit at one of its first 16 sequence numbers. At low rates
 * every ID opens a unit, and would otherwise be a multiple of 16.
 */
static inline void uuid7_flake_scatter(const struct uuid7_flake *flake,
				       struct uuid7_unit *unit, __u8 random)
{
	const struct uuid7_layout *layout = &flake->grant.layout;

	if (unit->left == uuid7_layout_capacity(layout) &&
	    !(layout->flags & UUID7_LAYOUT_NODE_LOW))
		unit->left -= random & 15 & (unit->left - 1);
}

/* Takes up to @count IDs from @unit, as uuid7_flake_unit() found it. */
static inline struct uuid7_flake_range
uuid7_flake_take(struct uuid7_flake *flake, const struct uuid7_unit *unit,
		 __u32 count)
{
	const struct uuid7_layout *layout = &flake->grant.layout;
	bool node_low = layout->flags & UUID7_LAYOUT_NODE_LOW;
	__u64 sequence = uuid7_layout_capacity(layout) - unit->left;
	struct uuid7_flake_range range = {
		.step = node_low ? 1ULL << layout->node_bits : 1,
		.nr = uuid7_min(count, unit->left),
	};

	range.first = uuid7_layout_index(layout, unit->start_ms)
		      << (layout->node_bits + layout->sequence_bits);
	range.first |= flake->grant.node
		       << (node_low ? 0 : layout->sequence_bits);
	range.first |= sequence * range.step;
	flake->unit = *unit;
	flake->unit.left -= range.nr;
	flake->issued = true;
	return range;
}

static inline int uuid7_grant_check(const struct uuid7_grant *grant)
{
	if (!uuid7_layout_valid(&grant->layout) ||
	    grant->from_ms >= grant->until_ms ||
	    (grant->flags & ~UUID7_GRANT_FORCE) || grant->reserved)
		return -EINVAL;
	if (grant->node >> grant->layout.node_bits)
		return -ERANGE;
	return grant->from_ms < UUID7_LAYOUT_EPOCH_LIMIT_MS ? 0 : -EOVERFLOW;
}

/* Puts a checked grant in place, even if no ID can be issued under it now. */
static inline void uuid7_flake_install(struct uuid7_flake *flake,
				       const struct uuid7_grant *grant,
				       const struct uuid7_clock *clock)
{
	struct uuid7_grant *old = &flake->grant;
	struct uuid7_unit *unit = &flake->unit;
	bool same = uuid7_layout_equal(&old->layout, &grant->layout) &&
		    old->node == grant->node;

	if (same && grant->from_ms == old->until_ms) {
		old->until_ms = grant->until_ms;
		return;
	}
	if (!same || unit->start_ms < grant->from_ms)
		unit->left = 0;
	/* With no ID issued, a clock that was ahead at start-up does no harm. */
	if (!flake->issued && unit->start_ms > clock->wall_ms)
		*unit = uuid7_unit_spent(clock);
	*old = *grant;
	old->flags = 0;
}

static inline bool uuid7_grant_needs_force(const struct uuid7_grant *old,
					   const struct uuid7_grant *grant)
{
	return !uuid7_layout_equal(&old->layout, &grant->layout) ||
	       old->node != grant->node ||
	       (grant->until_ms == UUID7_GRANT_NO_END &&
		old->until_ms != UUID7_GRANT_NO_END);
}

/* UUID7_IOC_GRANT, for a caller whose privilege has been checked. */
static inline int uuid7_flake_grant(struct uuid7_flake *flake,
				    const struct uuid7_grant *grant,
				    const struct uuid7_clock *clock)
{
	struct uuid7_flake trial = *flake;
	struct uuid7_unit unit;
	int err = uuid7_grant_check(grant);

	if (err)
		return err;
	if (grant->nonce != flake->grant.nonce)
		return -ESTALE;
	if (uuid7_flake_granted(flake) && !(grant->flags & UUID7_GRANT_FORCE) &&
	    uuid7_grant_needs_force(&flake->grant, grant))
		return -EBUSY;
	uuid7_flake_install(&trial, grant, clock);
	err = uuid7_flake_unit(&trial, clock, &unit);
	if (err && err != -EKEYEXPIRED)
		return err;
	*flake = trial;
	return 0;
}

/* Sets the Snowflake fields of @info. */
static inline void uuid7_flake_info(const struct uuid7_flake *flake,
				    const struct uuid7_clock *clock,
				    struct uuid7_info *info)
{
	struct uuid7_unit unit;

	info->grant = flake->grant;
	info->snowflake_error = -uuid7_flake_unit(flake, clock, &unit);
	info->snowflake_ms = clock->wall_ms;
	if (flake->issued || uuid7_flake_granted(flake))
		info->snowflake_ms = uuid7_max(flake->unit.start_ms,
					       clock->wall_ms);
	if (flake->grant.from_ms > info->snowflake_ms)
		info->snowflake_ms = uuid7_flake_next_ms(flake);
	info->snowflake_lead_ms = info->snowflake_ms - clock->wall_ms;
}

#endif /* UUID7_CORE_SNOWFLAKE_H */
