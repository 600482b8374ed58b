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

void seen_init(struct seen *seen);
void seen_free(struct seen *seen);

/* Returns the @line, from 1, with which these bytes came before; or adds them and returns 0. */
uint32_t seen_add(struct seen *seen, const uint8_t *bytes, size_t size,
		  uint32_t line);

#endif
