/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Makes new IDs of the types that have a fixed size and differ each time. */
#ifndef CLI_MAKER_H
#define CLI_MAKER_H

#include <time.h>

#include "id.h"

#define MAKER_MAX_SIZE	   ID_MAX_FIXED_SIZE
/* The most IDs that can be given the same time and still rise. */
#define MAKER_MAX_AT_COUNT (1ULL << 33)

struct maker {
	const struct id_type *type;
	/* Bytes in an ID. */
	size_t size;
	/* Whether the IDs get the time @at, in place of the present. */
	bool backfill;
	struct timespec at;
	/* For a backfill of v7s: the newest ID, which the next one must follow. */
	uuid7_t last;
	/* Versions 1 and 6: the newest tick in use, and its clock sequence. */
	uint64_t ticks;
	uint64_t counter;
};

/* Fill a buffer with random bytes that are fit for a secret key, or end the program. */
void random_fill(void *bytes, size_t size);

/* Whether maker_fill() can make IDs of @type. */
bool maker_supports(const struct id_type *type);
void maker_init(struct maker *maker, const struct id_type *type);

/* Give every ID the time @at. Returns why that cannot be done, or NULL. */
const char *maker_backfill(struct maker *maker, struct timespec at);

/* Make @count IDs, or end the program. @ids must be aligned for uint64_t. */
void maker_fill(struct maker *maker, void *ids, size_t count);

#endif
