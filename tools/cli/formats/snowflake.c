// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The time is the highest field. A value with bits above it is refused, never
 * masked: in the 63-bit layouts, that is the sign bit.
 */
#include <errno.h>

#include "../../common/layout.h"
#include "bytes.h"
#include "radix.h"
#include "snowflake.h"

const char *snowflake_parse(const struct uuid7_layout *layout, const char *text,
			    size_t length, uint8_t *bytes)
{
	int error = radix_decode(RADIX_10, text, length, bytes, SNOWFLAKE_SIZE);

	if (error == -ERANGE)
		return "too large for a Snowflake; a UUID as an integer needs --as int";
	if (error && *text == '-')
		return "a Snowflake is not negative";
	if (error &&
	    (memmem(text, length, "E+", 2) || memmem(text, length, "e+", 2)))
		return "a rounded number, whose last digits are lost; export the column as text";
	if (error)
		return "not a Snowflake: it holds more than the digits 0 to 9";
	if (layout && !snowflake_fits(layout, load64(bytes)))
		return "too large for the layout: it has bits above the time field, such as the sign bit";
	return NULL;
}

static uint64_t time_field(const struct uuid7_layout *layout, uint64_t value)
{
	return value >> (layout->node_bits + layout->sequence_bits);
}

bool snowflake_fits(const struct uuid7_layout *layout, uint64_t value)
{
	/* Two shifts, as the field may have all 64 bits. */
	return !(time_field(layout, value) >> (layout->time_bits - 1) >> 1);
}

int64_t snowflake_time_ms(const struct uuid7_layout *layout, uint64_t value)
{
	return layout_unit_ms(layout, time_field(layout, value));
}

uint64_t snowflake_node(const struct uuid7_layout *layout, uint64_t value)
{
	if (!(layout->flags & UUID7_LAYOUT_NODE_LOW))
		value >>= layout->sequence_bits;
	return value & layout_max_node(layout);
}

uint64_t snowflake_sequence(const struct uuid7_layout *layout, uint64_t value)
{
	if (layout->flags & UUID7_LAYOUT_NODE_LOW)
		value >>= layout->node_bits;
	return value & ((1ULL << layout->sequence_bits) - 1);
}
