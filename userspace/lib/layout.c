// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Snowflake layouts to and from text. The kernel knows only their numbers.
 * uuid7-lease stores what uuid7_layout_format() writes, so a layout's spelling
 * must never change, not even by its gaining a name.
 */
#include <string.h>

#include <uuid7.h>

#include "core/snowflake.h"
#include "date.h"

/* As unix ms this is in 1973, so a smaller number is seconds, or a year. */
#define MIN_NUMERIC_EPOCH_MS 100000000000ULL

static const struct {
	const char *name;
	struct uuid7_layout layout;
} named[] = {
	{ "twitter", UUID7_LAYOUT_TWITTER },
	{ "discord", { 1420070400000, 1, 42, 10, 12, 0 } },
	{ "instagram", { 1314220021721, 1, 41, 13, 10, 0 } },
	{ "sonyflake",
	  { 1409529600000, 10, 39, 16, 8, UUID7_LAYOUT_NODE_LOW } },
	{ "sonyflake2",
	  { 1735689600000, 10, 39, 16, 8, UUID7_LAYOUT_NODE_LOW } },
};

#define NAMED (sizeof(named) / sizeof(named[0]))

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

static bool is_word(struct string_view text, const char *word)
{
	return take(&text, word) && at_end(&text);
}

static bool is_number(struct string_view text, uint64_t *value)
{
	return take_digits(&text, 19, value) && at_end(&text);
}

/* Cuts @text at its first @mark. @head gets what lies before that, trimmed. */
static bool cut(struct string_view *text, char mark, struct string_view *head)
{
	bool found = false;

	*head = (struct string_view){ text->at, text->at };
	while (!found && !at_end(text)) {
		found = *text->at++ == mark;
		head->end += !found;
	}
	trim(head);
	trim(text);
	return found;
}

static const char *parse_width(struct string_view text, __u8 *bits)
{
	uint64_t value;

	if (!is_number(text, &value) || value > 64)
		return "a field's width is 0 to 64 bits";
	*bits = value;
	return NULL;
}

static const char *parse_epoch(struct string_view text,
			       struct uuid7_layout *layout)
{
	int64_t date_ms;
	uint64_t ms;

	if (uuid7_date_parse(text, &date_ms))
		ms = date_ms;
	else if (!is_number(text, &ms))
		return "the epoch is not a date such as 2020-01-01, a time such as 2020-01-01T12:00:00Z, or unix ms";
	else if (ms && ms < MIN_NUMERIC_EPOCH_MS)
		return "an epoch given as a number is in unix ms; multiply seconds by 1000, or give a date";
	if (ms >= UUID7_LAYOUT_EPOCH_LIMIT_MS)
		return "the epoch must lie between the years 1970 and 10889";
	layout->epoch_ms = ms;
	return NULL;
}

/* The milliseconds in the word that follows a number. */
static uint64_t take_scale(struct string_view *text)
{
	if (take(text, "ms") || at_end(text))
		return 1;
	if (take(text, "second") || take(text, "sec") || take(text, "s")) {
		take(text, "s");
		return 1000;
	}
	if (take(text, "minute") || take(text, "min") || take(text, "m")) {
		take(text, "s");
		return 60000;
	}
	return 0;
}

static const char *parse_unit(struct string_view text,
			      struct uuid7_layout *layout)
{
	uint64_t whole, thousandths = 0, scale, ms;

	take_digits(&text, 9, &whole);
	if (take(&text, "."))
		for (int n = take_digits(&text, 3, &thousandths); n < 3; n++)
			thousandths *= 10;
	trim(&text);
	scale = take_scale(&text);
	ms = whole * scale + thousandths * scale / 1000;
	if (!at_end(&text) || !ms || ms > UUID7_LAYOUT_MAX_UNIT_MS ||
	    thousandths * scale % 1000)
		return "the unit is 1 to 60000 ms";
	layout->unit_ms = ms;
	return NULL;
}

