// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * From text to an ID: strip what editors and spreadsheets add, tell the kind
 * by the shape unless the type names it, and hand over to that kind's parser.
 * Shapes that several kinds share (22 characters, Sqids) are never guessed.
 */
#include <ctype.h>
#include <strings.h>

#include "../../common/layout.h"
#include "bytes.h"
#include "id.h"
#include "ksuid.h"
#include "snowflake.h"
#include "uuid.h"

static const struct {
	const char *name, *phrase;
	size_t size;
	enum form form;
} kinds[] = {
	[ID_ANY] = { "auto", "an ID", UUID_SIZE, FORM_TEXT },
	[ID_UUID] = { "uuid", "a UUID", UUID_SIZE, FORM_TEXT },
	[ID_ULID] = { "ulid", "a ULID", UUID_SIZE, FORM_ULID },
	[ID_KSUID] = { "ksuid", "a KSUID", KSUID_SIZE, FORM_KSUID },
	[ID_NANOID] = { "nanoid", "a NanoID", 0, FORM_TEXT },
	[ID_SQIDS] = { "sqids", "a Sqid", 0, FORM_TEXT },
	[ID_SNOWFLAKE] = { "snowflake", "a Snowflake", SNOWFLAKE_SIZE,
			   FORM_INT },
};

size_t id_kind_size(enum id_kind kind)
{
	return kinds[kind].size;
}

enum form id_kind_form(enum id_kind kind)
{
	return kinds[kind].form;
}

const char *id_kind_name(enum id_kind kind)
{
	return kinds[kind].name;
}

const char *id_kind_phrase(enum id_kind kind)
{
	return kinds[kind].phrase;
}

const char *id_parse_type(const char *name, struct id_type *type)
{
	const char *error;

	memset(type, 0, sizeof(*type));
	for (type->kind = ID_ANY; type->kind <= ID_SNOWFLAKE; type->kind++)
		if (!strcasecmp(name, kinds[type->kind].name))
			return NULL;

	type->kind = ID_UUID;
	type->version = uuid_parse_version(name);
	if (type->version || !form_parse_name(name, &type->form))
		return NULL;

	type->kind = ID_SNOWFLAKE;
	error = parse_layout(name, &type->layout);
	if (error && !strchr(name, '='))
		return "not one of v1 v3 v4 v5 v6 v7 v8 nil max ulid ksuid nanoid sqids snowflake, nor a form or a Snowflake layout";
	return error;
}

const struct uuid7_layout *id_layout(const struct id_type *type)
{
	return type->layout.time_bits ? &type->layout : NULL;
}

/* The length of the blank that starts at @text, or ends there if @backward. */
static size_t blank_length(const char *text, size_t length, bool backward)
{
	/* A byte order mark, a no-break space and a zero-width space. */
	static const char wide[][4] = { "\xef\xbb\xbf", "\xc2\xa0",
					"\xe2\x80\x8b" };
	unsigned char edge = backward ? text[-1] : text[0];

	if (edge < 0x80)
		return edge == ' ' || (edge >= '\t' && edge <= '\r');
	for (size_t i = 0; i < sizeof(wide) / sizeof(wide[0]); i++) {
		size_t size = strlen(wide[i]);

		if (size <= length &&
		    !memcmp(backward ? text - size : text, wide[i], size))
			return size;
	}
	return 0;
}

static void trim(const char **text, size_t *length)
{
	size_t blank = 1;

	while (*length && blank) {
		blank = blank_length(*text, *length, false);
		*text += blank;
		*length -= blank;
	}
	for (blank = 1; *length && blank; *length -= blank)
		blank = blank_length(*text + *length, *length, true);
}

/* Nothing that unquote() strips, as at each end of a clean line. */
static bool is_plain(unsigned char byte)
{
	return byte >= '0' && byte != ';' && byte < 0x80;
}

static void unquote(struct id *id)
{
	const char *text = id->text;

	if (id->length && is_plain(text[0]) && is_plain(text[id->length - 1]))
		return;
	trim(&id->text, &id->length);
	text = id->text;
	/* The empty columns that a spreadsheet adds. */
	while (id->length &&
	       (text[id->length - 1] == ',' || text[id->length - 1] == ';')) {
		id->length--;
		trim(&text, &id->length);
	}
	if (id->length >= 2 && (text[0] == '"' || text[0] == '\'') &&
	    text[id->length - 1] == text[0]) {
		id->text++;
		id->length -= 2;
		trim(&id->text, &id->length);
	}
}

static bool made_of(const struct id *id, const char *set)
{
	for (size_t i = 0; i < id->length; i++)
		if (!id->text[i] || !strchr(set, id->text[i]))
			return false;
	return true;
}

