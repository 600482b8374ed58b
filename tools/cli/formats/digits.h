/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Bytes as hex and as base64. */
#ifndef CLI_DIGITS_H
#define CLI_DIGITS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Whether @text is exactly @size bytes. Characters of @ignored, or NULL, may part them. */
bool hex_read(const char *text, size_t length, const char *ignored,
	      uint8_t *bytes, size_t size);

/* The same for base64url without padding. */
bool base64url_read(const char *text, size_t length, uint8_t *bytes,
		    size_t size);

/* Each writes into FORM_TEXT_SIZE bytes, and returns the length. A NUL follows it. */
size_t hex_write(const uint8_t *bytes, size_t size, char *text);
size_t base64_write(const uint8_t *bytes, size_t size, bool for_url,
		    char *text);

#endif
