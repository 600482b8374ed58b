// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Makes new IDs. v7s, ULIDs and Snowflakes come from libuuid7. The other types
 * start as random bytes, and their time and version are then written over those.
 * Unlike the parsers in this folder, this file ends the program on a failure.
 */
#include <string.h>

#include <uuid7.h>

#include "../../../userspace/lib/random.h"
#include "../../common/layout.h"
#include "../../common/times.h"
#include "../admin/device.h"
#include "../output.h"
#include "bytes.h"
#include "maker.h"
#include "uuid.h"

#define CLOCK_SEQ_LIMIT (1U << 14)

void random_fill(void *bytes, size_t size)
{
	int error = uuid7_random(bytes, size);

	if (error)
		die("cannot get random bytes: %s", strerror(-error));
}

bool maker_supports(const struct id_type *type)
{
	return id_is_v7(type) || id_has_ticks(type) || type->version == 4 ||
	       id_kinds[type->kind]->stamp || type->kind == ID_SNOWFLAKE;
}

/* Exit unless the host's grant has the layout that the user named. */
static void check_layout(const struct uuid7_layout *wanted)
{
	char name[LAYOUT_TEXT_SIZE];
	struct uuid7_info info;

	if (!uuid7_get_info(&info) && info.grant.layout.time_bits &&
	    !layout_equal(wanted, &info.grant.layout))
		die("this host's grant is for another layout: %s",
		    format_layout(name, &info.grant.layout));
}

void maker_init(struct maker *maker, const struct id_type *type)
{
	*maker = (struct maker){ .type = type,
				 .size = id_kinds[type->kind]->size };
	if (id_layout(type))
		check_layout(id_layout(type));
}

/* Returns why an ID of @type cannot be given the time @ms, or NULL if it can. */
static const char *check_time(const struct id_type *type, int64_t ms)
{
	uint8_t scratch[ID_MAX_FIXED_SIZE];

	if (id_is_v7(type))
		return (uint64_t)ms < UUID7_TIME_LIMIT_MS ?
			       NULL :
			       "this type holds the years 1970 to 10889";
	if (id_has_ticks(type))
		return (uint64_t)(ms - UUID_EPOCH_MS) <
				       UUID_TICK_LIMIT / UUID_TICKS_PER_MS ?
			       NULL :
			       "this type holds 15 October 1582 to the year 5236";
	if (id_kinds[type->kind]->stamp)
		return id_kinds[type->kind]->stamp(scratch, ms);
	if (type->kind == ID_SNOWFLAKE)
		return "a Snowflake for a given time could repeat one that was issued then";
	return "this type holds no time";
}

const char *maker_backfill(struct maker *maker, struct timespec at)
{
	maker->backfill = true;
	maker->at = at;
	return check_time(maker->type, time_to_ms(at));
}

static struct timespec time_to_use(const struct maker *maker)
{
	struct timespec now;
	const char *error;

	if (maker->backfill)
		return maker->at;
	clock_gettime(CLOCK_REALTIME, &now);
	error = check_time(maker->type, time_to_ms(now));
	if (error)
		die("check the clock: %s", error);
	return now;
}

static void fill_v7(struct maker *maker, uuid7_t *ids, size_t count)
{
	int error = maker->backfill ? uuid7_backfill(time_to_ms(maker->at),
						     &maker->last, ids, count) :
				      uuid7_fill(ids, count);

	if (error)
		die("cannot make IDs: %s", uuid7_strerror(error));
	if (count)
		maker->last = ids[count - 1];
}

/*
 * Turn random bytes into a v1 or v6 that is later than the previous one.
 *
 * At each new tick, the clock sequence starts at a random value in its lower
 * half. It counts up while the time stands still or goes back. When it runs out,
 * the time moves on by a tick, because wrapping round would break the order.
 */
static void stamp_ticks(struct maker *maker, uint8_t *uuid, struct timespec now)
{
	uint64_t ticks = (now.tv_sec * 1000LL - UUID_EPOCH_MS) *
				 UUID_TICKS_PER_MS +
			 now.tv_nsec / 100;

	if (ticks > maker->ticks || ++maker->counter >= CLOCK_SEQ_LIMIT) {
		maker->ticks = ticks > maker->ticks ? ticks : maker->ticks + 1;
		maker->counter = load32(uuid + 8) % (CLOCK_SEQ_LIMIT / 2);
	}
	uuid[8] = maker->counter >> 8;
	uuid[9] = maker->counter;
	/* The multicast bit says that the node is no interface's address. */
	uuid[10] |= 1;
	uuid_set_ticks(uuid, maker->type->version, maker->ticks);
}

static void fill_random(struct maker *maker, uint8_t *id, size_t count)
{
	const struct kind *kind = id_kinds[maker->type->kind];
	uint8_t *end = id + count * maker->size;

	random_fill(id, end - id);
	if (kind->stamp) {
		int64_t unix_ms = time_to_ms(time_to_use(maker));

		for (; id < end; id += maker->size)
			kind->stamp(id, unix_ms);
	} else if (id_has_ticks(maker->type)) {
		struct timespec now = time_to_use(maker);

		for (; id < end; id += UUID_SIZE)
			stamp_ticks(maker, id, now);
	} else {
		for (; id < end; id += UUID_SIZE)
			uuid_set_version(id, 4);
	}
}

static void fill_snowflakes(uint64_t *ids, size_t count)
{
	int error = uuid7_snowflake(ids, count, -1);

	if (error) {
		/* If the device cannot be opened, this exits with a better message. */
		device_require(UUID7_FORMAT_U64, &(struct uuid7_info){ 0 });
		die(DEVICE_SNOWFLAKE ": %s", uuid7_strerror(error));
	}
	for (size_t i = 0; i < count; i++)
		ids[i] = htobe64(ids[i]);
}

void maker_fill(struct maker *maker, void *ids, size_t count)
{
	if (id_is_v7(maker->type))
		fill_v7(maker, ids, count);
	else if (maker->type->kind == ID_SNOWFLAKE)
		fill_snowflakes(ids, count);
	else
		fill_random(maker, ids, count);
}
