/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A Snowflake: a decimal number, whose fields only a layout can tell. */
#ifndef CLI_SNOWFLAKE_H
#define CLI_SNOWFLAKE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <linux/uuid7.h>

#define SNOWFLAKE_SIZE 8

/* With a NULL @layout, any 64-bit number will do. */
const char *snowflake_parse(const struct uuid7_layout *layout, const char *text,
			    size_t length, uint8_t *bytes);

/* Whether @value has no bit above the layout's fields. */
bool snowflake_fits(const struct uuid7_layout *layout, uint64_t value);

int64_t snowflake_time_ms(const struct uuid7_layout *layout, uint64_t value);
uint64_t snowflake_node(const struct uuid7_layout *layout, uint64_t value);
uint64_t snowflake_sequence(const struct uuid7_layout *layout, uint64_t value);

#endif
