// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Converts Snowflake layouts to and from text. The kernel knows a layout only
 * as numbers, so the names are defined here.
 *
 * uuid7-lease stores the text that uuid7_layout_format() writes, so the text
 * for a given layout must never change. Even a new entry in named[] would
 * change it, from a list of settings to a name.
 */
#include <string.h>

#include <uuid7.h>

#include "core/snowflake.h"
#include "date.h"

/*
 * As Unix milliseconds, this is a time in 1973. We refuse a smaller epoch other
 * than 0, because the user probably meant seconds or a year.
 */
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

/*
 * Splits @text at its first @mark. @head gets the part before the mark, @text
 * keeps the part after it, and both are trimmed. If there is no mark, @head
 * gets everything and the result is false.
 */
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

/*
 * This function, and each parse function below, returns NULL on success, or
 * else a constant phrase that says what is wrong.
 */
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

/*
 * Reads a unit such as "ms", "s" or "minutes", and returns its length in
 * milliseconds. No unit means milliseconds, and an unknown one gives 0.
 */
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

/* Reads a length such as "10" or "0.5 s", which must be whole milliseconds. */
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

/* Reads one setting, such as "node=10", and sets its bit in @seen. */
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

/* Reads a layout's name, or a list of settings with commas between them. */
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

/*
 * Returns the layout's name if it has one. Otherwise it writes the layout's
 * settings into @text, and returns that.
 */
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
