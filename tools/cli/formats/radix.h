/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Converts big-endian numbers of up to 160 bits to and from base 10, 58 or 62. */
#ifndef CLI_RADIX_H
#define CLI_RADIX_H

#include <stddef.h>
#include <stdint.h>

#define RADIX_MAX_SIZE 20

enum radix {
	RADIX_10,
	RADIX_58,
	RADIX_62
};

/*
 * Read a number into @size bytes, which is a multiple of 4. Returns 0, -EINVAL
 * for a bad digit, or -ERANGE if the number does not fit.
 */
int radix_decode(enum radix radix, const char *text, size_t length,
		 uint8_t *bytes, size_t size);

/* Write a number with at least @width digits, and no NUL. Returns the length. */
size_t radix_encode(enum radix radix, const uint8_t *bytes, size_t size,
		    size_t width, char *text);

#endif
