// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Finding a key in a line of key=value pairs. The pairs may stand among other words,
 * as they do behind syslog's prefix. A logger that writes to a terminal may put colour
 * codes on either side of the key, of the equals sign and of the value.
 */
#include <ctype.h>

#include "../formats/text.h"
#include "formats.h"

/* The quote that closes the one at @text, or NULL. */
static const char *closing_quote(const char *text, const char *end)
{
	for (const char *at = text + 1; at < end; at++) {
		if (*at == '"')
			return at;
		at += *at == '\\' && at + 1 < end;
	}
	return NULL;
}

static bool is_colour_parameter(char byte)
{
	return byte == ';' || isdigit((unsigned char)byte);
}

const char *skip_colours(const char *text, const char *end)
{
	while (starts_with(text, end, "\033[")) {
		const char *at = text + 2;

		while (at < end && is_colour_parameter(*at))
			at++;
		if (at == end || *at != 'm')
			break;
		text = at + 1;
	}
	return text;
}

/* Step back over any colour codes that end at @text, but not past @line. */
static const char *before_colours(const char *line, const char *text)
{
	while (text > line && text[-1] == 'm') {
		const char *at = text - 1;

		while (at > line && is_colour_parameter(at[-1]))
			at--;
		if (at - line < 2 || memcmp(at - 2, "\033[", 2))
			break;
		text = at - 2;
	}
	return text;
}

/* Whether the whole word before the sign at @equals is @key. */
static bool is_key(const char *line, const char *equals, const char *key)
{
	const char *start = before_colours(line, equals);
	size_t length = strlen(key);

	if ((size_t)(start - line) < length ||
	    memcmp(start - length, key, length))
		return false;
	start -= length;
	return start == line || before_colours(line, start) != start ||
	       (start[-1] && strchr(" \t[({,;|", start[-1]));
}

static const char *end_of_value(const char *text, const char *end)
{
	const char *quote = text < end && *text == '"' ?
				    closing_quote(text, end) :
				    NULL;

	if (quote)
		return quote + 1;
	while (text < end && *text != ' ' && *text != '\t')
		text++;
	return text;
}

bool logfmt_find(const char *text, size_t length, const char *key,
		 struct value *value)
{
	const char *end = text + length, *at = text;

	end -= length && end[-1] == '\r';
	while (at < end) {
		const char *next = at + 1;

		if (*at == '"') {
			/* A quote that is never closed is an inch mark. */
			next = (closing_quote(at, end) ?: at) + 1;
		} else if (*at == '\\' && next < end) {
			next++;
		} else if (*at == '=') {
			const char *start = skip_colours(next, end);

			next = end_of_value(start, end);
			if (is_key(text, at, key)) {
				value_set(value, start,
					  before_colours(start, next) - start);
				return true;
			}
		}
		at = next;
	}
	return false;
}
