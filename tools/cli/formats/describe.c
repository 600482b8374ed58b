// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What the descriptions of all kinds are built from. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "describe.h"

#define NUMBER_SIZE sizeof("18446744073709551615")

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

	/* Only a custom layout gets this far, past the year 287000. */
	if (unix_ms >= 1LL << DOUBLE_BITS) {
		add_string(to, "note", "the time is beyond any calendar");
		return;
	}
	time.tv_nsec += extra_ns;
	add_string(to, "time", to->format_time(text, time, digits));
	to->put(to->context, "unix_ms", FIELD_INTEGER, text,
		snprintf(text, sizeof(text), "%" PRId64, unix_ms));
}

void describe(struct description *to, const struct id *id)
{
	add_string(to, "format", id_kinds[id->kind]->name);
	id_kinds[id->kind]->describe(to, id);
}
