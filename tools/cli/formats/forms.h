/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The forms in which 128 bits can be spelled. Hex, raw and int also suit other
 * sizes.
 */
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
	/* A spelling that belongs to one kind of ID, such as a KSUID's base 62. */
	FORM_OWN,
};

/* How to write an ID. */
struct style {
	enum form form;
	bool upper;
	/* Give every number the same width, so that text sorts by value. */
	bool pad;
	bool lower;
	/*
	 * For FORM_OWN: the kind's function that writes the ID, and a TypeID's
	 * prefix.
	 */
	size_t (*spell)(const struct style *style, const uint8_t *bytes,
			char *text);
	const char *prefix;
};

/* Look a form up by its name. Returns NULL, or a phrase that lists the names. */
const char *form_parse_name(const char *name, enum form *form);

/* Returns why @form cannot spell an ID of @size bytes, or NULL if it can. */
const char *form_check_size(enum form form, size_t size);

/* Whether an ID in @form means the same in upper and in lower case. */
bool form_ignores_case(enum form form);

/* Read exactly @size bytes of hex. Returns false if @text is anything else. */
bool form_read_hex(const char *text, size_t length, uint8_t *bytes,
		   size_t size);

/*
 * Read 16 bytes from @text, which has no quotes or blanks around it. The forms
 * text, hex and urn all accept hex digits with or without hyphens. Returns NULL,
 * or what is wrong.
 */
const char *form_decode(enum form form, const char *text, size_t length,
			uint8_t *bytes);

/* Write one ID and a NUL. Returns the length without the NUL. */
size_t form_encode(const struct style *style, const uint8_t *bytes, size_t size,
		   char text[FORM_TEXT_SIZE]);

/*
 * Write @count IDs, one a line or raw ones back to back. @text needs
 * FORM_TEXT_SIZE bytes for each. Returns the length.
 */
size_t form_encode_lines(const struct style *style, const uint8_t *bytes,
			 size_t size, size_t count, char *text);

#endif
