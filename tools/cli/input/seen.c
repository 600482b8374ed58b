// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A hash set of IDs that takes little memory.
 *
 * An array holds the entries, of 24 bytes each, in the order in which they were
 * added. An open-addressed table of 8-byte slots, between 0.4 and 0.8 full,
 * points at them. To grow the table, we free it and build a larger one from the
 * entries, so two tables never exist at once. An ID thus costs at most 24 * 9 /
 * 8 + 8 / 0.4 = 47 bytes.
 *
 * The hash has a random key, so nobody can craft IDs that collide in the table.
 */
#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "../formats/maker.h"
#include "../output.h"
#include "seen.h"

#define FIRST_SLOTS    1024
#define SLOTS_PER_LINE 8
/* While building the table, prefetch this many slots at once. Each is a cache miss. */
#define AHEAD	       32

struct seen_entry {
	uint8_t key[SEEN_KEY_SIZE];
	uint32_t line;
};

struct seen_slot {
	/* The hash's upper half. Comparing it saves a look at most other entries. */
	uint32_t tag;
	/* The entry's index plus one, or 0. */
	uint32_t entry;
};

static uint64_t hash_key(const struct seen *seen, const uint8_t *key)
{
	uint64_t hash;

	crypto_shorthash((uint8_t *)&hash, key, SEEN_KEY_SIZE, seen->secret);
	return hash;
}

static struct seen_slot *home_slot(const struct seen *seen, uint64_t hash)
{
	return &seen->slots[hash & (seen->slot_count - 1)];
}

/* The slot that holds @key, or the empty one where it belongs. */
static struct seen_slot *find_slot(const struct seen *seen, const uint8_t *key,
				   uint64_t hash)
{
	for (uint64_t at = hash;; at++) {
		struct seen_slot *slot = home_slot(seen, at);

		if (!slot->entry || (slot->tag == hash >> 32 &&
				     !memcmp(seen->entries[slot->entry - 1].key,
					     key, SEEN_KEY_SIZE)))
			return slot;
	}
}

/* Put @count entries, at most AHEAD, into the table. */
static void index_entries(struct seen *seen, size_t first, size_t count)
{
	uint64_t hashes[AHEAD];

	for (size_t i = 0; i < count; i++) {
		hashes[i] = hash_key(seen, seen->entries[first + i].key);
		__builtin_prefetch(home_slot(seen, hashes[i]));
	}
	for (size_t i = 0; i < count; i++)
		*find_slot(seen, seen->entries[first + i].key, hashes[i]) =
			(struct seen_slot){ hashes[i] >> 32, first + i + 1 };
}

static void free_table(struct seen *seen)
{
	if (seen->slots)
		munmap(seen->slots, seen->slot_count * sizeof(*seen->slots));
}

static void build_table(struct seen *seen, size_t slot_count)
{
	size_t size = slot_count * sizeof(*seen->slots);

	free_table(seen);
	seen->slot_count = slot_count;
	seen->slots = mmap(NULL, size, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (seen->slots == MAP_FAILED)
		die("out of memory after %zu IDs; sort them, and verify without --unordered",
		    seen->count);
	/* Huge pages save a TLB miss on each look-up. A failure does no harm. */
	madvise(seen->slots, size, MADV_HUGEPAGE);

	for (size_t at = 0; at < seen->count; at += AHEAD)
		index_entries(seen, at,
			      seen->count - at < AHEAD ? seen->count - at :
							 AHEAD);
}

void seen_init(struct seen *seen)
{
	*seen = (struct seen){ 0 };
	random_fill(seen->secret, sizeof(seen->secret));
	build_table(seen, FIRST_SLOTS);
}

void seen_free(struct seen *seen)
{
	free_table(seen);
	free(seen->entries);
}

/* The key is the ID itself, or 128 bits of keyed hash if the ID is too long. */
static void make_key(const struct seen *seen, const uint8_t *bytes, size_t size,
		     uint8_t *key)
{
	memset(key, 0, SEEN_KEY_SIZE);
	if (size > SEEN_KEY_SIZE)
		crypto_shorthash_siphashx24(key, bytes, size, seen->secret);
	else
		memcpy(key, bytes, size);
	/* Include the size, or the Sqids for "1" and "1 0" would get the same key. */
	if (size < SEEN_KEY_SIZE)
		key[SEEN_KEY_SIZE - 1] = size;
}

void seen_prepare(const struct seen *seen, const uint8_t *bytes, size_t size,
		  struct seen_probe *probe)
{
	make_key(seen, bytes, size, probe->key);
	probe->hash = hash_key(seen, probe->key);
	__builtin_prefetch(home_slot(seen, probe->hash));
	/* In a table this full, a search often runs into the next cache line. */
	__builtin_prefetch(home_slot(seen, probe->hash + SLOTS_PER_LINE));
}

uint32_t seen_add(struct seen *seen, const struct seen_probe *probe,
		  uint32_t line)
{
	struct seen_slot *slot = find_slot(seen, probe->key, probe->hash);
	struct seen_entry *entry;

	if (slot->entry)
		return seen->entries[slot->entry - 1].line;

	if (seen->count == seen->capacity) {
		seen->capacity += seen->capacity / 8 + FIRST_SLOTS;
		seen->entries = resize(seen->entries, seen->capacity,
				       sizeof(*entry));
	}
	entry = &seen->entries[seen->count++];
	memcpy(entry->key, probe->key, SEEN_KEY_SIZE);
	entry->line = line;
	*slot = (struct seen_slot){ probe->hash >> 32, seen->count };
	if (seen->count > seen->slot_count / 5 * 4)
		build_table(seen, 2 * seen->slot_count);
	return 0;
}
