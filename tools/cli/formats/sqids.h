/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Sqids. One spells a list of numbers as a short string, which anyone can decode. */
#ifndef CLI_SQIDS_H
#define CLI_SQIDS_H

#include <stddef.h>
#include <stdint.h>

#define SQIDS_MAX_MIN_LENGTH 255
#define SQIDS_MAX_NUMBERS    1000
/* With three letters, a number takes up to 64 digits and a separator. */
#define SQIDS_TEXT_SIZE	     (SQIDS_MAX_NUMBERS * 65 + 1)

struct sqids {
	char alphabet[128];
	size_t size;
	size_t min_length;
	/*
	 * The blocked words in lower case, each with a NUL, and then an empty
	 * string.
	 */
	char *blocklist;
	/* A bitmap, with a bit set for the first three characters of each word. */
	uint8_t word_starts[(1 << 15) / 8];
};

/* A NULL @alphabet is the default one. The blocklist starts empty. */
const char *sqids_init(struct sqids *sqids, const char *alphabet,
		       size_t min_length);

/*
 * Set the blocklist. @words has blanks, commas or quotes between the words, or
 * is NULL for the default list.
 */
const char *sqids_block(struct sqids *sqids, const char *words);

void sqids_free(struct sqids *sqids);

/* Encode 1 to SQIDS_MAX_NUMBERS numbers, each of which is 8 big-endian bytes. */
const char *sqids_encode(const struct sqids *sqids, const uint8_t *numbers,
			 size_t count, char text[SQIDS_TEXT_SIZE]);

/*
 * Decode @text into *@size bytes of @numbers. This accepts only the one string
 * that sqids_encode() gives for those numbers.
 */
const char *sqids_parse(const struct sqids *sqids, const char *text,
			size_t length, uint8_t *numbers, size_t *size);

#endif
