/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The types that are common to all IDs.
 *
 * A kind is a family of IDs, such as UUID or KSUID, and each has a file in this
 * folder. A type is what the user asks for: a kind, and details such as the
 * version or the alphabet. An ID of any kind is held as a string of bytes, which
 * memcmp() puts in order.
 *
 * A parser here never prints or exits. It returns NULL, or a constant phrase
 * that says what is wrong.
 */
#ifndef CLI_ID_H
#define CLI_ID_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <uuid7.h>

#include "forms.h"
#include "nanoid.h"
#include "sqids.h"

#define ID_MAX_SIZE	  (SQIDS_MAX_NUMBERS * 8)
/* The largest size among the kinds whose IDs all have the same size. */
#define ID_MAX_FIXED_SIZE 20

enum id_kind {
	ID_ANY,
	ID_UUID,
	ID_ULID,
	ID_KSUID,
	ID_NANOID,
	ID_SQIDS,
	ID_SNOWFLAKE,
	ID_TYPEID,
	ID_KINDS
};

/* An ID that has been read from text. */
struct id {
	enum id_kind kind;
	/* What was read, without blanks and quotes. It points into the input. */
	const char *text;
	size_t length;
	/* The text is the hex digits of a binary literal, such as X'...'. */
	bool literal;
	/* The value. For a NanoID that is its text, and for a Sqid 8 bytes a number. */
	size_t size;
	uint8_t bytes[ID_MAX_SIZE];
};

/* What to read or make. With the kind ID_ANY, each ID's kind is told by its shape. */
struct id_type {
	enum id_kind kind;
	/*
	 * For ID_UUID: the version, or 0 for any, and the form in which it is
	 * spelled.
	 */
	int version;
	enum form form;
	/* For ID_SNOWFLAKE: the layout, or all zeros if the user has named none. */
	struct uuid7_layout layout;
	struct nanoid nanoid;
	struct sqids sqids;
};

struct description;

/**
 * struct kind - all that is particular to one kind of ID; each has a file
 * @name: as in --type and in JSON
 * @phrase: as in a sentence
 * @size: bytes in an ID, or 0 if that varies
 * @length: characters in its own spelling, or 0 if that varies
 * @form: its own spelling; FORM_OWN is written by @spell
 * @is_v7: a new one is a version 7 UUID in another spelling
 * @random_bits: with @stamp, the bits that it leaves random
 * @unit_ms: with @stamp, the resolution of the time
 * @tie_hint: what "uuid7 verify" adds when two IDs of one time do not rise
 * @has_shape: whether the text is taken for this kind when no type is given
 * @parse: sets the bytes, and the size if that varies
 * @spell: writes an ID, and returns the length
 * @check_prefix: for a kind that needs --prefix, what is wrong with one
 * @time: false if this ID holds no time
 * @stamp: makes a new ID by writing a time over random bytes
 * @bounds: the lowest and then the highest ID of a range, which may lie partly
 *	outside the times that the kind can hold
 * @describe: adds the fields that "uuid7 inspect" shows
 *
 * Only @parse and @describe are required.
 */
struct kind {
	const char *name;
	const char *phrase;
	size_t size;
	size_t length;
	enum form form;
	bool is_v7;
	unsigned int random_bits;
	int64_t unit_ms;
	const char *tie_hint;
	bool (*has_shape)(const struct id *id);
	const char *(*parse)(const struct id_type *type, struct id *id);
	size_t (*spell)(const struct style *style, const uint8_t *bytes,
			char *text);
	const char *(*check_prefix)(const char *prefix, size_t length);
	bool (*time)(const uint8_t *bytes, const struct uuid7_layout *layout,
		     int64_t *unix_ms);
	const char *(*stamp)(uint8_t *bytes, int64_t unix_ms);
	const char *(*bounds)(const struct id_type *type, int64_t since_ms,
			      int64_t until_ms, uint8_t *edges);
	void (*describe)(struct description *to, const struct id *id);
};

extern const struct kind uuid_kind, ulid_kind, ksuid_kind, nanoid_kind,
	sqids_kind, snowflake_kind, typeid_kind;
extern const struct kind *const id_kinds[ID_KINDS];

#define ID_NONE_IN_RANGE "no ID of this type has a time in that range"
#define ID_UNSORTED \
	"only v6, v7, ulid, typeid, ksuid and Snowflakes of a named layout sort by time"

/* Whether a new ID of @type is a version 7 UUID, in whatever spelling. */
static inline bool id_is_v7(const struct id_type *type)
{
	return type->version == 7 || id_kinds[type->kind]->is_v7;
}

/* Whether @type counts its time in ticks of 100 ns, as versions 1 and 6 do. */
static inline bool id_has_ticks(const struct id_type *type)
{
	return type->version == 1 || type->version == 6;
}

/* Whether an ID of @type is made from a name, or from given bits. */
static inline bool id_is_named(const struct id_type *type)
{
	return type->version == 3 || type->version == 5 || type->version == 8;
}

/* Set @type from the @name of a type, a form or a layout, and clear the rest of it. */
const char *id_parse_type(const char *name, struct id_type *type);

/* The layout that @type names, or NULL. */
const struct uuid7_layout *id_layout(const struct id_type *type);

/*
 * Read @text as an ID of @type. If the text has only blanks, quotes and empty
 * columns, that is an error with @id->length set to 0.
 */
const char *id_parse(const struct id_type *type, const char *text,
		     size_t length, struct id *id);

/* Get @id's time, or return false if it has none. Only a Snowflake needs @layout. */
bool id_time(const struct id *id, const struct uuid7_layout *layout,
	     int64_t *unix_ms);

/* Whether the text is decimal digits and nothing else. */
bool id_is_number(const struct id *id);

/* Whether IDs of two kinds can be compared, as all the kinds of 128 bits can. */
bool id_same_family(enum id_kind a, enum id_kind b);

/* How IDs of @kind are written in their own spelling. */
struct style id_style(enum id_kind kind);

#endif
