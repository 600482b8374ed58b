/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The set of IDs met so far, for "verify --unordered". */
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

/* An ID made ready for seen_add(). */
struct seen_probe {
	uint8_t key[SEEN_KEY_SIZE];
	uint64_t hash;
};

void seen_init(struct seen *seen);
void seen_free(struct seen *seen);

/* Starts to fetch the ID's place in the table, so prepare several before adding. */
void seen_prepare(const struct seen *seen, const uint8_t *bytes, size_t size,
		  struct seen_probe *probe);

/* Returns the @line, from 1, with which this ID came before; or adds it and returns 0. */
uint32_t seen_add(struct seen *seen, const struct seen_probe *probe,
		  uint32_t line);

#endif
