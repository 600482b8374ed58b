/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Helpers around libuuid7's calls for Snowflake layouts. */
#ifndef TOOLS_LAYOUT_H
#define TOOLS_LAYOUT_H

#include <stdbool.h>
#include <stdint.h>

#include <uuid7.h>

#define LAYOUT_TEXT_SIZE UUID7_LAYOUT_TEXT_SIZE

/* uuid7_layout_parse(). Returns NULL, or a phrase that says what is wrong. */
const char *parse_layout(const char *text, struct uuid7_layout *layout);

/* uuid7_layout_format(), for use in an expression. Returns @text. */
char *format_layout(char text[LAYOUT_TEXT_SIZE],
		    const struct uuid7_layout *layout);

bool layout_equal(const struct uuid7_layout *a, const struct uuid7_layout *b);
uint64_t layout_max_node(const struct uuid7_layout *layout);

/* Returns when the layout's time field runs out, in unix ms, or at most INT64_MAX. */
int64_t layout_end_ms(const struct uuid7_layout *layout);

#endif
