// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Reading an ID's time, and making IDs and bounds for a given time. Only the 48 bits of milliseconds count as time: generators
 * differ in what they put in the bits after the version.
 */
#include <string.h>

#include <uuid7.h>

#include "core/id.h"
#include "base.h"
#include "random.h"

/* The bits after the variant. */
#define LOW_BITS 62
#define LOW_MASK ((1ULL << LOW_BITS) - 1)

/* The bytes that hold the 74 random bits of an ID from uuid7_at(). */
#define AT_RANDOM_BYTES 10

/* A backfill counts in the 12 bits after the version and 22 after the variant. */
#define COUNTER_LOW_BITS 22
#define COUNTER_LOW_MASK ((1U << COUNTER_LOW_BITS) - 1)
#define COUNTER_LIMIT	 (1ULL << (12 + COUNTER_LOW_BITS))

/* Sets the time, and the version and variant unless it is to be any ULID. */
static void stamp(uuid7_t *id, uint64_t unix_ms, unsigned int flags)
{
	uuid7_store_be64(id->bytes,
			 unix_ms << 16 | (uuid7_load_be64(id->bytes) & 0xffff));
	if (flags & UUID7_ANY_ULID)
		return;
	id->bytes[6] = 0x70 | (id->bytes[6] & 0x0f);
	id->bytes[8] = 0x80 | (id->bytes[8] & 0x3f);
}

int uuid7_time(const uuid7_t *id, unsigned int flags, uint64_t *unix_ms)
{
	if (flags & ~UUID7_ANY_ULID)
		return -EINVAL;
	if (!flags && !uuid7_id_is_v7(id->bytes))
		return -ENOMSG;
	*unix_ms = uuid7_id_ms(id->bytes);
	return 0;
}

int uuid7_bounds(uint64_t since_ms, uint64_t until_ms, unsigned int flags,
		 uuid7_t *lowest, uuid7_t *highest)
{
	if ((flags & ~UUID7_ANY_ULID) || since_ms >= until_ms)
		return -EINVAL;
	if (until_ms > UUID7_TIME_LIMIT_MS)
		return -ERANGE;
	memset(lowest, 0, sizeof(*lowest));
	stamp(lowest, since_ms, flags);
	memset(highest, 0xff, sizeof(*highest));
	stamp(highest, until_ms - 1, flags);
	return 0;
}

int uuid7_at(uint64_t unix_ms, uuid7_t *ids, size_t count)
{
	int saved __restore_errno = errno;
	uint8_t *random;
	int err;

	if (unix_ms >= UUID7_TIME_LIMIT_MS)
		return -ERANGE;
	/*
	 * The random bytes go at the end of @ids, and are spread out from there.
	 * Each ID is written at or before its own bytes, so none is lost.
	 */
	random = (uint8_t *)(ids + count) - count * AT_RANDOM_BYTES;
	err = uuid7_random(random, count * AT_RANDOM_BYTES);
	for (size_t i = 0; !err && i < count; i++, random += AT_RANDOM_BYTES) {
		uint64_t high = uuid7_load_le64(random) & 0xfff;
		uint64_t low = uuid7_load_le64(random + 2) & LOW_MASK;

		uuid7_store_be64(ids[i].bytes, unix_ms << 16 | 0x7000 | high);
		uuid7_store_be64(ids[i].bytes + 8, 2ULL << LOW_BITS | low);
	}
	return err;
}

/* Reads the 34-bit counter of a backfilled ID. */
static uint64_t counter_of(const uuid7_t *id)
{
	return (uuid7_load_be64(id->bytes) & 0xfff) << COUNTER_LOW_BITS |
	       (uuid7_load_be64(id->bytes + 8) >> UUID7_RANDOM_BITS &
		COUNTER_LOW_MASK);
}

/* Replaces everything in @id but its 40 random bits. */
static void set_counter(uuid7_t *id, uint64_t unix_ms, uint64_t counter)
{
	uint64_t random = uuid7_load_be64(id->bytes + 8) & UUID7_RANDOM_MASK;

	uuid7_store_be64(id->bytes, counter >> COUNTER_LOW_BITS);
	uuid7_store_be64(id->bytes + 8, counter << UUID7_RANDOM_BITS | random);
	stamp(id, unix_ms, 0);
}

int uuid7_backfill(uint64_t unix_ms, const uuid7_t *previous, uuid7_t *ids,
		   size_t count)
{
	bool goes_on = previous && uuid7_id_is_v7(previous->bytes) &&
		       uuid7_id_ms(previous->bytes) == unix_ms;
	uint64_t counter = goes_on ? counter_of(previous) + 1 : 0;
	int err;

	if (count > (goes_on ? COUNTER_LIMIT - counter : COUNTER_LIMIT / 2))
		return -E2BIG;
	err = uuid7_at(unix_ms, ids, count);
	if (err || !count)
		return err;
	/* A new run starts in the lower half, which leaves it room to count. */
	if (!goes_on)
		counter = counter_of(ids) % (COUNTER_LIMIT / 2);
	for (size_t i = 0; i < count; i++)
		set_counter(&ids[i], unix_ms, counter++);
	return 0;
}

/*
 * For uuid7_backfill_us(), the 12 bits after the version count 4096ths of a
 * millisecond, as in live IDs. A microsecond holds at least four of those steps.
 * Two bits for the step and the 62 bits after the variant make a 64-bit number,
 * which we call the ID's place within its microsecond.
 */
#define STEPS_PER_US 4

/* Once a run reaches the last quarter of the places, it counts in 12 more bits. */
#define CROWDED		    (3ULL << LOW_BITS)
#define CROWDED_RANDOM_MASK (UUID7_RANDOM_MASK >> 12)

/* Returns the upper 64 bits of a microsecond's lowest ID. */
static uint64_t high_word_at(uint64_t unix_us)
{
	return unix_us / 1000 << 16 | 0x7000 |
	       (unix_us % 1000 * 4096 + 999) / 1000;
}

/* Finds @id's place in the microsecond that starts at @high, or returns false. */
static bool place_of(const uuid7_t *id, uint64_t high, uint64_t *place)
{
	uint64_t step = uuid7_load_be64(id->bytes) - high;

	*place = step << LOW_BITS | (uuid7_load_be64(id->bytes + 8) & LOW_MASK);
	return step < STEPS_PER_US && uuid7_id_is_v7(id->bytes);
}

int uuid7_backfill_us(uint64_t unix_us, const uuid7_t *previous, uuid7_t *id)
{
	int saved __restore_errno = errno;
	uint64_t high = high_word_at(unix_us), place, random;
	int err;

	if (unix_us / 1000 >= UUID7_TIME_LIMIT_MS)
		return -ERANGE;
	err = uuid7_random(&random, sizeof(random));
	if (err)
		return err;
	if (previous && place_of(previous, high, &place)) {
		uint64_t mask = place < CROWDED ? UUID7_RANDOM_MASK :
						  CROWDED_RANDOM_MASK;

		if (__builtin_add_overflow(place | mask, 1, &place))
			return -E2BIG;
		place |= random & mask;
	} else {
		/* A new run starts in the lower half, which leaves it room to count. */
		place = random >> 1;
	}
	uuid7_store_be64(id->bytes, high + (place >> LOW_BITS));
	uuid7_store_be64(id->bytes + 8, 2ULL << LOW_BITS | (place & LOW_MASK));
	return 0;
}
