// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Records lie end to end in blocks, and a block goes with its last record. They
 * leave the CPU's cache while they wait out the window, and reading them back in
 * order of address costs far less than from wherever malloc() would put them.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "../output.h"
#include "store.h"

#define BLOCK_SIZE ((size_t)32 * 1024)

size_t store_total;

static void put_block(struct block *block)
{
	if (!block || --block->users)
		return;
	store_total -= block->size;
	free(block);
}

struct record *store_grow(struct store *store, const struct record *record,
			  size_t size)
{
	struct block *block;

	/* With room to spare, a growing record is not copied for each line. */
	size = MAX(BLOCK_SIZE, size + size / 4);
	block = resize(NULL, 1, sizeof(*block) + size);
	*block = (struct block){ .size = size, .users = 1 };
	store_total += size;
	if (record)
		memcpy(block->bytes, record, sizeof(*record) + record->length);
	put_block(store->block);
	store->block = block;
	return (struct record *)block->bytes;
}

void store_release(struct record *record)
{
	put_block(record->block);
}

void store_close(struct store *store)
{
	put_block(store->block);
}
