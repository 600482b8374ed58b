// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A custom layout is a list of settings with commas between them, in any
 * order. It is held to the kernel's limits here, where the message can name
 * the setting.
 */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "layout.h"
#include "number.h"
#include "times.h"

/* As unix ms this is in 1973, so it is more likely seconds, or a year. */
#define MIN_NUMERIC_EPOCH_MS 100000000000ULL

const struct layout_preset layout_presets[] = {
	{ "twitter",
	  { 1288834974657, 1, 41, 10, 12, 0 },
	  { "datacenter", "worker" } },
	{ "discord",
	  { 1420070400000, 1, 42, 10, 12, 0 },
	  { "worker", "process" } },
	{ "instagram", { 1314220021721, 1, 41, 13, 10, 0 }, { "shard" } },
	{ "sonyflake",
	  { 1409529600000, 10, 39, 16, 8, UUID7_LAYOUT_NODE_LOW },
	  { "machine" } },
	{ "sonyflake2",
	  { 1735689600000, 10, 39, 16, 8, UUID7_LAYOUT_NODE_LOW },
	  { "machine" } },
	{ .name = NULL },
};

enum setting {
	TIME,
	NODE,
	SEQUENCE,
	EPOCH,
	UNIT,
	NODE_LOW,
	SETTINGS
};

#define REQUIRED (1U << TIME | 1U << NODE | 1U << SEQUENCE | 1U << EPOCH)

static const char not_a_layout[] =
	"not twitter, discord, instagram, sonyflake, sonyflake2, or a layout such as time=41,node=10,sequence=12,epoch=2020-01-01[,unit=1][,node-low]";

static const char *parse_width(const char *text, __u8 *bits)
{
	uint64_t value;

	if (parse_u64(text, &value) || value > 64)
		return "a field's width is 0 to 64 bits";
	*bits = value;
	return NULL;
}

static const char *parse_epoch(const char *text, struct uuid7_layout *layout)
{
	struct timespec time;
	uint64_t ms;

	if (parse_u64(text, &ms)) {
		const char *error = parse_time(text, NULL, &time);

		if (error)
			return error;
		ms = time_to_ms(time);
	} else if (ms && ms < MIN_NUMERIC_EPOCH_MS) {
		return "an epoch given as a number is in unix ms; write seconds as @1577836800, or give a date";
	}
	if (ms >= UUID7_LAYOUT_EPOCH_LIMIT_MS)
		return "the epoch must lie between the years 1970 and 10889";
	layout->epoch_ms = ms;
	return NULL;
}

static const char *parse_unit(const char *text, struct uuid7_layout *layout)
{
	int64_t duration = 0;
	uint64_t ms;

	if (parse_u64(text, &ms))
		ms = parse_duration(text, &duration) ? 0 : duration;
	if (!ms || ms > UUID7_LAYOUT_MAX_UNIT_MS)
		return "the unit is 1 to 60000 ms";
	layout->unit_ms = ms;
	return NULL;
}

static const char *parse_setting(char *value, struct uuid7_layout *layout,
				 unsigned int *seen)
{
	static const char *const names[SETTINGS] = {
		"time", "node", "sequence", "epoch", "unit", "node-low",
	};
	const char *name = strsep(&value, "=");
	enum setting setting = TIME;

	name += strspn(name, " ");
	while (setting < SETTINGS && strcasecmp(name, names[setting]))
		setting++;
	if (setting == SETTINGS || !value != (setting == NODE_LOW))
		return not_a_layout;
	if (*seen & 1U << setting)
		return "a setting of the layout is given twice";
	*seen |= 1U << setting;

	switch (setting) {
	case TIME:
		return parse_width(value, &layout->time_bits);
	case NODE:
		return parse_width(value, &layout->node_bits);
	case SEQUENCE:
		return parse_width(value, &layout->sequence_bits);
	case EPOCH:
		return parse_epoch(value, layout);
	case UNIT:
		return parse_unit(value, layout);
	default:
		layout->flags |= UUID7_LAYOUT_NODE_LOW;
		return NULL;
	}
}

