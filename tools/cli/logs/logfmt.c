// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Pairs may stand among other words, as behind syslog's prefix. Loggers that
 * write to a terminal put colour codes around the key.
 */
#include <ctype.h>

#include "logfmt.h"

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

/* Where the colour code that ends at @text starts, or @text. */
static const char *before_colour(const char *line, const char *text)
{
	const char *at = text;

	if (at == line || *--at != 'm')
		return text;
	while (at > line && (at[-1] == ';' || isdigit((unsigned char)at[-1])))
		at--;
	return at - line >= 2 && !memcmp(at - 2, "\033[", 2) ? at - 2 : text;
}

static bool is_key(const char *line, const char *equals, const char *key)
{
	const char *start = before_colour(line, equals);
	size_t length = strlen(key);

	if ((size_t)(start - line) < length ||
	    memcmp(start - length, key, length))
		return false;
	start -= length;
	return start == line || before_colour(line, start) != start ||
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

	while (at < end) {
		const char *next = at + 1;

		if (*at == '"') {
			/* A quote that is never closed is an inch mark. */
			next = (closing_quote(at, end) ?: at) + 1;
		} else if (*at == '\\' && next < end) {
			next++;
		} else if (*at == '=') {
			next = end_of_value(next, end);
			if (is_key(text, at, key)) {
				value_set(value, at + 1, next - at - 1);
				return true;
			}
		}
		at = next;
	}
	return false;
}
