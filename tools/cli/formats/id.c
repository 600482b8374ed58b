// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Reads text as an ID. Unless the user has named the kind, it is told from the
 * text's shape, and then that kind's parser does the work. A shape that several
 * forms share, such as 22 characters, is never guessed.
 *
 * Quotes, blanks and the like are stripped only after a first attempt has
 * failed. That keeps clean input fast, and lets a NanoID's alphabet include
 * them.
 */
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "../../common/layout.h"
#include "id.h"
#include "unwrap.h"
#include "uuid.h"

static const char *parse_unknown(const struct id_type *type, struct id *id)
{
	(void)type;
	if (id->length == 22 && !memchr(id->text, ' ', id->length))
		return "22 characters could be base64url or base58; say which with --as";
	return "not a UUID, ULID, TypeID, KSUID, NanoID or Snowflake; Sqids and other forms need --as";
}

static const struct kind any_kind = {
	.name = "auto",
	.phrase = "an ID",
	.size = UUID_SIZE,
	.parse = parse_unknown,
};

/* Without a type, the first kind whose shape fits reads the text. */
const struct kind *const id_kinds[ID_KINDS] = {
	[ID_ANY] = &any_kind,
	[ID_UUID] = &uuid_kind,
	[ID_ULID] = &ulid_kind,
	[ID_KSUID] = &ksuid_kind,
	[ID_NANOID] = &nanoid_kind,
	[ID_SQIDS] = &sqids_kind,
	[ID_SNOWFLAKE] = &snowflake_kind,
	[ID_TYPEID] = &typeid_kind,
};

bool id_same_family(enum id_kind a, enum id_kind b)
{
	return a == b || (id_kinds[a]->size == UUID_SIZE &&
			  id_kinds[b]->size == UUID_SIZE);
}

struct style id_style(enum id_kind kind)
{
	return (struct style){ .form = id_kinds[kind]->form,
			       .spell = id_kinds[kind]->spell };
}

const char *id_parse_type(const char *name, struct id_type *type)
{
	const char *error;

	memset(type, 0, sizeof(*type));
	for (type->kind = ID_ANY; type->kind < ID_KINDS; type->kind++)
		if (!strcasecmp(name, id_kinds[type->kind]->name))
			return NULL;

	type->kind = ID_UUID;
	type->version = uuid_parse_version(name);
	if (type->version || !form_parse_name(name, &type->form))
		return NULL;

	type->kind = ID_SNOWFLAKE;
	error = parse_layout(name, &type->layout);
	if (error && !strchr(name, '='))
		return "not one of v1 v3 v4 v5 v6 v7 v8 nil max ulid typeid ksuid nanoid sqids snowflake, nor a form or a Snowflake layout";
	return error;
}

const struct uuid7_layout *id_layout(const struct id_type *type)
{
	return type->layout.time_bits ? &type->layout : NULL;
}

/* Whether @id's text contains any character of @set. */
static bool contains_any(const struct id *id, const char *set)
{
	for (; *set; set++)
		if (memchr(id->text, *set, id->length))
			return true;
	return false;
}

/* Returns the first position from @at on whose character is not in @set. */
static size_t skip_any(const struct id *id, size_t at, const char *set)
{
	while (at < id->length && id->text[at] && strchr(set, id->text[at]))
		at++;
	return at;
}

bool id_is_number(const struct id *id)
{
	size_t digits = 0;

	while (digits < id->length && isdigit((unsigned char)id->text[digits]))
		digits++;
	return digits == id->length;
}

/* Whether @id's text has the shape of @kind. */
static bool fits(const struct kind *kind, const struct id *id)
{
	if (id->literal)
		return id->length == 2 * kind->size;
	return kind->has_shape ? kind->has_shape(id) :
				 id->length == kind->length;
}

