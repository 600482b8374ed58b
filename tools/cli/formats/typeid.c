// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * TypeIDs, by version 0.3.0 of their specification. One is a prefix that names a
 * type, an underscore unless the prefix is empty, and a UUID in a ULID's digits.
 * Unlike a ULID it is always in lower case, and i, l and o never stand for
 * digits.
 */
#include <string.h>

#include "describe.h"
#include "uuid.h"

#define MAX_PREFIX 63

static const char *check_prefix(const char *prefix, size_t length)
{
	for (size_t i = 0; i < length; i++)
		if ((prefix[i] < 'a' || prefix[i] > 'z') && prefix[i] != '_')
			return "a TypeID's prefix has only the lower-case letters a to z, and underscores";
	if (length && (prefix[0] == '_' || prefix[length - 1] == '_'))
		return "a TypeID's prefix starts and ends with a letter";
	return length > MAX_PREFIX ?
		       "a TypeID's prefix has at most 63 characters" :
		       NULL;
}

static size_t spell(const struct style *style, const uint8_t *bytes, char *text)
{
	const struct style suffix = { .form = FORM_ULID, .lower = true };
	char digits[FORM_TEXT_SIZE], *end = text;

	if (style->prefix && *style->prefix)
		end = stpcpy(stpcpy(text, style->prefix), "_");
	form_encode(&suffix, bytes, UUID_SIZE, digits);
	return stpcpy(end, digits) - text;
}

/* This asks for a prefix. A TypeID without one is taken for a ULID. */
static bool has_shape(const struct id *id)
{
	return id->length > ULID_LENGTH &&
	       id->text[id->length - ULID_LENGTH - 1] == '_';
}

static size_t prefix_length(const struct id *id)
{
	return has_shape(id) ? id->length - ULID_LENGTH - 1 : 0;
}

static const char *parse(const struct id_type *type, struct id *id)
{
	char again[FORM_TEXT_SIZE];
	const char *suffix;

	(void)type;
	if (id->length != ULID_LENGTH && !prefix_length(id))
		return "not a TypeID: it is not a prefix, an underscore and 26 digits";
	suffix = id->text + id->length - ULID_LENGTH;
	/* Spelling the ID again and comparing rules out what only a ULID may have. */
	if (form_decode(FORM_ULID, suffix, ULID_LENGTH, id->bytes) ||
	    memcmp(again, suffix,
		   spell(&(struct style){ 0 }, id->bytes, again)))
		return "not a TypeID: its digits are 0 to 9 and lower-case letters but i, l, o and u, and the first is 0 to 7";
	return check_prefix(id->text, prefix_length(id));
}

static bool time_of(const uint8_t *bytes, const struct uuid7_layout *layout,
		    int64_t *unix_ms)
{
	(void)layout;
	return uuid_time_ms(bytes, unix_ms);
}

static const char *bounds(const struct id_type *type, int64_t since_ms,
			  int64_t until_ms, uint8_t *edges)
{
	(void)type;
	return uuid_v7_bounds(since_ms, until_ms, 0, edges);
}

static void describe_typeid(struct description *to, const struct id *id)
{
	add_text(to, "canonical", id->text, id->length);
	add_text(to, "prefix", id->text, prefix_length(id));
	add_form(to, "uuid", FORM_TEXT, id->bytes, UUID_SIZE);
	add_form(to, "hex", FORM_HEX, id->bytes, UUID_SIZE);
	uuid_describe(to, id->bytes);
}

const struct kind typeid_kind = {
	.name = "typeid",
	.phrase = "a TypeID",
	.size = UUID_SIZE,
	.form = FORM_OWN,
	.is_v7 = true,
	.has_shape = has_shape,
	.parse = parse,
	.spell = spell,
	.check_prefix = check_prefix,
	.time = time_of,
	.bounds = bounds,
	.describe = describe_typeid,
};
