/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Records, and a heap that keeps the lowest of them on top. */
#ifndef CLI_HEAP_H
#define CLI_HEAP_H

#include "entry.h"

/* A line with its own ID and the lines without one behind it, each with its newline. */
struct record {
	/* The order: the ID, the file, the line. */
	struct rank rank;
	uint32_t file;
	uint32_t length;
	uint64_t line;
	struct record *next;
	struct block *block;
	char text[];
};

static inline bool record_is_before(const struct record *a,
				    const struct record *b)
{
	const struct rank *x = &a->rank, *y = &b->rank;

	if ((x->unix_ms ^ y->unix_ms) | (x->high ^ y->high) || x->low != y->low)
		return rank_is_before(x, y);
	return a->file != b->file ? a->file < b->file : a->line < b->line;
}

struct heap {
	struct record **records;
	size_t count, capacity;
};

void heap_push(struct heap *heap, struct record *record);

/* Take the top away, and add @record unless it is NULL. */
void heap_replace_top(struct heap *heap, struct record *record);

#endif
