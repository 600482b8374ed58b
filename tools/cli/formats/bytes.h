/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Loads and stores big-endian numbers at any alignment. */
#ifndef CLI_BYTES_H
#define CLI_BYTES_H

#include <endian.h>
#include <stdint.h>
#include <string.h>

/* Sixteen bytes that the compiler treats as one SIMD register. */
typedef uint8_t bytes16 __attribute__((__vector_size__(16)));

static inline uint32_t load32(const uint8_t *bytes)
{
	uint32_t value;

	memcpy(&value, bytes, sizeof(value));
	return be32toh(value);
}

static inline uint64_t load64(const uint8_t *bytes)
{
	return (uint64_t)load32(bytes) << 32 | load32(bytes + 4);
}

static inline void store32(uint8_t *bytes, uint32_t value)
{
	value = htobe32(value);
	memcpy(bytes, &value, sizeof(value));
}

static inline void store64(uint8_t *bytes, uint64_t value)
{
	store32(bytes, value >> 32);
	store32(bytes + 4, value);
}

#endif
