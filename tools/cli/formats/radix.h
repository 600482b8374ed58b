/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Big-endian numbers of up to 160 bits, to and from digits. */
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

/* @size is a multiple of 4. Returns 0, -EINVAL for a bad digit, or -ERANGE. */
int radix_decode(enum radix radix, const char *text, size_t length,
		 uint8_t *bytes, size_t size);

/* Writes at least @width digits and no NUL. Returns how many. */
size_t radix_encode(enum radix radix, const uint8_t *bytes, size_t size,
		    size_t width, char *text);

#endif
