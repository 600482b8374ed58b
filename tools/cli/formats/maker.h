/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* New IDs of the types that have a fixed size and differ each time. */
#ifndef CLI_MAKER_H
#define CLI_MAKER_H

#include <time.h>

#include "id.h"

#define MAKER_MAX_SIZE	   ID_MAX_FIXED_SIZE
/* How many IDs one given time can hold in order. */
#define MAKER_MAX_AT_COUNT (1ULL << 33)

struct maker {
	const struct id_type *type;
	/* Bytes in an ID. */
	size_t size;
	bool backfill;
	struct timespec at;
	/* A backfill of version 7: the newest ID. */
	uuid7_t last;
	/* Versions 1 and 6: the newest tick in use, and its clock sequence. */
	uint64_t ticks;
	uint64_t counter;
};

void random_fill(void *bytes, size_t size);

bool maker_supports(const struct id_type *type);
void maker_init(struct maker *maker, const struct id_type *type);

/* Give every ID the time @at. Returns why that cannot be done, or NULL. */
const char *maker_backfill(struct maker *maker, struct timespec at);

/* @ids is aligned for uint64_t. A failure ends the run. */
void maker_fill(struct maker *maker, void *ids, size_t count);

#endif
