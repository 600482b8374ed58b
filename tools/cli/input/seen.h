/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The set of IDs that have been seen, with which "verify --unordered" finds
 * duplicates.
 */
#ifndef CLI_SEEN_H
#define CLI_SEEN_H

#include <stddef.h>
#include <stdint.h>

#define SEEN_KEY_SIZE 20

struct seen {
	struct seen_entry *entries;
	size_t count, capacity;
	struct seen_slot *slots;
	size_t slot_count;
	uint8_t secret[16];
};

/* An ID's key and hash, which seen_prepare() computes for seen_add(). */
struct seen_probe {
	uint8_t key[SEEN_KEY_SIZE];
	uint64_t hash;
};

void seen_init(struct seen *seen);
void seen_free(struct seen *seen);

/*
 * Hash an ID, and start to fetch its place in the table into the cache. Prepare
 * several IDs before adding them, so that their cache misses overlap.
 */
void seen_prepare(const struct seen *seen, const uint8_t *bytes, size_t size,
		  struct seen_probe *probe);

/*
 * If the ID is in the set, return the line on which it was first seen. Otherwise
 * add it with @line, which counts from 1, and return 0.
 */
uint32_t seen_add(struct seen *seen, const struct seen_probe *probe,
		  uint32_t line);

#endif