const char *parse_layout(const char *text, struct uuid7_layout *layout)
{
	char copy[2 * LAYOUT_TEXT_SIZE], *rest = copy;
	unsigned int seen = 0;

	for (const struct layout_preset *preset = layout_presets; preset->name;
	     preset++) {
		if (!strcasecmp(text, preset->name)) {
			*layout = preset->layout;
			return NULL;
		}
	}

	if (snprintf(copy, sizeof(copy), "%s", text) >= (int)sizeof(copy))
		return not_a_layout;
	*layout = (struct uuid7_layout){ .unit_ms = 1 };
	while (rest) {
		const char *error = parse_setting(strsep(&rest, ","), layout,
						  &seen);

		if (error)
			return error;
	}

	if ((seen & REQUIRED) != REQUIRED)
		return "a custom layout needs time=, node=, sequence= and epoch=";
	if (!layout->time_bits)
		return "the time field needs at least 1 bit";
	if (layout->time_bits + layout->node_bits + layout->sequence_bits > 64)
		return "the fields add up to more than 64 bits";
	return NULL;
}

char *format_layout(char text[LAYOUT_TEXT_SIZE],
		    const struct uuid7_layout *layout)
{
	const struct layout_preset *preset = layout_preset(layout);
	char epoch[TIME_TEXT_SIZE];

	if (preset) {
		snprintf(text, LAYOUT_TEXT_SIZE, "%s", preset->name);
		return text;
	}
	format_time(epoch, time_from_ms(layout->epoch_ms),
		    layout->epoch_ms % 1000 ? 3 : 0);
	snprintf(text, LAYOUT_TEXT_SIZE,
		 "time=%u,node=%u,sequence=%u,epoch=%s,unit=%u%s",
		 layout->time_bits, layout->node_bits, layout->sequence_bits,
		 epoch, layout->unit_ms,
		 layout->flags & UUID7_LAYOUT_NODE_LOW ? ",node-low" : "");
	return text;
}

const struct layout_preset *layout_preset(const struct uuid7_layout *layout)
{
	for (const struct layout_preset *preset = layout_presets; preset->name;
	     preset++)
		if (layout_equal(layout, &preset->layout))
			return preset;
	return NULL;
}

/* The kernel's structs have no padding. */
bool layout_equal(const struct uuid7_layout *a, const struct uuid7_layout *b)
{
	return !memcmp(a, b, sizeof(*a));
}

/* The time field takes a bit, so the shift is by 63 at most. */
uint64_t layout_max_node(const struct uuid7_layout *layout)
{
	return (1ULL << layout->node_bits) - 1;
}

int64_t layout_unit_ms(const struct uuid7_layout *layout, uint64_t unit)
{
	int64_t ms;

	if (__builtin_mul_overflow(unit, layout->unit_ms, &ms) ||
	    __builtin_add_overflow(ms, layout->epoch_ms, &ms))
		return INT64_MAX;
	return ms;
}

int64_t layout_end_ms(const struct uuid7_layout *layout)
{
	if (layout->time_bits >= 63)
		return INT64_MAX;
	return layout_unit_ms(layout, 1ULL << layout->time_bits);
}

const char *snowflake_strerror(int error)
{
	switch (error) {
	case EINVAL:
		return "the layout is malformed, or the grant's range is empty";
	case ESTALE:
		return "the module was reloaded or the VM was cloned while the grant was being made";
	case EBUSY:
		return "the host has a grant for another layout or node, or a lease, and only force replaces it";
	case ERANGE:
		return "the node does not fit the layout's node field";
	case EDOM:
		return "the layout's epoch is in the future; check it, and the clock";
	case EOVERFLOW:
		return "the layout's time field is used up; check the clock, or move to a later epoch";
	case ENODATA:
		return "this host has no node; run uuid7-lease, or uuid7 snowflake grant";
	case EKEYEXPIRED:
		return "the grant has expired; see why uuid7-lease does not renew it";
	case EPERM:
	case EACCES:
		return "not permitted; a grant needs root (CAP_SYS_ADMIN, outside any user namespace)";
	default:
		return strerror(error);
	}
}
