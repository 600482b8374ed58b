// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * ULIDs. One has 48 bits of unix milliseconds and then any 80 bits, and is
 * written as 26 digits of base 32.
 */
#include "bytes.h"
#include "describe.h"
#include "uuid.h"

/* Also accept a UUID's text or hex, which is how a database gives a ULID back. */
static const char *parse(const struct id_type *type, struct id *id)
{
	bool stored = id->length == UUID_HEX_LENGTH ||
		      id->length == UUID_TEXT_LENGTH;

	(void)type;
	return form_decode(stored ? FORM_TEXT : FORM_ULID, id->text, id->length,
			   id->bytes);
}

static bool time_of(const uint8_t *bytes, const struct uuid7_layout *layout,
		    int64_t *unix_ms)
{
	(void)layout;
	*unix_ms = load64(bytes) >> 16;
	return true;
}

static const char *bounds(const struct id_type *type, int64_t since_ms,
			  int64_t until_ms, uint8_t *edges)
{
	(void)type;
	return uuid_v7_bounds(since_ms, until_ms, UUID7_ANY_ULID, edges);
}

static void describe_ulid(struct description *to, const struct id *id)
{
	bool fraction = to->precise && uuid_version(id->bytes) == 7;

	add_spellings(to, id);
	add_time(to, load64(id->bytes) >> 16,
		 fraction ? uuid_fraction_ns(id->bytes) : 0, fraction ? 7 : 3);
	add_form(to, "payload_hex", FORM_HEX, id->bytes + 6, UUID_SIZE - 6);
}

const struct kind ulid_kind = {
	.name = "ulid",
	.phrase = "a ULID",
	.size = UUID_SIZE,
	.length = ULID_LENGTH,
	.form = FORM_ULID,
	.is_v7 = true,
	.parse = parse,
	.time = time_of,
	.bounds = bounds,
	.describe = describe_ulid,
};