static bool holds(const struct id *id, const char *set)
{
	for (; *set; set++)
		if (memchr(id->text, *set, id->length))
			return true;
	return false;
}

static const char *parse_kind(const struct id_type *type, struct id *id)
{
	id->size = kinds[id->kind].size;
	switch (id->kind) {
	case ID_UUID:
		return form_decode(type->form, id->text, id->length, id->bytes);
	case ID_ULID:
		return form_decode(FORM_ULID, id->text, id->length, id->bytes);
	case ID_KSUID:
		return ksuid_parse(id->text, id->length, id->bytes);
	case ID_NANOID:
		id->size = id->length;
		return nanoid_parse(&type->nanoid, id->text, id->length,
				    id->bytes);
	case ID_SQIDS:
		return sqids_parse(&type->sqids, id->text, id->length,
				   id->bytes, &id->size);
	default:
		return snowflake_parse(id_layout(type), id->text, id->length,
				       id->bytes);
	}
}

static bool is_number(const struct id *id)
{
	size_t digits = 0;

	while (digits < id->length && isdigit((unsigned char)id->text[digits]))
		digits++;
	return digits == id->length;
}

static enum id_kind kind_by_shape(const struct id *id)
{
	if (id->length >= 30)
		return ID_UUID;
	if (id->length == ULID_LENGTH)
		return ID_ULID;
	if (id->length == KSUID_LENGTH)
		return ID_KSUID;
	if (is_number(id))
		return ID_SNOWFLAKE;
	return id->length == NANOID_DEFAULT_LENGTH ? ID_NANOID : ID_ANY;
}

static const char *detect(const struct id_type *type, struct id *id)
{
	id->kind = kind_by_shape(id);
	/* 32 digits are hex; more can only be a UUID as an integer. */
	if (id->length > 32 && is_number(id)) {
		id->size = UUID_SIZE;
		return form_decode(FORM_INT, id->text, id->length, id->bytes);
	}
	if (id->kind != ID_ANY)
		return parse_kind(type, id);
	if (id->length == 22 && !holds(id, " "))
		return "22 characters could be base64url or base58; say which with --as";
	if (holds(id, "0123456789") && made_of(id, "0123456789+-.,eE"))
		return snowflake_parse(NULL, id->text, id->length, id->bytes);
	return "not a UUID, ULID, KSUID, NanoID or Snowflake; Sqids and other forms need --as";
}

static const char *parse_unquoted(const struct id_type *type, struct id *id)
{
	return type->kind == ID_ANY ? detect(type, id) : parse_kind(type, id);
}

static bool starts_with_id(const struct id_type *type, const struct id *id)
{
	const char *space = memchr(id->text, ' ', id->length);
	struct id first;

	if (!space)
		return false;
	first.kind = type->kind;
	first.text = id->text;
	first.length = space - id->text;
	return !parse_unquoted(type, &first);
}

/* A fault of the file says more than the parser that tripped over it. */
static const char *explain(const struct id_type *type, const struct id *id,
			   const char *error)
{
	if (type->form == FORM_RAW)
		return error;
	if (memchr(id->text, '\0', id->length))
		return "holds a NUL byte; binary IDs need --as raw, and UTF-16 needs iconv";
	/* Digits alone may be one number, written in groups. */
	if ((holds(id, ",;\t|") || starts_with_id(type, id)) &&
	    !made_of(id, "0123456789, "))
		return "more than one column; pick the IDs out with cut";
	return error;
}

const char *id_parse(const struct id_type *type, const char *text,
		     size_t length, struct id *id)
{
	const char *error;

	id->kind = type->kind;
	id->text = text;
	id->length = length;

	/* An alphabet may hold the very characters that unquote() strips. */
	if (id->kind == ID_NANOID || id->kind == ID_SQIDS) {
		id->length -= length && text[length - 1] == '\r';
		if (!parse_kind(type, id))
			return NULL;
	}
	if (type->form != FORM_RAW)
		unquote(id);
	if (!id->length)
		return "empty";

	error = parse_unquoted(type, id);
	if (error)
		return explain(type, id, error);
	if (type->version && uuid_version(id->bytes) != type->version)
		return "a UUID, but not of the version that --as names";
	return NULL;
}

bool id_time(const struct id *id, const struct uuid7_layout *layout,
	     int64_t *unix_ms)
{
	switch (id->kind) {
	case ID_UUID:
		return uuid_time_ms(id->bytes, unix_ms);
	case ID_ULID:
		*unix_ms = load64(id->bytes) >> 16;
		return true;
	case ID_KSUID:
		*unix_ms = ksuid_time_ms(id->bytes);
		return true;
	case ID_SNOWFLAKE:
		*unix_ms = snowflake_time_ms(layout, load64(id->bytes));
		return true;
	default:
		return false;
	}
}
