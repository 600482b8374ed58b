/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The ways to spell 128 bits. Hex, raw and int suit other sizes too. */
#ifndef CLI_FORMS_H
#define CLI_FORMS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Room for the longest spelling, a newline and a NUL. */
#define FORM_TEXT_SIZE 96

enum form {
	FORM_TEXT,
	FORM_HEX,
	FORM_URN,
	FORM_ULID,
	FORM_BASE64,
	FORM_BASE64URL,
	FORM_BASE58,
	FORM_GUID_BYTES,
	FORM_INT,
	FORM_RAW,
	/* The spelling of one kind of ID, which that kind's file writes. */
	FORM_OWN,
};

struct style {
	enum form form;
	bool upper;
	/* Give every number the same width, so that text sorts by value. */
	bool pad;
	bool lower;
	/* For FORM_OWN. */
	size_t (*spell)(const struct style *style, const uint8_t *bytes,
			char *text);
	const char *prefix;
};

const char *form_parse_name(const char *name, enum form *form);

/* Why the named @form cannot spell an ID of @size bytes, or NULL. */
const char *form_check_size(enum form form, size_t size);

/* Whether upper case spells the same ID. */
bool form_ignores_case(enum form form);

/* Whether @text is exactly @size bytes in hex, which it then reads. */
bool form_read_hex(const char *text, size_t length, uint8_t *bytes,
		   size_t size);

/* Read 16 bytes from unwrapped text. Text, hex and URN all take text or hex. */
const char *form_decode(enum form form, const char *text, size_t length,
			uint8_t *bytes);

/* Returns the length. A NUL follows it. */
size_t form_encode(const struct style *style, const uint8_t *bytes, size_t size,
		   char text[FORM_TEXT_SIZE]);

/*
 * Write @count IDs one a line, or raw ones back to back, into @count times
 * FORM_TEXT_SIZE bytes. Returns the length.
 */
size_t form_encode_lines(const struct style *style, const uint8_t *bytes,
			 size_t size, size_t count, char *text);

#endif
