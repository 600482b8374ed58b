/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * An ID of any kind is a string of bytes that memcmp() puts in order. A type
 * says how text is to be read as one. Nothing in this directory prints or
 * exits: a parser returns NULL, or a constant phrase that says what is wrong.
 */
#ifndef CLI_ID_H
#define CLI_ID_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <linux/uuid7.h>

#include "forms.h"
#include "nanoid.h"
#include "sqids.h"

#define ID_MAX_SIZE (SQIDS_MAX_NUMBERS * 8)

enum id_kind {
	ID_ANY,
	ID_UUID,
	ID_ULID,
	ID_KSUID,
	ID_NANOID,
	ID_SQIDS,
	ID_SNOWFLAKE
};

struct id {
	enum id_kind kind;
	/* What was read, without blanks and quotes. It points into the input. */
	const char *text;
	size_t length;
	/* A NanoID's bytes are its text; a Sqid's are its numbers, 8 each. */
	size_t size;
	uint8_t bytes[ID_MAX_SIZE];
};

struct id_type {
	enum id_kind kind;
	/* ID_UUID: the version, or 0 for any; and how it is spelled. */
	int version;
	enum form form;
	/* ID_SNOWFLAKE: all zero for any layout. */
	struct uuid7_layout layout;
	struct nanoid nanoid;
	struct sqids sqids;
};

/* A ULID is made as a v7 is. */
static inline bool id_is_v7(const struct id_type *type)
{
	return type->version == 7 || type->kind == ID_ULID;
}

static inline bool id_has_ticks(const struct id_type *type)
{
	return type->version == 1 || type->version == 6;
}

static inline bool id_is_named(const struct id_type *type)
{
	return type->version == 3 || type->version == 5 || type->version == 8;
}

/* @name is a type, a form or a layout. Clears the rest of @type. */
const char *id_parse_type(const char *name, struct id_type *type);

/* The layout that @type names, or NULL. */
const struct uuid7_layout *id_layout(const struct id_type *type);

/* If @text is only blanks, quotes and empty columns, @id's length is 0. */
const char *id_parse(const struct id_type *type, const char *text,
		     size_t length, struct id *id);

/* False if @id has no time. @layout is needed for Snowflakes alone. */
bool id_time(const struct id *id, const struct uuid7_layout *layout,
	     int64_t *unix_ms);

/* Bytes in an ID, or 0 if that varies; and the form that is its own. */
size_t id_kind_size(enum id_kind kind);
enum form id_kind_form(enum id_kind kind);

/* "ulid", as in JSON, and "a ULID", as in a sentence. */
const char *id_kind_name(enum id_kind kind);
const char *id_kind_phrase(enum id_kind kind);

#endif
