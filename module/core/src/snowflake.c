// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The Snowflake generator and its grants. snowflake.h has the model. */
#include "../snowflake.h"

/* Drops the grant. Only a grant with @nonce is accepted from here on. */
void uuid7_flake_void(struct uuid7_flake *flake, __u64 nonce)
{
	flake->grant = (struct uuid7_grant){ .nonce = nonce };
}

/* Returns a unit that covers the current millisecond and has no IDs left. */
static struct uuid7_unit uuid7_unit_spent(const struct uuid7_clock *clock)
{
	return (struct uuid7_unit){ .start_ms = clock->wall_ms,
				    .end_ms = clock->wall_ms + 1,
				    .opened_ns = clock->boot_ns };
}

/*
 * Starts a generator with no grant. It skips the current unit, from which the
 * module may have given IDs just before it was reloaded.
 */
void uuid7_flake_init(struct uuid7_flake *flake, __u64 nonce,
		      const struct uuid7_clock *clock)
{
	*flake = (struct uuid7_flake){ .unit = uuid7_unit_spent(clock) };
	uuid7_flake_void(flake, nonce);
}

/* Returns the start of the earliest unit that the generator may still open. */
static __u64 uuid7_flake_next_ms(const struct uuid7_flake *flake)
{
	const struct uuid7_layout *layout = &flake->grant.layout;
	__u64 ms = uuid7_max(flake->unit.end_ms, flake->grant.from_ms);

	ms = uuid7_max(ms, layout->epoch_ms);
	return uuid7_layout_round_down(layout, ms + layout->unit_ms - 1);
}

/*
 * Returns the time until the next unit may open, or 0 if it may open now.
 *
 * Normally that is when the wall clock reaches it, so a burst of requests never
 * takes IDs ahead of the clock. If the clock has been set back to before the
 * current unit, that could take hours. The next unit then opens once the
 * current one has lasted twice its length.
 */
__u64 uuid7_flake_wait_ns(const struct uuid7_flake *flake,
			  const struct uuid7_clock *clock)
{
	const struct uuid7_unit *unit = &flake->unit;
	__u64 slow_ms = 2ULL * flake->grant.layout.unit_ms;
	__u64 slow_ns = slow_ms * UUID7_NS_PER_MS;
	__u64 next_ms = uuid7_flake_next_ms(flake);
	__u64 wait_ns, held_ns = clock->boot_ns - unit->opened_ns;

	if (clock->wall_ms >= next_ms)
		return 0;
	/* A grant that starts in the future is used at once. */
	if (flake->grant.from_ms > uuid7_max(unit->start_ms, clock->wall_ms))
		return 0;
	wait_ns = uuid7_min(next_ms - clock->wall_ms, slow_ms + 1);
	wait_ns = wait_ns * UUID7_NS_PER_MS - clock->wall_ns;
	if (clock->wall_ms >= unit->start_ms)
		return wait_ns;
	return held_ns < slow_ns ? uuid7_min(wait_ns, slow_ns - held_ns) : 0;
}

/* Whether a request now would move on to a new unit. */
static bool uuid7_flake_opens(const struct uuid7_flake *flake,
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
int uuid7_flake_unit(const struct uuid7_flake *flake,
		     const struct uuid7_clock *clock, struct uuid7_unit *unit)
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
	/* The shift is one short, because a shift by 64 would be undefined. */
	if (uuid7_layout_index(layout, ms) >> (layout->time_bits - 1) > 1)
		return -EOVERFLOW;
	return unit->start_ms < flake->grant.until_ms ? 0 : -EKEYEXPIRED;
}

/*
 * Starts a new unit at a random one of its first 16 sequence numbers. At low
 * rates every ID is the first of its unit. All would otherwise be multiples of
 * 16, and fall into one shard of a table that is split by the low bits.
 */
void uuid7_flake_scatter(const struct uuid7_flake *flake,
			 struct uuid7_unit *unit, __u8 random)
{
	const struct uuid7_layout *layout = &flake->grant.layout;

	if (unit->left == uuid7_layout_capacity(layout) &&
	    !(layout->flags & UUID7_LAYOUT_NODE_LOW))
		unit->left -= random & 15 & (unit->left - 1);
}

/*
 * Takes up to @count IDs from @unit, as uuid7_flake_unit() returned it, and
 * makes that the current unit.
 */
struct uuid7_flake_range uuid7_flake_take(struct uuid7_flake *flake,
					  const struct uuid7_unit *unit,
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

/* Checks the fields of @grant by themselves. Returns 0 or a negative errno. */
int uuid7_grant_check(const struct uuid7_grant *grant)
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
void uuid7_flake_install(struct uuid7_flake *flake,
			 const struct uuid7_grant *grant,
			 const struct uuid7_clock *clock)
{
	struct uuid7_grant *old = &flake->grant;
	struct uuid7_unit *unit = &flake->unit;
	bool same = uuid7_layout_equal(&old->layout, &grant->layout) &&
		    old->node == grant->node;

	/* A grant that starts where the old one ends just extends it. */
	if (same && grant->from_ms == old->until_ms) {
		old->until_ms = grant->until_ms;
		return;
	}
	/* The rest of the current unit may not be ours under the new grant. */
	if (!same || unit->start_ms < grant->from_ms)
		unit->left = 0;
	/*
	 * If the clock was ahead when the module was loaded, and no ID has been
	 * issued, it is safe to return to the present.
	 */
	if (!flake->issued && unit->start_ms > clock->wall_ms)
		*unit = uuid7_unit_spent(clock);
	*old = *grant;
	old->flags = 0;
}

/* Whether replacing @old with @grant takes UUID7_GRANT_FORCE. */
static bool uuid7_grant_needs_force(const struct uuid7_grant *old,
				    const struct uuid7_grant *grant)
{
	return !uuid7_layout_equal(&old->layout, &grant->layout) ||
	       old->node != grant->node ||
	       (grant->until_ms == UUID7_GRANT_NO_END &&
		old->until_ms != UUID7_GRANT_NO_END);
}

/*
 * Serves UUID7_IOC_GRANT, for a caller whose privilege has been checked. The
 * grant is tried on a copy of the generator, so that a refusal changes nothing.
 */
int uuid7_flake_grant(struct uuid7_flake *flake,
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
void uuid7_flake_info(const struct uuid7_flake *flake,
		      const struct uuid7_clock *clock, struct uuid7_info *info)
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
