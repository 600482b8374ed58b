/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Hex and Crockford base32, two digits a look-up. Digits are returned packed
 * in a word, the first in its lowest byte.
 *
 * A table has six zero bytes before each pair. Loading a word from a little
 * before a pair then gives it already shifted into place.
 */
#ifndef UUID7_CORE_DIGITS_H
#define UUID7_CORE_DIGITS_H

#include "port.h"

#define UUID7_PAIR_GAP	  "\0\0\0\0\0\0"
#define UUID7_PAIR_STRIDE 8

/* clang-format off */
#define UUID7_DECIMAL_AFTER(d) \
	d "0" d "1" d "2" d "3" d "4" d "5" d "6" d "7" d "8" d "9"
#define UUID7_HEX_AFTER(d) \
	UUID7_DECIMAL_AFTER(d) d "a" d "b" d "c" d "d" d "e" d "f"
#define UUID7_BASE32_AFTER(d) \
	UUID7_DECIMAL_AFTER(d) d "A" d "B" d "C" d "D" d "E" d "F" d "G" d "H" \
	d "J" d "K" d "M" d "N" d "P" d "Q" d "R" d "S" d "T" d "V" d "W" \
	d "X" d "Y" d "Z"
#define UUID7_DECIMAL_ROWS(row) \
	row("0") row("1") row("2") row("3") row("4") row("5") row("6") \
	row("7") row("8") row("9")
#define UUID7_HEX_ROWS(row) \
	UUID7_DECIMAL_ROWS(row) row("a") row("b") row("c") row("d") row("e") \
	row("f")
#define UUID7_BASE32_ROWS(row) \
	UUID7_DECIMAL_ROWS(row) row("A") row("B") row("C") row("D") row("E") \
	row("F") row("G") row("H") row("J") row("K") row("M") row("N") \
	row("P") row("Q") row("R") row("S") row("T") row("V") row("W") \
	row("X") row("Y") row("Z")
/* clang-format on */

#define UUID7_HEX_ROW(d)    UUID7_HEX_AFTER(UUID7_PAIR_GAP d)
#define UUID7_BASE32_ROW(d) UUID7_BASE32_AFTER(UUID7_PAIR_GAP d)

static const char uuid7_hex_pairs[] = UUID7_HEX_ROWS(UUID7_HEX_ROW)
	UUID7_PAIR_GAP;
static const char uuid7_base32_pairs[] = UUID7_BASE32_ROWS(UUID7_BASE32_ROW)
	UUID7_PAIR_GAP;

/* A word that is zero but for a pair that starts at its byte @at, 0 to 6. */
static __always_inline __u64 uuid7_pair(const char *pairs, size_t index,
					size_t at)
{
	return uuid7_load_le64(pairs + UUID7_PAIR_STRIDE * index + 6 - at);
}

/* Each of these encodes the low bits of @bits, as many as its digits hold. */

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
