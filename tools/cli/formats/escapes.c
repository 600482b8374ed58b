// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Recognises the escapes and colour codes that can touch an ID in a log.
 *
 * Nothing is decoded, because a line does not say how it is escaped. "%01" may
 * be an escape, or a percent sign before an ID that starts with 01, so the
 * scanner tries both readings.
 */
#include <ctype.h>
#include <stdbool.h>
#include <string.h>
#include <strings.h>

#include "escapes.h"

#define LONGEST_COLOUR 40

static bool starts_with(const char *text, const char *end, const char *start)
{
	size_t length = strlen(start);

	return (size_t)(end - text) >= length &&
	       !strncasecmp(text, start, length);
}

static bool ends_with(const char *line, const char *text, const char *ending)
{
	size_t length = strlen(ending);

	return (size_t)(text - line) >= length &&
	       !strncasecmp(text - length, ending, length);
}

/*
 * Returns the place after @count hex digits at @text, or @otherwise if they are
 * not there.
 */
static const char *skip_digits(const char *text, const char *end, int count,
			       const char *otherwise)
{
	for (; count; count--, text++)
		if (text == end || !isxdigit((unsigned char)*text))
			return otherwise;
	return text;
}

/*
 * Skip the end of a code such as ESC[1;32m or ESC[K, whose ESC may itself be
 * escaped.
 */
static const char *skip_colour(const char *line, const char *word,
			       const char *end)
{
	static const char *const openers[] = {
		"\033[", "\\u001b[", "\\x1b[", "\\033[",   "\\e[",
		"#033[", "^[[",	     "%1b[",   "\\u{1b}[",
	};
	const char *start = word, *at = word;

	while (at < end && isdigit((unsigned char)*at))
		at++;
	if (at == end || (*at != 'm' && *at != 'K'))
		return word;
	while (start > line && word - start < LONGEST_COLOUR &&
	       (start[-1] == ';' || isdigit((unsigned char)start[-1])))
		start--;
	for (size_t i = 0; i < sizeof(openers) / sizeof(openers[0]); i++)
		if (ends_with(line, start, openers[i]))
			return at + 1;
	return word;
}

/* Skip what follows the backslash in \n, \x22, \u0022, \U00000022 or \042. */
static const char *skip_backslash(const char *word, const char *end)
{
	if (isdigit((unsigned char)*word))
		return skip_digits(word, end, 3, word);
	if (*word == 'x')
		return skip_digits(word + 1, end, 2, word);
	if (*word == 'u' || *word == 'U')
		return skip_digits(word + 1, end, *word == 'u' ? 4 : 8, word);
	return word + 1;
}

/* Skip what follows the percent sign in %2F, or in %252F if a URL was encoded twice. */
static const char *skip_percent(const char *word, const char *end)
{
	const char *at = word;

	while (starts_with(at, end, "25") && skip_digits(at, end, 4, NULL))
		at += 2;
	return skip_digits(at, end, 2, word);
}

const char *escape_skip(const char *line, const char *word, const char *end)
{
	if (word == line || word == end)
		return word;
	switch (word[-1]) {
	case '[':
	case ';':
		return skip_colour(line, word, end);
	case '(':
		/* tput sgr0 selects the character set with ESC(B. */
		return word + (*word == 'B' && ends_with(line, word, "\033("));
	case '\\':
		return skip_backslash(word, end);
	case '%':
		return skip_percent(word, end);
	case '#':
		/* rsyslog writes a control character in octal, as in #012. */
		return *word == '0' ? skip_digits(word, end, 3, word) : word;
	case '^':
		/* cat -v and syslogd write one as in ^I. */
		return word + !!isupper((unsigned char)*word);
	case '=':
		/* Quoted-printable mail writes an equals sign as =3D. */
		return end - word >= 2 && !memcmp(word, "3D", 2) ? word + 2 :
								   word;
	default:
		return word;
	}
}

size_t escape_hyphen_length(const char *text, const char *end)
{
	/* The names of control groups have _ or \x2d in place of a hyphen. */
	static const char *const hyphens[] = {
		"-", "_", "\\x2d", "\\\\x2d", "\\u002d", "%2d", "%252d",
	};

	for (size_t i = 0; i < sizeof(hyphens) / sizeof(hyphens[0]); i++)
		if (starts_with(text, end, hyphens[i]))
			return strlen(hyphens[i]);
	return 0;
}
