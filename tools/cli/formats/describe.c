// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Lists the fields of an ID. Each kind's file adds its own with the helpers
 * here, and describe() then adds the remarks that apply to any kind.
 */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "describe.h"
#include "uuid.h"

#define NUMBER_SIZE  sizeof("18446744073709551615")
/* No generator made a version 7 UUID before 2021, when its first draft appeared. */
#define FIRST_V7_MS  1609459200000LL
/* The highest of a v7's 48 bits of milliseconds. */
#define TOP_TIME_BIT (1LL << 47)

void add_text(struct description *to, const char *key, const char *text,
	      size_t length)
{
	to->put(to->context, key, FIELD_TEXT, text, length);
}

void add_string(struct description *to, const char *key, const char *value)
{
	add_text(to, key, value, strlen(value));
}

static void add_digits(struct description *to, const char *key,
		       enum field_type type, uint64_t value)
{
	char text[NUMBER_SIZE];

	to->put(to->context, key, type, text,
		snprintf(text, sizeof(text), "%" PRIu64, value));
}

void add_number(struct description *to, const char *key, uint64_t value,
		unsigned int bits)
{
	add_digits(to, key, bits > DOUBLE_BITS ? FIELD_TEXT : FIELD_INTEGER,
		   value);
}

void add_boolean(struct description *to, const char *key, bool value)
{
	const char *text = value ? "true" : "false";

	to->put(to->context, key, FIELD_BOOLEAN, text, strlen(text));
}

void add_item(struct description *to, const char *key, uint64_t value)
{
	add_digits(to, key, FIELD_ITEM, value);
}

void add_form(struct description *to, const char *key, enum form form,
	      const uint8_t *bytes, size_t size)
{
	char text[FORM_TEXT_SIZE];

	form_encode(&(struct style){ .form = form }, bytes, size, text);
	add_string(to, key, text);
}

void add_note(struct description *to, const char *format, ...)
{
	size_t used = strlen(to->note);
	char remark[NOTE_SIZE];
	va_list args;

	va_start(args, format);
	vsnprintf(remark, sizeof(remark), format, args);
	va_end(args);
	snprintf(to->note + used, sizeof(to->note) - used, "%s%s",
		 used ? "; " : "", remark);
}

void add_spellings(struct description *to, const struct id *id)
{
	struct style style = id_style(id->kind);
	char text[FORM_TEXT_SIZE];

	form_encode(&style, id->bytes, id->size, text);
	add_string(to, "canonical", text);
	add_form(to, "hex", FORM_HEX, id->bytes, id->size);
}

void add_time(struct description *to, int64_t unix_ms, uint32_t extra_ns,
	      int digits)
{
	struct timespec time = time_from_ms(unix_ms);
	char text[TIME_TEXT_SIZE];

	/* That is past the year 287000, which only a custom layout can reach. */
	if (unix_ms >= 1LL << DOUBLE_BITS) {
		add_note(to, "the time is beyond any calendar");
		return;
	}
	time.tv_nsec += extra_ns;
	add_string(to, "time", to->format_time(text, time, digits));
	to->put(to->context, "unix_ms", FIELD_INTEGER, text,
		snprintf(text, sizeof(text), "%" PRId64, unix_ms));
}

/* Whether a live generator could have made a v7 at @unix_ms. */
static bool is_recent(const struct description *to, int64_t unix_ms)
{
	return unix_ms >= FIRST_V7_MS && unix_ms <= to->now_ms + DAY_MS;
}

/* Remark on a time that suggests a faulty generator, and name a known fault. */
static void note_odd_time(struct description *to, const struct id *id)
{
	char meant[TIME_TEXT_SIZE];
	int64_t unix_ms;

	/* A Snowflake has no time without a layout, so this passes over it. */
	if (!id_time(id, NULL, &unix_ms))
		return;

	if (is_recent(to, unix_ms - TOP_TIME_BIT))
		add_note(
			to,
			"the time is in the future because its top bit is set, as in the v7s of DuckDB 1.3.0; without that bit it is %s",
			to->format_time(meant,
					time_from_ms(unix_ms - TOP_TIME_BIT),
					3));
	else if (unix_ms > to->now_ms + DAY_MS)
		add_note(
			to,
			"the time is in the future, so the generator or a clock may be wrong");
	else if (is_recent(to, unix_ms * 1000))
		add_note(
			to,
			"the time is in 1970, as if the generator took seconds for milliseconds; read as seconds it is %s",
			to->format_time(meant, time_from_ms(unix_ms * 1000),
					0));
}

/*
 * Two forms have the shape of something else: a v7 in base58 has 21 characters,
 * like a NanoID, and guid-bytes look like plain hex. Name the UUID that the text
 * would be in such a form, if chance is unlikely to have produced it.
 */
static void note_other_reading(struct description *to, const struct id *id)
{
	bool is_base58 = id->kind == ID_NANOID;
	const char *name = is_base58 ? "base58" : "guid-bytes";
	char text[FORM_TEXT_SIZE];
	uint8_t uuid[UUID_SIZE];
	int64_t unix_ms;
	int version;

	if (!is_base58 &&
	    (id->kind != ID_UUID || id->length != UUID_HEX_LENGTH))
		return;
	if (form_decode(is_base58 ? FORM_BASE58 : FORM_GUID_BYTES, id->text,
			id->length, uuid))
		return;

	version = uuid_version(uuid);
	if (version < 1 || version > 8)
		return;
	/* Half of all hex UUIDs have a version either way round, so ask for more. */
	if (!is_base58 && !(version == 7 && uuid_time_ms(uuid, &unix_ms) &&
			    is_recent(to, unix_ms)))
		return;

	form_encode(&(struct style){ .form = FORM_TEXT }, uuid, UUID_SIZE,
		    text);
	add_note(to, "this could also be the v%d UUID %s, which --as %s reads",
		 version, text, name);
}

void describe(struct description *to, const struct id *id)
{
	to->note[0] = '\0';
	add_string(to, "format", id_kinds[id->kind]->name);
	id_kinds[id->kind]->describe(to, id);
	note_odd_time(to, id);
	if (to->guessed)
		note_other_reading(to, id);
	if (to->note[0])
		add_string(to, "note", to->note);
}
