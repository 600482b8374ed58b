/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The fields of a UUID, by RFC 9562. */
#ifndef CLI_UUID_H
#define CLI_UUID_H

#include <stdbool.h>
#include <stdint.h>

#define UUID_SIZE	 16
#define UUID_TEXT_LENGTH 36
#define UUID_HEX_LENGTH	 32
#define ULID_LENGTH	 26

/* Versions 1 and 6 count ticks of 100 ns from 15 October 1582, in 60 bits. */
#define UUID_EPOCH_MS	  (-12219292800000LL)
#define UUID_TICKS_PER_MS 10000
#define UUID_TICK_LIMIT	  (1ULL << 60)

/* Beside the 16 values of the version field. */
enum {
	UUID_NIL = 16,
	UUID_MAX,
	UUID_OTHER_VARIANT
};

/* "v7", "7", "nil" or "max". Returns 0 for anything else. */
int uuid_parse_version(const char *name);

int uuid_version(const uint8_t *uuid);

/* Overwrite the version and variant bits. */
static inline void uuid_set_version(uint8_t *uuid, int version)
{
	uuid[6] = version << 4 | (uuid[6] & 0x0f);
	uuid[8] = 0x80 | (uuid[8] & 0x3f);
}

/* Write the first 8 bytes of a version 1 or 6, and set the variant. */
void uuid_set_ticks(uint8_t *uuid, int version, uint64_t ticks);

/* False unless the version is 1, 6 or 7. */
bool uuid_time_ms(const uint8_t *uuid, int64_t *unix_ms);

/* The nanoseconds past that millisecond. Few generators keep them in a v7. */
uint32_t uuid_fraction_ns(const uint8_t *uuid);

/* For the kinds that spell a UUID their own way: its fields, and a v7's bounds. */
struct description;
void uuid_describe(struct description *to, const uint8_t *uuid);
const char *uuid_v7_bounds(int64_t since_ms, int64_t until_ms,
			   unsigned int flags, uint8_t *edges);

#endif
