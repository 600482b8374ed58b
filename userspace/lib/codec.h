/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Conversions between IDs and text, as one table for each instruction set.
 * text.c checks the arguments and picks the table.
 */
#ifndef UUID7_CODEC_H
#define UUID7_CODEC_H

#include <uuid7.h>

#pragma GCC visibility push(hidden)

#define UUID7_HEX_DIGITS  "0123456789abcdef"
#define UUID7_ULID_DIGITS "0123456789ABCDEFGHJKMNPQRSTVWXYZ"

/* Crockford's value of each letter, padded to two vectors; U has none. */
#define UUID7_NO_DIGIT 0xff
static const uint8_t uuid7_ulid_letters[32] = {
	10, 11, 12, 13, 14, 15, 16,
	17, 1,	18, 19, 1,  20, 21,
	0,  22, 23, 24, 25, 26, UUID7_NO_DIGIT,
	27, 28, 29, 30, 31,
};

/**
 * struct uuid7_codec - both arrays are indexed by UUID7_FORMAT_*
 * @format: writes whole lines, and not a byte past the last
 * @parse: reads exactly one record less its newline; stores only on success
 */
struct uuid7_codec {
	void (*format[UUID7_FORMAT_ULID + 1])(const uuid7_t *ids, size_t count,
					      char *text);
	int (*parse[UUID7_FORMAT_ULID + 1])(const char *text, uuid7_t *id);
};

static inline int uuid7_has_hyphens(const char *text)
{
	return text[8] == '-' && text[13] == '-' && text[18] == '-' &&
	       text[23] == '-';
}

extern const struct uuid7_codec uuid7_codec_scalar;

/* The best table that this CPU can run. */
const struct uuid7_codec *uuid7_codec_pick(void);

#pragma GCC visibility pop

#endif /* UUID7_CODEC_H */
