/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Memory for records that are freed in about the order in which they were made. */
#ifndef CLI_STORE_H
#define CLI_STORE_H

#include <stddef.h>
#include <sys/param.h>

#include "heap.h"

struct block {
	size_t size, used;
	/* Its records, and one more while it is the block that is being filled. */
	size_t users;
	char bytes[] __attribute__((__aligned__(__alignof__(struct record))));
};

struct store {
	/* The block that is being filled, or NULL. */
	struct block *block;
};

/* The memory of all stores. */
extern size_t store_total;

/* store_reserve() when the block is full. */
struct record *store_grow(struct store *store, const struct record *record,
			  size_t size);

static inline size_t record_size(size_t length)
{
	return roundup(sizeof(struct record) + length, _Alignof(struct record));
}

/* Room for a record with @length bytes of text. @record is its start so far, or NULL. */
static inline struct record *
store_reserve(struct store *store, const struct record *record, size_t length)
{
	struct block *block = store->block;

	if (!block || record_size(length) > block->size - block->used)
		return store_grow(store, record, record_size(length));
	return (struct record *)(block->bytes + block->used);
}

/* Keep the record that was reserved last, until store_release(). */
static inline void store_commit(struct store *store, struct record *record)
{
	record->block = store->block;
	record->block->used += record_size(record->length);
	record->block->users++;
}

void store_release(struct record *record);

void store_close(struct store *store);

#endif