static enum id_kind kind_by_shape(const struct id *id)
{
	for (enum id_kind kind = ID_UUID; kind < ID_KINDS; kind++)
		if (fits(id_kinds[kind], id))
			return kind;
	return ID_ANY;
}

/* Parse @id's text as it stands, without stripping anything from it. */
static const char *parse_bare(const struct id_type *type, struct id *id)
{
	if (!id->length)
		return "empty";
	id->kind = type->kind ?: kind_by_shape(id);
	id->size = id_kinds[id->kind]->size;
	return id_kinds[id->kind]->parse(type, id);
}

/* Whether the text is a valid ID, then a space, and then something else. */
static bool starts_with_id(const struct id_type *type, const struct id *id)
{
	const char *space = memchr(id->text, ' ', id->length);
	struct id first;

	if (!space)
		return false;
	first.text = id->text;
	first.length = space - id->text;
	first.literal = false;
	return !parse_bare(type, &first);
}

/*
 * Whether the text is a number that a spreadsheet has rounded, such as 1.29E+18,
 * 1,29403E+18, 1E+18 or 1294030472427835393.0.
 */
static bool is_rounded(const struct id *id)
{
	static const char digits[] = "0123456789";
	size_t whole = skip_any(id, 0, digits),
	       point = skip_any(id, whole, ".,");
	size_t fraction = skip_any(id, point, digits),
	       e = skip_any(id, fraction, "eE");
	size_t sign = skip_any(id, e, "+");

	if (!whole || point > whole + 1 ||
	    skip_any(id, sign, digits) < id->length)
		return false;
	if (e > fraction)
		return point > whole || sign > e;
	/* After a comma, digits other than zeros are more likely a column. */
	return point > whole && (id->text[whole] == '.' ||
				 skip_any(id, point, "0") == id->length);
}

/*
 * Returns a better message than the parser's @error if the text shows what went
 * wrong with the file, as when it has several columns. Otherwise returns @error.
 */
static const char *explain(const struct id_type *type, const struct id *id,
			   const char *error)
{
	if (!id->length)
		return error;
	if (memchr(id->text, '\0', id->length))
		return "holds a NUL byte; binary IDs need --as raw, and UTF-16 needs iconv";
	if (is_rounded(id))
		return "a spreadsheet has rounded this number, and its last digits are lost; export the column as text";
	if (!id_is_number(id) &&
	    skip_any(id, 0, "0123456789,.' ") == id->length)
		return "digits in groups, which a spreadsheet may have rounded, or more than one column; export the IDs alone, as text";
	if (contains_any(id, ",;\t|") || starts_with_id(type, id))
		return "more than one column; pick the IDs out with cut";
	return error;
}

static bool is_bracketed(const char *text, size_t length)
{
	return memchr(text, '(', length) || memchr(text, '{', length) ||
	       memchr(text, ':', length);
}

const char *id_parse(const struct id_type *type, const char *text,
		     size_t length, struct id *id)
{
	bool raw = type->form == FORM_RAW;
	const char *error;

	id->kind = type->kind;
	id->text = text;
	id->length = length - (!raw && length && text[length - 1] == '\r');
	id->literal = false;

	error = parse_bare(type, id);
	if (error && !raw) {
		id->literal = unwrap(&id->text, &id->length,
				     id_kinds[type->kind]->size);
		/* Empty quotes are an empty cell, but empty braces are a bad ID. */
		if (!id->length && is_bracketed(text, length)) {
			id->text = text;
			id->length = length;
			return error;
		}
		error = parse_bare(type, id);
		if (error)
			return explain(type, id, error);
	}
	if (!error && type->version && uuid_version(id->bytes) != type->version)
		return "a UUID, but not of the version that --as names";
	return error;
}

bool id_time(const struct id *id, const struct uuid7_layout *layout,
	     int64_t *unix_ms)
{
	const struct kind *kind = id_kinds[id->kind];

	return kind->time && kind->time(id->bytes, layout, unix_ms);
}
