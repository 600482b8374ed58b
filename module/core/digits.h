/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Encoding bits as hex or as Crockford base32, two digits for each look-up in a
 * table. The functions return up to 8 characters packed in a __u64, with the
 * first in its lowest byte.
 *
 * Each entry of a table is six zero bytes and then the pair of digits. An
 * 8-byte load that starts n bytes before a pair therefore returns it already
 * shifted to byte n, with zeroes around it. That saves a shift for each pair.
 */
#ifndef UUID7_CORE_DIGITS_H
#define UUID7_CORE_DIGITS_H

#include "port.h"

#define UUID7_PAIR_GAP	  0, 0, 0, 0, 0, 0
#define UUID7_PAIR_STRIDE 8

/* clang-format off */
#define UUID7_PAIR(first, second) UUID7_PAIR_GAP, first, second,
#define UUID7_DECIMAL_ROW(d) \
	UUID7_PAIR(d, '0') UUID7_PAIR(d, '1') UUID7_PAIR(d, '2') \
	UUID7_PAIR(d, '3') UUID7_PAIR(d, '4') UUID7_PAIR(d, '5') \
	UUID7_PAIR(d, '6') UUID7_PAIR(d, '7') UUID7_PAIR(d, '8') \
	UUID7_PAIR(d, '9')
#define UUID7_HEX_ROW(d) \
	UUID7_DECIMAL_ROW(d) UUID7_PAIR(d, 'a') UUID7_PAIR(d, 'b') \
	UUID7_PAIR(d, 'c') UUID7_PAIR(d, 'd') UUID7_PAIR(d, 'e') \
	UUID7_PAIR(d, 'f')
#define UUID7_BASE32_ROW(d) \
	UUID7_DECIMAL_ROW(d) UUID7_PAIR(d, 'A') UUID7_PAIR(d, 'B') \
	UUID7_PAIR(d, 'C') UUID7_PAIR(d, 'D') UUID7_PAIR(d, 'E') \
	UUID7_PAIR(d, 'F') UUID7_PAIR(d, 'G') UUID7_PAIR(d, 'H') \
	UUID7_PAIR(d, 'J') UUID7_PAIR(d, 'K') UUID7_PAIR(d, 'M') \
	UUID7_PAIR(d, 'N') UUID7_PAIR(d, 'P') UUID7_PAIR(d, 'Q') \
	UUID7_PAIR(d, 'R') UUID7_PAIR(d, 'S') UUID7_PAIR(d, 'T') \
	UUID7_PAIR(d, 'V') UUID7_PAIR(d, 'W') UUID7_PAIR(d, 'X') \
	UUID7_PAIR(d, 'Y') UUID7_PAIR(d, 'Z')
#define UUID7_DECIMAL_ROWS(row) \
	row('0') row('1') row('2') row('3') row('4') row('5') row('6') \
	row('7') row('8') row('9')

static const __u8 uuid7_hex_pairs[] = {
	UUID7_DECIMAL_ROWS(UUID7_HEX_ROW)
	UUID7_HEX_ROW('a') UUID7_HEX_ROW('b') UUID7_HEX_ROW('c')
	UUID7_HEX_ROW('d') UUID7_HEX_ROW('e') UUID7_HEX_ROW('f')
	UUID7_PAIR_GAP
};

static const __u8 uuid7_base32_pairs[] = {
	UUID7_DECIMAL_ROWS(UUID7_BASE32_ROW)
	UUID7_BASE32_ROW('A') UUID7_BASE32_ROW('B') UUID7_BASE32_ROW('C')
	UUID7_BASE32_ROW('D') UUID7_BASE32_ROW('E') UUID7_BASE32_ROW('F')
	UUID7_BASE32_ROW('G') UUID7_BASE32_ROW('H') UUID7_BASE32_ROW('J')
	UUID7_BASE32_ROW('K') UUID7_BASE32_ROW('M') UUID7_BASE32_ROW('N')
	UUID7_BASE32_ROW('P') UUID7_BASE32_ROW('Q') UUID7_BASE32_ROW('R')
	UUID7_BASE32_ROW('S') UUID7_BASE32_ROW('T') UUID7_BASE32_ROW('V')
	UUID7_BASE32_ROW('W') UUID7_BASE32_ROW('X') UUID7_BASE32_ROW('Y')
	UUID7_BASE32_ROW('Z')
	UUID7_PAIR_GAP
};

/* clang-format on */

/*
 * Returns the pair number @index at byte @at, from 0 to 6, with zeroes
 * elsewhere.
 */
static __always_inline __u64 uuid7_pair(const __u8 *pairs, size_t index,
					size_t at)
{
	return uuid7_load_le64(pairs + UUID7_PAIR_STRIDE * index + 6 - at);
}

/*
 * Each of these encodes the low bits of @bits, in as many digits as its name
 * says.
 */

static __always_inline __u64 uuid7_hex2(__u64 bits, size_t at)
{
	return uuid7_pair(uuid7_hex_pairs, bits & 0xff, at);
}

static __always_inline __u64 uuid7_hex4(__u64 bits, size_t at)
{
	return uuid7_hex2(bits >> 8, at) | uuid7_hex2(bits, at + 2);
}

static __always_inline __u64 uuid7_hex8(__u64 bits)
{
	return uuid7_hex4(bits >> 16, 0) | uuid7_hex4(bits, 4);
}

static __always_inline __u64 uuid7_base32_2(__u64 bits, size_t at)
{
	return uuid7_pair(uuid7_base32_pairs, bits & 0x3ff, at);
}

static __always_inline __u64 uuid7_base32_8(__u64 bits)
{
	return uuid7_base32_2(bits >> 30, 0) | uuid7_base32_2(bits >> 20, 2) |
	       uuid7_base32_2(bits >> 10, 4) | uuid7_base32_2(bits, 6);
}

#endif /* UUID7_CORE_DIGITS_H */
