// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * UUIDs of all versions. Only those of the RFC's variant have a version, and so
 * only they can have a time. Versions 1 and 6 count the same ticks of 100 ns,
 * but version 1 stores the low part first, so it does not sort by time.
 */
#include <stdio.h>
#include <strings.h>
#include <sys/param.h>

#include "bytes.h"
#include "describe.h"
#include "uuid.h"

int uuid_parse_version(const char *name)
{
	if (!strcasecmp(name, "nil"))
		return UUID_NIL;
	if (!strcasecmp(name, "max"))
		return UUID_MAX;
	name += *name == 'v' || *name == 'V';
	return *name >= '1' && *name <= '8' && !name[1] ? *name - '0' : 0;
}

int uuid_version(const uint8_t *uuid)
{
	uint64_t high = load64(uuid), low = load64(uuid + 8);

	if (low >> 62 == 2)
		return uuid[6] >> 4;
	if (!(high | low))
		return UUID_NIL;
	return ~(high & low) ? UUID_OTHER_VARIANT : UUID_MAX;
}

static const char *uuid_variant(const uint8_t *uuid)
{
	if (uuid[8] < 0x80)
		return "ncs";
	if (uuid[8] < 0xc0)
		return "rfc9562";
	return uuid[8] < 0xe0 ? "microsoft" : "future";
}

void uuid_set_ticks(uint8_t *uuid, int version, uint64_t ticks)
{
	if (version == 1)
		store64(uuid, ticks << 32 | (ticks >> 32 & 0xffff) << 16 |
				      ticks >> 48);
	else
		store64(uuid, ticks >> 12 << 16 | (ticks & 0xfff));
	uuid_set_version(uuid, version);
}

static uint64_t ticks_of(const uint8_t *uuid)
{
	uint64_t high = load64(uuid);

	if (uuid_version(uuid) == 1)
		return (high & 0xfff) << 48 | (high >> 16 & 0xffff) << 32 |
		       high >> 32;
	return high >> 16 << 12 | (high & 0xfff);
}

bool uuid_time_ms(const uint8_t *uuid, int64_t *unix_ms)
{
	switch (uuid_version(uuid)) {
	case 1:
	case 6:
		*unix_ms = UUID_EPOCH_MS +
			   (int64_t)(ticks_of(uuid) / UUID_TICKS_PER_MS);
		return true;
	case 7:
		*unix_ms = load64(uuid) >> 16;
		return true;
	default:
		return false;
	}
}

uint32_t uuid_fraction_ns(const uint8_t *uuid)
{
	if (uuid_version(uuid) == 7)
		return (load64(uuid) & 0xfff) * 1000000 >> 12;
	return ticks_of(uuid) % UUID_TICKS_PER_MS * 100;
}

static bool is_padded_base64(const struct id *id)
{
	return id->length >= 24 && !memcmp(id->text + id->length - 2, "==", 2);
}

/*
 * Take any long text but a TypeID, so that a damaged UUID gets a UUID's error
 * message.
 */
static bool has_shape(const struct id *id)
{
	return id->length >= 30 ?
		       id->text[id->length - ULID_LENGTH - 1] != '_' :
		       is_padded_base64(id);
}

static const char *parse(const struct id_type *type, struct id *id)
{
	enum form form = type->form;

	if (id->literal)
		form = form == FORM_GUID_BYTES ? form : FORM_HEX;
	/* 32 digits are hex; more can only be a UUID as an integer. */
	else if (!type->kind && id->length > UUID_HEX_LENGTH &&
		 id_is_number(id))
		form = FORM_INT;
	else if (!type->kind && is_padded_base64(id))
		form = FORM_BASE64;
	return form_decode(form, id->text, id->length, id->bytes);
}

static bool time_of(const uint8_t *bytes, const struct uuid7_layout *layout,
		    int64_t *unix_ms)
{
	(void)layout;
	return uuid_time_ms(bytes, unix_ms);
}

const char *uuid_v7_bounds(int64_t since_ms, int64_t until_ms,
			   unsigned int flags, uint8_t *edges)
{
	uuid7_t *ids = (uuid7_t *)edges;

	until_ms = MIN(until_ms, (int64_t)UUID7_TIME_LIMIT_MS);
	if (uuid7_bounds(MAX(since_ms, 0), MAX(until_ms, 0), flags, &ids[0],
			 &ids[1]))
		return ID_NONE_IN_RANGE;
	return NULL;
}

