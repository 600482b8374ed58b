// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Snowflakes. One is a 64-bit number in decimal, and only a layout can say where
 * its time, node and sequence are.
 */
#include <errno.h>
#include <sys/param.h>

#include "../../common/layout.h"
#include "bytes.h"
#include "describe.h"
#include "radix.h"

#define SIZE 8

/* What each service calls its node, or the node's high and low halves. */
static const struct {
	const char *layout, *high, *low;
} node_names[] = {
	{ "twitter", "datacenter", "worker" },
	{ "discord", "worker", "process" },
	{ "instagram", NULL, "shard" },
	{ "sonyflake", NULL, "machine" },
	{ "sonyflake2", NULL, "machine" },
};

/* A negative number counts too, so that it gets a Snowflake's error message. */
static bool has_shape(const struct id *id)
{
	return id_is_number(id) ||
	       (id->length > 1 && id->text[0] == '-' && id->text[1] >= '0' &&
		id->text[1] <= '9' && id->length <= 20);
}

/*
 * A number with bits above the layout's time field is refused. Masking them off
 * would give the fields of another ID.
 */
static const char *parse(const struct id_type *type, struct id *id)
{
	struct uuid7_snowflake_fields fields;
	int error = 0;

	if (!id->literal)
		error = radix_decode(RADIX_10, id->text, id->length, id->bytes,
				     SIZE);
	else if (!form_read_hex(id->text, id->length, id->bytes, SIZE))
		return "not a Snowflake: it does not have 8 bytes";

	if (error == -ERANGE)
		return "too large for a Snowflake; a UUID as an integer needs --as int";
	if (error && *id->text == '-')
		return "a Snowflake is not negative";
	if (error)
		return "not a Snowflake: it holds more than the digits 0 to 9";
	if (id_layout(type) &&
	    uuid7_snowflake_decode(id_layout(type), load64(id->bytes), &fields))
		return "too large for the layout: it has bits above the time field, such as the sign bit";
	return NULL;
}

static bool time_of(const uint8_t *bytes, const struct uuid7_layout *layout,
		    int64_t *unix_ms)
{
	struct uuid7_snowflake_fields fields;

	if (!layout || uuid7_snowflake_decode(layout, load64(bytes), &fields))
		return false;
	*unix_ms = fields.unix_ms;
	return true;
}

static const char *bounds(const struct id_type *type, int64_t since_ms,
			  int64_t until_ms, uint8_t *edges)
{
	uint64_t end_ms = until_ms == INT64_MAX ? UINT64_MAX :
						  (uint64_t)MAX(until_ms, 0);
	uint64_t lowest, highest;

	if (!id_layout(type))
		return ID_UNSORTED;
	if (uuid7_snowflake_bounds(id_layout(type), MAX(since_ms, 0), end_ms,
				   &lowest, &highest))
		return ID_NONE_IN_RANGE;
	store64(edges, lowest);
	store64(edges + SIZE, highest);
	return NULL;
}

static void describe_snowflake(struct description *to, const struct id *id)
{
	struct uuid7_snowflake_fields fields = { 0 };
	unsigned int bits = to->layout->node_bits;
	char name[LAYOUT_TEXT_SIZE];

	uuid7_snowflake_decode(to->layout, load64(id->bytes), &fields);
	add_spellings(to, id);
	add_string(to, "layout", format_layout(name, to->layout));
	add_time(to, fields.unix_ms, 0, 3);
	/* The key "node" is taken: it is the hex string in a v1 or v6. */
	add_number(to, "node_id", fields.node, bits);
	for (size_t i = 0; i < sizeof(node_names) / sizeof(*node_names); i++) {
		unsigned int low = node_names[i].high ? bits / 2 : bits;

		if (strcmp(name, node_names[i].layout))
			continue;
		if (node_names[i].high)
			add_number(to, node_names[i].high, fields.node >> low,
				   low);
		add_number(to, node_names[i].low, fields.node % (1U << low),
			   low);
	}
	add_number(to, "sequence", fields.sequence, to->layout->sequence_bits);
}

const struct kind snowflake_kind = {
	.name = "snowflake",
	.phrase = "a Snowflake",
	.size = SIZE,
	.form = FORM_INT,
	.has_shape = has_shape,
	.parse = parse,
	.time = time_of,
	.bounds = bounds,
	.describe = describe_snowflake,
};
