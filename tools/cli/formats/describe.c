// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What the descriptions of all kinds are built from. */
#include <inttypes.h>

#include "describe.h"

#define DOUBLE_BITS 53

json_t *describe_number(uint64_t value, unsigned int bits)
{
	return bits > DOUBLE_BITS ? json_sprintf("%" PRIu64, value) :
				    json_integer(value);
}

void add_json(struct description *to, const char *key, json_t *value)
{
	json_object_set_new(to->fields, key, value);
}

void add_string(struct description *to, const char *key, const char *value)
{
	add_json(to, key, json_string(value));
}

void add_number(struct description *to, const char *key, uint64_t value,
		unsigned int bits)
{
	add_json(to, key, describe_number(value, bits));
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
	add_json(to, "unix_ms", json_integer(unix_ms));
}

json_t *describe(struct description how, const struct id *id)
{
	how.fields = json_pack("{ss}", "format", id_kinds[id->kind]->name);
	id_kinds[id->kind]->describe(&how, id);
	return how.fields;
}
