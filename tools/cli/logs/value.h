/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The text of one field, without its quotes and escapes. */
#ifndef CLI_VALUE_H
#define CLI_VALUE_H

#include <string.h>

/* The longest NanoID fits. A longer value is cut. */
#define VALUE_SIZE 4096

struct value {
	size_t length;
	char text[VALUE_SIZE];
};

static inline void value_set(struct value *value, const void *text,
			     size_t length)
{
	value->length = length < VALUE_SIZE ? length : VALUE_SIZE;
	if (length)
		memcpy(value->text, text, value->length);
}

#endif
