// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Splits a Snowflake into its fields, and finds the lowest and highest
 * Snowflake of a time range.
 *
 * C leaves a shift by 64 undefined. None can happen here, because in a valid
 * layout the time is the highest field and has at least one bit.
 */
#include <uuid7.h>

#include "core/snowflake.h"

static uint64_t mask(unsigned int bits)
{
	return bits ? UINT64_MAX >> (64 - bits) : 0;
}

static unsigned int time_shift(const struct uuid7_layout *layout)
{
	return layout->node_bits + layout->sequence_bits;
}

int uuid7_snowflake_decode(const struct uuid7_layout *layout, uint64_t id,
			   struct uuid7_snowflake_fields *fields)
{
	bool node_low = layout->flags & UUID7_LAYOUT_NODE_LOW;
	uint64_t unit;
	int64_t ms;

	if (!uuid7_layout_valid(layout))
		return -EINVAL;
	unit = id >> time_shift(layout);
	if (unit > mask(layout->time_bits))
		return -ERANGE;
	if (__builtin_mul_overflow(unit, layout->unit_ms, &ms) ||
	    __builtin_add_overflow(ms, layout->epoch_ms, &ms))
		ms = INT64_MAX;

	fields->unix_ms = ms;
	fields->node = id >> (node_low ? 0 : layout->sequence_bits) &
		       mask(layout->node_bits);
	fields->sequence = id >> (node_low ? layout->node_bits : 0) &
			   mask(layout->sequence_bits);
	return 0;
}

/*
 * Returns the number of the first time unit that starts at or after @unix_ms.
 */
static uint64_t unit_from(const struct uuid7_layout *layout, uint64_t unix_ms)
{
	if (unix_ms <= layout->epoch_ms)
		return 0;
	return uuid7_layout_index(layout, unix_ms - 1) + 1;
}

int uuid7_snowflake_bounds(const struct uuid7_layout *layout, uint64_t since_ms,
			   uint64_t until_ms, uint64_t *lowest,
			   uint64_t *highest)
{
	uint64_t first, end, last;

	if (!uuid7_layout_valid(layout) || since_ms >= until_ms)
		return -EINVAL;
	first = unit_from(layout, since_ms);
	end = unit_from(layout, until_ms);
	last = mask(layout->time_bits);
	if (since_ms > INT64_MAX || first >= end || first > last)
		return -ERANGE;
	/*
	 * uuid7_snowflake_decode() reports every time from INT64_MAX on as
	 * INT64_MAX. So a range that includes that time runs to the last unit.
	 */
	if (until_ms <= INT64_MAX)
		last = uuid7_min(end - 1, last);

	*lowest = first << time_shift(layout);
	*highest = last << time_shift(layout) | mask(time_shift(layout));
	return 0;
}
