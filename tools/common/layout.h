/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Snowflake layouts by name. The kernel knows only the numbers; the presets,
 * the spelling of a custom layout and the words for a refusal live here.
 */
#ifndef TOOLS_LAYOUT_H
#define TOOLS_LAYOUT_H

#include <stdbool.h>
#include <stdint.h>

#include <linux/uuid7.h>

#define LAYOUT_TEXT_SIZE 128

struct layout_preset {
	const char *name;
	struct uuid7_layout layout;
	/* The node's name, or the names of its high and low halves. */
	const char *node_names[2];
};

/* Ends with a NULL name. */
extern const struct layout_preset layout_presets[];

/*
 * A preset's name, or time=41,node=10,sequence=12,epoch=2020-01-01 with an
 * optional unit=10 (ms, or a duration) and node-low. The epoch is a time, or
 * unix ms. Returns NULL, or a constant phrase that says what is wrong.
 */
const char *parse_layout(const char *text, struct uuid7_layout *layout);

/* The preset's name, or else what parse_layout() reads back. Returns @text. */
char *format_layout(char text[LAYOUT_TEXT_SIZE],
		    const struct uuid7_layout *layout);

/* The preset with these numbers, or NULL. */
const struct layout_preset *layout_preset(const struct uuid7_layout *layout);

bool layout_equal(const struct uuid7_layout *a, const struct uuid7_layout *b);
uint64_t layout_max_node(const struct uuid7_layout *layout);

/* The unix ms at which a time unit starts, or INT64_MAX if that is later. */
int64_t layout_unit_ms(const struct uuid7_layout *layout, uint64_t unit);

/* The unix ms at which the time field runs out, with the same ceiling. */
int64_t layout_end_ms(const struct uuid7_layout *layout);

/* Words for the positive errno of UUID7_IOC_GRANT or of a Snowflake request. */
const char *snowflake_strerror(int error);

#endif
