/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Every field of an ID, as the JSON object that "uuid7 inspect" shows. */
#ifndef CLI_DESCRIBE_H
#define CLI_DESCRIBE_H

#include <jansson.h>

#include "id.h"

/*
 * @layout is needed for Snowflakes alone. With @precise, the 12 bits after a
 * v7's version are read as a fraction of its millisecond.
 */
json_t *describe(const struct id *id, const struct uuid7_layout *layout,
		 bool precise);

/* A number, or a string if the field's @bits are more than a double holds. */
json_t *describe_number(uint64_t value, unsigned int bits);

#endif
