/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Checks that records rise. A repeat counts as disorder. */
#ifndef BENCH_ORDER_H
#define BENCH_ORDER_H

#include "path.h"

/* The newest record so far. All zero, every record follows it. */
struct last_record {
	uint8_t bytes[RECORD_MAX];
};

/*
 * Returns how many of @count records, which is not 0, fail to sort after the
 * one before, and leaves the final one in @last.
 */
uint64_t order_check(const struct source *source, struct last_record *last,
		     const uint8_t *records, size_t count);

#endif
