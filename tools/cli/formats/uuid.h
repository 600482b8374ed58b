/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Reads and writes the fields of a UUID, as RFC 9562 defines them. */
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

/* What uuid_version() returns for a UUID that has no version field. */
enum {
	UUID_NIL = 16,
	UUID_MAX,
	UUID_OTHER_VARIANT
};

/* Read a version such as "v7", "7", "nil" or "max". Returns 0 for anything else. */
int uuid_parse_version(const char *name);

int uuid_version(const uint8_t *uuid);

/* Overwrite the version and variant bits. */
static inline void uuid_set_version(uint8_t *uuid, int version)
{
	uuid[6] = version << 4 | (uuid[6] & 0x0f);
	uuid[8] = 0x80 | (uuid[8] & 0x3f);
}

/* Write the time, the version and the variant of a version 1 or 6. */
void uuid_set_ticks(uint8_t *uuid, int version, uint64_t ticks);

/* Get the time of a version 1, 6 or 7. Returns false for any other UUID. */
bool uuid_time_ms(const uint8_t *uuid, int64_t *unix_ms);

/*
 * The nanoseconds past the millisecond of uuid_time_ms(). For a v7 they mean
 * something only if its generator stores a fraction, as ours does.
 */
uint32_t uuid_fraction_ns(const uint8_t *uuid);

/* ULIDs and TypeIDs share these: a UUID's fields, and the bounds of a range of v7s. */
struct description;
void uuid_describe(struct description *to, const uint8_t *uuid);
const char *uuid_v7_bounds(int64_t since_ms, int64_t until_ms,
			   unsigned int flags, uint8_t *edges);

#endif
