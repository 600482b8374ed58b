// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Keys come in the order in which people should read them. A key that does
 * not apply is left out, never null.
 */
#include <inttypes.h>

#include "../../common/layout.h"
#include "../../common/times.h"
#include "bytes.h"
#include "describe.h"
#include "ksuid.h"
#include "snowflake.h"
#include "uuid.h"

#define DOUBLE_BITS 53

json_t *describe_number(uint64_t value, unsigned int bits)
{
	return bits > DOUBLE_BITS ? json_sprintf("%" PRIu64, value) :
				    json_integer(value);
}

static void add_string(json_t *fields, const char *key, const char *value)
{
	json_object_set_new(fields, key, json_string(value));
}

static void add_number(json_t *fields, const char *key, uint64_t value,
		       unsigned int bits)
{
	json_object_set_new(fields, key, describe_number(value, bits));
}

static void add_form(json_t *fields, const char *key, enum form form,
		     const uint8_t *bytes, size_t size)
{
	char text[FORM_TEXT_SIZE];

	form_encode(&(struct style){ .form = form }, bytes, size, text);
	add_string(fields, key, text);
}

static void add_spellings(json_t *fields, const struct id *id)
{
	add_form(fields, "canonical", id_kind_form(id->kind), id->bytes,
		 id->size);
	add_form(fields, "hex", FORM_HEX, id->bytes, id->size);
}

static void add_time(json_t *fields, int64_t unix_ms, uint32_t extra_ns,
		     int digits)
{
	struct timespec time = time_from_ms(unix_ms);
	char text[TIME_TEXT_SIZE];

	/* Only a custom layout gets this far, past the year 287000. */
	if (unix_ms >= 1LL << DOUBLE_BITS) {
		add_string(fields, "note", "the time is beyond any calendar");
		return;
	}
	time.tv_nsec += extra_ns;
	add_string(fields, "time", format_time(text, time, digits));
	json_object_set_new(fields, "unix_ms", json_integer(unix_ms));
}

static void add_node(json_t *fields, const uint8_t *uuid)
{
	const uint8_t *node = uuid + 10;

	add_number(fields, "clock_seq", load64(uuid + 8) >> 48 & 0x3fff, 14);
	add_form(fields, "node", FORM_HEX, node, 6);

	/* A random node has the multicast bit set, which no interface has. */
	if (node[0] & 1)
		return;
	json_object_set_new(fields, "mac_address",
			    json_sprintf("%02x:%02x:%02x:%02x:%02x:%02x",
					 node[0], node[1], node[2], node[3],
					 node[4], node[5]));
	add_string(
		fields, "note",
		node[0] & 2 ?
			"the node is a MAC address set by software, as in a VM; it may identify the host" :
			"the node is a real MAC address, which identifies the host");
}

static void describe_uuid(json_t *fields, const struct id *id, bool precise)
{
	int version = uuid_version(id->bytes);
	int64_t unix_ms;

	add_spellings(fields, id);
	if (version == UUID_NIL || version == UUID_MAX) {
		add_string(fields, "version",
			   version == UUID_NIL ? "nil" : "max");
		return;
	}
	if (version != UUID_OTHER_VARIANT)
		add_number(fields, "version", version, 4);
	add_string(fields, "variant", uuid_variant(id->bytes));

	if (!uuid_time_ms(id->bytes, &unix_ms))
		return;
	if (version == 7 && !precise)
		add_time(fields, unix_ms, 0, 3);
	else
		add_time(fields, unix_ms, uuid_fraction_ns(id->bytes), 7);
	if (version != 7)
		add_node(fields, id->bytes);
}

static void describe_ulid(json_t *fields, const struct id *id, bool precise)
{
	bool fraction = precise && uuid_version(id->bytes) == 7;

	add_spellings(fields, id);
	add_time(fields, load64(id->bytes) >> 16,
		 fraction ? uuid_fraction_ns(id->bytes) : 0, fraction ? 7 : 3);
	add_form(fields, "payload_hex", FORM_HEX, id->bytes + 6, UUID_SIZE - 6);
}

static void describe_ksuid(json_t *fields, const struct id *id)
{
	add_spellings(fields, id);
	add_time(fields, ksuid_time_ms(id->bytes), 0, 3);
	add_form(fields, "payload_hex", FORM_HEX, id->bytes + 4,
		 KSUID_SIZE - 4);
}

static void describe_snowflake(json_t *fields, const struct id *id,
			       const struct uuid7_layout *layout)
{
	const struct layout_preset *preset = layout_preset(layout);
	uint64_t value = load64(id->bytes),
		 node = snowflake_node(layout, value);
	unsigned int half = layout->node_bits / 2;
	char name[LAYOUT_TEXT_SIZE];

	add_spellings(fields, id);
	add_string(fields, "layout", format_layout(name, layout));
	add_time(fields, snowflake_time_ms(layout, value), 0, 3);
	/* Not "node", which is the string of hex in a v1 or v6. */
	add_number(fields, "node_id", node, layout->node_bits);
	if (preset && preset->node_names[1]) {
		add_number(fields, preset->node_names[0], node >> half, half);
		add_number(fields, preset->node_names[1], node % (1U << half),
			   half);
	} else if (preset) {
		add_number(fields, preset->node_names[0], node,
			   layout->node_bits);
	}
	add_number(fields, "sequence", snowflake_sequence(layout, value),
		   layout->sequence_bits);
}

static json_t *describe_numbers(const struct id *id)
{
	json_t *numbers = json_array();

	for (size_t at = 0; at < id->size; at += 8)
		json_array_append_new(
			numbers, describe_number(load64(id->bytes + at), 64));
	return numbers;
}

json_t *describe(const struct id *id, const struct uuid7_layout *layout,
		 bool precise)
{
	json_t *fields = json_pack("{ss}", "format", id_kind_name(id->kind));

	if (id->kind == ID_UUID)
		describe_uuid(fields, id, precise);
	else if (id->kind == ID_ULID)
		describe_ulid(fields, id, precise);
	else if (id->kind == ID_KSUID)
		describe_ksuid(fields, id);
	else if (id->kind == ID_SNOWFLAKE)
		describe_snowflake(fields, id, layout);
	else
		json_object_set_new(fields, "canonical",
				    json_stringn(id->text, id->length));

	if (id->kind == ID_SQIDS)
		json_object_set_new(fields, "numbers", describe_numbers(id));
	return fields;
}
