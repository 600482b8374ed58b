// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The commands read a time or a duration the same way wherever it stands. So
 * those in a layout are first put into the spellings that the library knows.
 */
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "layout.h"
#include "number.h"
#include "times.h"

#define SETTING_SIZE (TIME_TEXT_SIZE + 8)

/* May point *@setting at @plain. Returns what is wrong with its time, or NULL. */
static const char *respell(const char **setting, char plain[SETTING_SIZE])
{
	const char *text = *setting + strspn(*setting, " "), *error;
	struct timespec time;
	uint64_t number;
	int64_t ms;

	if (!strncasecmp(text, "epoch=", 6) && parse_u64(text + 6, &number)) {
		error = parse_time(text + 6, NULL, &time);
		if (error)
			return error;
		format_time(stpcpy(plain, "epoch="), time, 3);
		*setting = plain;
	} else if (!strncasecmp(text, "unit=", 5) &&
		   !parse_duration(text + 5, &ms)) {
		snprintf(plain, SETTING_SIZE, "unit=%lld", (long long)ms);
		*setting = plain;
	}
	return NULL;
}

const char *parse_layout(const char *text, struct uuid7_layout *layout)
{
	char typed[2 * LAYOUT_TEXT_SIZE], plain[2 * sizeof(typed)];
	char *rest = typed;
	const char *why;
	size_t length = 0;

	if (!uuid7_layout_parse(text, strlen(text), layout, &why) ||
	    snprintf(typed, sizeof(typed), "%s", text) >= (int)sizeof(typed))
		return why;
	while (rest) {
		const char *setting = strsep(&rest, ","), *error;
		char respelled[SETTING_SIZE];

		error = respell(&setting, respelled);
		if (error)
			return error;
		length += snprintf(plain + length, sizeof(plain) - length,
				   "%s%s", setting, rest ? "," : "");
		if (length >= sizeof(plain))
			return why;
	}
	uuid7_layout_parse(plain, length, layout, &why);
	return why;
}

char *format_layout(char text[LAYOUT_TEXT_SIZE],
		    const struct uuid7_layout *layout)
{
	if (uuid7_layout_format(layout, text, LAYOUT_TEXT_SIZE))
		snprintf(text, LAYOUT_TEXT_SIZE, "none");
	return text;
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

int64_t layout_end_ms(const struct uuid7_layout *layout)
{
	struct uuid7_snowflake_fields last;
	uint64_t lowest, highest;
	int64_t ms;

	if (uuid7_snowflake_bounds(layout, 0, UINT64_MAX, &lowest, &highest) ||
	    uuid7_snowflake_decode(layout, highest, &last) ||
	    __builtin_add_overflow(last.unix_ms, layout->unit_ms, &ms))
		return INT64_MAX;
	return ms;
}
