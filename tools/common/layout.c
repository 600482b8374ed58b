// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Helpers for Snowflake layouts, which the command and the lease agent share. */
#include <stdio.h>
#include <string.h>

#include "layout.h"

const char *parse_layout(const char *text, struct uuid7_layout *layout)
{
	const char *why;

	uuid7_layout_parse(text, strlen(text), layout, &why);
	return why;
}

char *format_layout(char text[LAYOUT_TEXT_SIZE],
		    const struct uuid7_layout *layout)
{
	if (uuid7_layout_format(layout, text, LAYOUT_TEXT_SIZE))
		snprintf(text, LAYOUT_TEXT_SIZE, "none");
	return text;
}

/* memcmp() is safe here, because the module's structures have no padding. */
bool layout_equal(const struct uuid7_layout *a, const struct uuid7_layout *b)
{
	return !memcmp(a, b, sizeof(*a));
}

/* The time field has at least one bit, so the shift is by 63 at most. */
uint64_t layout_max_node(const struct uuid7_layout *layout)
{
	return (1ULL << layout->node_bits) - 1;
}

int64_t layout_end_ms(const struct uuid7_layout *layout)
{
	struct uuid7_snowflake_fields last;
	uint64_t lowest, highest;
	int64_t ms;

	if (uuid7_snowflake_bounds(layout, 0, UINT64_MAX, &lowest, &highest) ||
	    uuid7_snowflake_decode(layout, highest, &last) ||
	    __builtin_add_overflow(last.unix_ms, layout->unit_ms, &ms))
		return INT64_MAX;
	return ms;
}