static const char *parse_setting(struct string_view text,
				 struct uuid7_layout *layout,
				 unsigned int *seen)
{
	static const char *const names[SETTINGS] = {
		"time", "node", "sequence", "epoch", "unit", "node-low",
	};
	enum setting setting = TIME;
	struct string_view name;
	bool has_value = cut(&text, '=', &name);

	while (setting < SETTINGS && !is_word(name, names[setting]))
		setting++;
	if (setting == SETTINGS || has_value == (setting == NODE_LOW))
		return "not twitter, discord, instagram, sonyflake, sonyflake2, or a layout such as time=41,node=10,sequence=12,epoch=2020-01-01[,unit=1][,node-low]";
	if (*seen & 1U << setting)
		return "a setting of the layout is given twice";
	*seen |= 1U << setting;

	switch (setting) {
	case TIME:
		return parse_width(text, &layout->time_bits);
	case NODE:
		return parse_width(text, &layout->node_bits);
	case SEQUENCE:
		return parse_width(text, &layout->sequence_bits);
	case EPOCH:
		return parse_epoch(text, layout);
	case UNIT:
		return parse_unit(text, layout);
	default:
		layout->flags |= UUID7_LAYOUT_NODE_LOW;
		return NULL;
	}
}

static const char *parse(struct string_view text, struct uuid7_layout *layout)
{
	unsigned int seen = 0;
	struct string_view setting;
	const char *wrong;
	bool more;

	trim(&text);
	for (size_t i = 0; i < NAMED; i++) {
		if (is_word(text, named[i].name)) {
			*layout = named[i].layout;
			return NULL;
		}
	}
	do {
		more = cut(&text, ',', &setting);
		wrong = parse_setting(setting, layout, &seen);
		if (wrong)
			return wrong;
	} while (more);

	if ((seen & REQUIRED) != REQUIRED)
		return "a custom layout needs time=, node=, sequence= and epoch=";
	if (uuid7_layout_valid(layout))
		return NULL;
	return layout->time_bits ? "the fields add up to more than 64 bits" :
				   "the time field needs at least 1 bit";
}

int uuid7_layout_parse(const char *text, size_t length,
		       struct uuid7_layout *layout, const char **why)
{
	struct uuid7_layout parsed = { .unit_ms = 1 };
	const char *wrong = parse((struct string_view){ text, text + length },
				  &parsed);

	if (why)
		*why = wrong;
	if (wrong)
		return -EINVAL;
	*layout = parsed;
	return 0;
}

/* Returns the layout's name, or else @text with its settings. */
static const char *spell(const struct uuid7_layout *layout, char *text)
{
	char *to = text;

	for (size_t i = 0; i < NAMED; i++)
		if (uuid7_layout_equal(layout, &named[i].layout))
			return named[i].name;

	to = put_number(to, "time=", layout->time_bits, 1);
	to = put_number(to, ",node=", layout->node_bits, 1);
	to = put_number(to, ",sequence=", layout->sequence_bits, 1);
	to = uuid7_date_format(stpcpy(to, ",epoch="), layout->epoch_ms);
	to = put_number(to, ",unit=", layout->unit_ms, 1);
	stpcpy(to, layout->flags & UUID7_LAYOUT_NODE_LOW ? ",node-low" : "");
	return text;
}

int uuid7_layout_format(const struct uuid7_layout *layout, char *text,
			size_t size)
{
	char settings[UUID7_LAYOUT_TEXT_SIZE];
	const char *spelling;

	if (!uuid7_layout_valid(layout))
		return -EINVAL;
	spelling = spell(layout, settings);
	if (strlen(spelling) >= size)
		return -ENOBUFS;
	memcpy(text, spelling, strlen(spelling) + 1);
	return 0;
}

const char *uuid7_layout_name(unsigned int index)
{
	return index < NAMED ? named[index].name : NULL;
}
