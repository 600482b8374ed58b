// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Converts between IDs and text in plain C, for any CPU.
 *
 * A ULID has 26 digits of five bits each. The first two digits hold the ID's
 * first byte. The other 24 are handled as three groups, because eight digits
 * hold exactly five bytes.
 */
#include <errno.h>
#include <stdbool.h>
#include <string.h>

#include "codec.h"

/* The offset of each byte's two digits in the form with hyphens. */
static const uint8_t text_columns[16] = { 0,  2,  4,  6,  9,  11, 14, 16,
					  19, 21, 24, 26, 28, 30, 32, 34 };

static inline int column(int byte, bool hyphens)
{
	return hyphens ? text_columns[byte] : 2 * byte;
}

static inline void put_hex(const uuid7_t *id, char *text, bool hyphens)
{
#pragma GCC unroll 16
	for (int i = 0; i < 16; i++) {
		uint8_t byte = id->bytes[i];

		text[column(i, hyphens)] = UUID7_HEX_DIGITS[byte >> 4];
		text[column(i, hyphens) + 1] = UUID7_HEX_DIGITS[byte & 15];
	}
}

static void format_text(const uuid7_t *ids, size_t count, char *text)
{
	for (; count; count--, text += UUID7_SIZE_TEXT) {
		put_hex(ids++, text, true);
		text[8] = text[13] = text[18] = text[23] = '-';
		text[UUID7_SIZE_TEXT - 1] = '\n';
	}
}

static void format_hex(const uuid7_t *ids, size_t count, char *text)
{
	for (; count; count--, text += UUID7_SIZE_HEX) {
		put_hex(ids++, text, false);
		text[UUID7_SIZE_HEX - 1] = '\n';
	}
}

static inline void put_ulid_group(const uint8_t *bytes, char *text)
{
	uint64_t bits = 0;

#pragma GCC unroll 5
	for (int i = 0; i < 5; i++)
		bits = bits << 8 | bytes[i];
#pragma GCC unroll 8
	for (int i = 0; i < 8; i++)
		text[i] = UUID7_ULID_DIGITS[bits >> (35 - 5 * i) & 31];
}

static void format_ulid(const uuid7_t *ids, size_t count, char *text)
{
	for (; count; count--, ids++, text += UUID7_SIZE_ULID) {
		text[0] = UUID7_ULID_DIGITS[ids->bytes[0] >> 5];
		text[1] = UUID7_ULID_DIGITS[ids->bytes[0] & 31];
		for (size_t i = 0; i < 3; i++)
			put_ulid_group(&ids->bytes[1 + 5 * i],
				       &text[2 + 8 * i]);
		text[UUID7_SIZE_ULID - 1] = '\n';
	}
}

/*
 * Returns the value of the digit @c in either case, or UUID7_NO_DIGIT. @letters
 * is how many letters count as digits: 6 for hex, and 26 for a ULID. One table
 * serves both, because A to F mean 10 to 15 in each.
 */
static inline unsigned int digit_value(uint8_t c, unsigned int letters)
{
	unsigned int digit = c - '0';
	unsigned int letter = (c | 0x20) - 'a';

	if (digit < 10)
		return digit;
	return letter < letters ? uuid7_ulid_letters[letter] : UUID7_NO_DIGIT;
}

/*
 * Reads 32 hex digits. To avoid a branch for each digit, it ORs their values
 * together and checks once. UUID7_NO_DIGIT has all eight bits set, so the
 * result equals it only if some character was not a digit.
 */
static inline int get_hex(const char *text, uuid7_t *id, bool hyphens)
{
	unsigned int seen = 0;
	uuid7_t value;

	for (int i = 0; i < 16; i++) {
		unsigned int high = digit_value(text[column(i, hyphens)], 6);
		unsigned int low = digit_value(text[column(i, hyphens) + 1], 6);

		seen |= high | low;
		value.bytes[i] = high << 4 | low;
	}
	if (seen == UUID7_NO_DIGIT)
		return -EINVAL;
	*id = value;
	return 0;
}

static int parse_text(const char *text, uuid7_t *id)
{
	return uuid7_has_hyphens(text) ? get_hex(text, id, true) : -EINVAL;
}

static int parse_hex(const char *text, uuid7_t *id)
{
	return get_hex(text, id, false);
}

/*
 * Reads eight digits into five bytes. Returns the OR of the digits' values,
 * which is UUID7_NO_DIGIT if some character was not a digit.
 */
static unsigned int get_ulid_group(const char *text, uint8_t *bytes)
{
	unsigned int seen = 0;
	uint64_t bits = 0;

	for (int i = 0; i < 8; i++) {
		unsigned int digit = digit_value(text[i], 26);

		seen |= digit;
		bits = bits << 5 | digit;
	}
	for (int i = 0; i < 5; i++)
		bytes[i] = bits >> (32 - 8 * i);
	return seen;
}

static int parse_ulid(const char *text, uuid7_t *id)
{
	unsigned int first = digit_value(text[0], 26);
	unsigned int second = digit_value(text[1], 26);
	unsigned int seen = first | second;
	uuid7_t value;

	value.bytes[0] = first << 5 | second;
	for (size_t i = 0; i < 3; i++)
		seen |= get_ulid_group(&text[2 + 8 * i],
				       &value.bytes[1 + 5 * i]);
	if (seen == UUID7_NO_DIGIT)
		return -EINVAL;
	/* 26 digits hold 130 bits, so the top two bits must be zero. */
	if (first > 7)
		return -ERANGE;
	*id = value;
	return 0;
}

const struct uuid7_codec uuid7_codec_scalar = {
	.format = { NULL, format_text, format_hex, format_ulid },
	.parse = { NULL, parse_text, parse_hex, parse_ulid },
};
