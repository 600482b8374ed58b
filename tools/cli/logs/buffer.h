/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Bytes that are gathered piece by piece. */
#ifndef CLI_BUFFER_H
#define CLI_BUFFER_H

#include <string.h>

#include "../output.h"

struct buffer {
	char *bytes;
	size_t length, capacity;
};

static inline void buffer_add(struct buffer *buffer, const char *text,
			      size_t length)
{
	if (length >= buffer->capacity - buffer->length) {
		buffer->capacity = 2 * (buffer->length + length + 1);
		buffer->bytes = resize(buffer->bytes, buffer->capacity, 1);
	}
	memcpy(buffer->bytes + buffer->length, text, length);
	buffer->length += length;
}

static inline void buffer_add_line(struct buffer *buffer, const char *text,
				   size_t length)
{
	buffer_add(buffer, text, length);
	buffer_add(buffer, "\n", 1);
}

#endif
