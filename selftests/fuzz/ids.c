// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Fuzzes the parsers of IDs, and the search for IDs in a line. The input is
 * parsed as each type of ID. If a type accepts it, then writing the ID in any
 * form and parsing that must give the same ID.
 */
#include <ctype.h>

#include <uuid7.h>

#include "../../tools/cli/formats/describe.h"
#include "../../tools/cli/formats/scan.h"
#include "../../tools/cli/formats/uuid.h"
#include "../../tools/common/layout.h"
#include "fuzz.h"

static const char *const names[] = {
	"auto",
	"v7",
	"text",
	"ulid",
	"typeid",
	"base64",
	"base64url",
	"base58",
	"guid-bytes",
	"int",
	"raw",
	"ksuid",
	"nanoid",
	"sqids",
	"twitter",
	"discord",
	"sonyflake",
	"time=64,node=0,sequence=0,epoch=0,unit=60000",
	"time=1,node=63,sequence=0,epoch=0,node-low",
};

static struct id_type types[COUNT_OF(names)];

static __attribute__((constructor)) void init_types(void)
{
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		assert(!id_parse_type(names[i], &types[i]));
		assert(!nanoid_init(&types[i].nanoid,
				    i ? "ab\"\xc3\xa9\xf0\x9f\x98\x80" : NULL,
				    0));
		assert(!sqids_init(&types[i].sqids, NULL, 0));
	}
}

/*
 * Checks that a UUID survives each form; @variation adds capitals and padding.
 */
static void check_forms(const uint8_t *bytes, bool variation)
{
	static struct id_type type = { .kind = ID_UUID };

	for (enum form form = FORM_TEXT; form <= FORM_RAW; form++) {
		struct style style = { .form = form,
				       .upper = variation &&
						form_ignores_case(form),
				       .pad = variation };
		char text[FORM_TEXT_SIZE];
		size_t length = form_encode(&style, bytes, UUID_SIZE, text);
		struct id again;

		type.form = form;
		assert(!id_parse(&type, text, length, &again));
		assert(!memcmp(again.bytes, bytes, UUID_SIZE));
	}
}

struct reading {
	const struct id_type *type;
	const struct id *id;
	bool done;
};

/* Receives describe()'s fields, and checks that "canonical" is the same ID. */
static void read_canonical(void *context, const char *key, enum field_type kind,
			   const char *text, size_t length)
{
	struct reading *reading = context;
	struct id again;

	if (strcmp(key, "canonical"))
		return;
	reading->done = kind == FIELD_TEXT;
	if (reading->type->form != FORM_TEXT)
		return;
	assert(!id_parse(reading->type, text, length, &again));
	assert(again.size == reading->id->size &&
	       !memcmp(again.bytes, reading->id->bytes, again.size));
}

static void check_type(const struct id_type *type, const char *text,
		       size_t size)
{
	static struct reading reading;
	struct uuid7_layout discord;
	struct description how = { .layout = id_layout(type) ?: &discord,
				   .precise = size % 2,
				   .guessed = true,
				   .now_ms = 1769860800000,
				   .format_time = format_time,
				   .put = read_canonical,
				   .context = &reading };
	struct id id;

	if (id_parse(type, text, size, &id))
		return;
	if (id.kind == ID_UUID || id.kind == ID_ULID)
		check_forms(id.bytes, size % 2);

	/* Discord's layout holds any 64 bits. */
	assert(!parse_layout("discord", &discord));
	reading.type = type;
	reading.id = &id;
	reading.done = false;
	describe(&how, &id);
	assert(reading.done);
}

/* Checks that the command reads what uuid7_parse() accepts as the same ID. */
static void check_library(const char *text, size_t size)
{
	struct id id;
	uuid7_t uuid;

	if (uuid7_parse(text, size, &uuid))
		return;
	check_forms(uuid.bytes, false);
	if (!id_parse(&types[0], text, size, &id) && id.kind != ID_KSUID)
		assert(!memcmp(id.bytes, uuid.bytes, UUID_SIZE));
}

/* Tries each offset for a UUID with a time, which scan_next() must not miss. */
static bool holds_uuid_with_time(const char *text, size_t size)
{
	for (size_t at = 0, end = UUID_TEXT_LENGTH; end <= size; at++, end++) {
		int64_t unix_ms;
		uuid7_t uuid;

		if (text[at + 8] != '-' || !isxdigit((uint8_t)text[at]) ||
		    !isxdigit((uint8_t)text[end - 1]))
			continue;
		if ((at && isalnum((uint8_t)text[at - 1])) ||
		    (end < size && isalnum((uint8_t)text[end])))
			continue;
		if (!uuid7_parse(text + at, UUID_TEXT_LENGTH, &uuid) &&
		    uuid_time_ms(uuid.bytes, &unix_ms))
			return true;
	}
	return false;
}

static bool finds(const struct scan *scan, const char *start, size_t size)
{
	struct scan_text text = scan_text(start, size);
	bool found = false;
	int64_t unix_ms;
	struct id id;

	while (scan_next(scan, &text, &id, &unix_ms)) {
		assert(id.text >= start && id.text + id.length <= text.at);
		found = true;
	}
	return found;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct id_type *scanned = &types[size % COUNT_OF(names)];
	const char *text = (const char *)data;
	struct scan scan;

	for (size_t i = 0; i < COUNT_OF(names); i++)
		check_type(&types[i], text, size);
	check_library(text, size);

	if (!scan_init(&scan, scanned, INT64_MIN, 0, 0))
		finds(&scan, text, size);
	if (!scan_init_pasted(&scan, scanned, 0))
		finds(&scan, text, size);
	/* An open end would leave out the IDs whose time is implausible. */
	assert(!scan_init(&scan, &types[0], INT64_MIN + 1, INT64_MAX - 1, 0));
	assert(finds(&scan, text, size) || !holds_uuid_with_time(text, size));
	return 0;
}