/* The first tick of a millisecond, kept between 0 and UUID_TICK_LIMIT. */
static uint64_t first_tick(int64_t unix_ms)
{
	int64_t end_ms = UUID_EPOCH_MS +
			 (int64_t)(UUID_TICK_LIMIT / UUID_TICKS_PER_MS) + 1;

	if (unix_ms >= end_ms)
		return UUID_TICK_LIMIT;
	return (MAX(unix_ms, UUID_EPOCH_MS) - UUID_EPOCH_MS) *
	       UUID_TICKS_PER_MS;
}

static const char *bounds(const struct id_type *type, int64_t since_ms,
			  int64_t until_ms, uint8_t *edges)
{
	uint64_t first = first_tick(since_ms), end = first_tick(until_ms);

	if (type->version == 7)
		return uuid_v7_bounds(since_ms, until_ms, 0, edges);
	if (type->version != 6)
		return ID_UNSORTED;
	if (first >= end)
		return ID_NONE_IN_RANGE;
	memset(edges, 0, UUID_SIZE);
	uuid_set_ticks(edges, 6, first);
	memset(edges + UUID_SIZE, 0xff, UUID_SIZE);
	uuid_set_ticks(edges + UUID_SIZE, 6, end - 1);
	return NULL;
}

/*
 * Whether the node of a v1 or v6 is made up. Generators that have no address,
 * and range bounds such as Cassandra's, fill it with a small number, or with
 * bytes that repeat or count up.
 */
static bool is_placeholder(const uint8_t *node)
{
	for (int i = 2; i < 6; i++)
		if ((uint8_t)(node[i] - node[i - 1]) !=
		    (uint8_t)(node[1] - node[0]))
			return !(load32(node) >> 8);
	return true;
}

/* Add the clock sequence and the node of a v1 or v6, and point out a MAC address. */
static void describe_node(struct description *to, const uint8_t *uuid)
{
	char address[sizeof("00:00:00:00:00:00")];
	const uint8_t *node = uuid + 10;

	add_number(to, "clock_seq", load64(uuid + 8) >> 48 & 0x3fff, 14);
	add_form(to, "node", FORM_HEX, node, 6);

	if (is_placeholder(node)) {
		add_note(to, "the node is a placeholder, not a host's address");
		return;
	}
	/* A random node has the multicast bit set, which no interface has. */
	if (node[0] & 1)
		return;
	snprintf(address, sizeof(address), "%02x:%02x:%02x:%02x:%02x:%02x",
		 node[0], node[1], node[2], node[3], node[4], node[5]);
	add_string(to, "mac_address", address);
	/* This bit marks an address that is administered locally. */
	if (node[0] & 2)
		add_note(
			to,
			"the node looks like a MAC address set by software, as in a VM; it may identify the host");
	else
		add_note(
			to,
			"the node looks like a real MAC address, which would identify the host");
}

void uuid_describe(struct description *to, const uint8_t *uuid)
{
	int version = uuid_version(uuid);
	int64_t unix_ms;

	if (version == UUID_NIL || version == UUID_MAX) {
		add_string(to, "version", version == UUID_NIL ? "nil" : "max");
		return;
	}
	if (version != UUID_OTHER_VARIANT)
		add_number(to, "version", version, 4);
	add_string(to, "variant", uuid_variant(uuid));

	if (!uuid_time_ms(uuid, &unix_ms))
		return;
	if (version == 7 && !to->precise)
		add_time(to, unix_ms, 0, 3);
	else
		add_time(to, unix_ms, uuid_fraction_ns(uuid), 7);
	if (version != 7)
		describe_node(to, uuid);
}

static void describe_uuid(struct description *to, const struct id *id)
{
	add_spellings(to, id);
	uuid_describe(to, id->bytes);
}

const struct kind uuid_kind = {
	.name = "uuid",
	.phrase = "a UUID",
	.size = UUID_SIZE,
	.form = FORM_TEXT,
	.has_shape = has_shape,
	.parse = parse,
	.time = time_of,
	.bounds = bounds,
	.describe = describe_uuid,
};
