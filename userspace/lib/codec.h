/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The interface of the code that converts between IDs and text. There is one
 * table of functions for each instruction set. text.c checks the caller's
 * arguments, and then calls through the table that suits the CPU.
 */
#ifndef UUID7_CODEC_H
#define UUID7_CODEC_H

#include <uuid7.h>

#pragma GCC visibility push(hidden)

#define UUID7_HEX_DIGITS  "0123456789abcdef"
#define UUID7_ULID_DIGITS "0123456789ABCDEFGHJKMNPQRSTVWXYZ"

/*
 * The value of each letter from A to Z in Crockford's base 32, which ULIDs use.
 * I and L are read as 1, O is read as 0, and U is not a digit. The table has 32
 * bytes so that vector code can load it in two halves.
 */
#define UUID7_NO_DIGIT 0xff
static const uint8_t uuid7_ulid_letters[32] = {
	10, 11, 12, 13, 14, 15, 16,
	17, 1,	18, 19, 1,  20, 21,
	0,  22, 23, 24, 25, 26, UUID7_NO_DIGIT,
	27, 28, 29, 30, 31,
};

/**
 * struct uuid7_codec - conversion functions, indexed by UUID7_FORMAT_*
 * @format: Writes each ID and a newline, and nothing after the last newline.
 * @parse: Reads one ID, which needs no newline or NUL after it. Returns 0, or
 *         a negative errno and leaves the ID unchanged.
 */
struct uuid7_codec {
	void (*format[UUID7_FORMAT_ULID + 1])(const uuid7_t *ids, size_t count,
					      char *text);
	int (*parse[UUID7_FORMAT_ULID + 1])(const char *text, uuid7_t *id);
};

/* Tells whether @text has its hyphens where the form 8-4-4-4-12 puts them. */
static inline int uuid7_has_hyphens(const char *text)
{
	return text[8] == '-' && text[13] == '-' && text[18] == '-' &&
	       text[23] == '-';
}

extern const struct uuid7_codec uuid7_codec_scalar;

/* Returns the fastest table that this CPU can run. */
const struct uuid7_codec *uuid7_codec_pick(void);

#pragma GCC visibility pop

#endif /* UUID7_CODEC_H */
