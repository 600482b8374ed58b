// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Strips what editors, spreadsheets and databases put around an ID.
 *
 * libuuid7 strips blanks, quotes and braces, and the table here has the rest.
 * They come in layers, as in "=""123""",, or '\x01ab'::bytea, so the stripping
 * repeats until nothing more comes off.
 */
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include <uuid7.h>

#include "unwrap.h"

static const struct wrapper {
	const char *before;
	const char *after;
	/* This is a binary literal, and is stripped only from a whole ID in hex. */
	bool binary;
} wrappers[] = {
	/* A byte order mark, no-break and zero-width spaces, and page breaks. */
	{ "\xef\xbb\xbf", "", false },
	{ "", "\xef\xbb\xbf", false },
	{ "\xc2\xa0", "", false },
	{ "", "\xc2\xa0", false },
	{ "\xe2\x80\x8b", "", false },
	{ "", "\xe2\x80\x8b", false },
	{ "\f", "", false },
	{ "", "\f", false },
	{ "\v", "", false },
	{ "", "\v", false },

	/* A spreadsheet's empty columns, and its formula that keeps text as text. */
	{ "", ",", false },
	{ "", ";", false },
	{ "=\"", "\"", false },

	/* .NET, the MongoDB shell and PostgreSQL. */
	{ "(", ")", false },
	{ "UUID(", ")", false },
	{ "'", "'::uuid", false },
	{ "'", "'::bytea", false },
	{ "E'", "'::bytea", false },
	{ "E'", "'", false },

	/* C and MySQL, PostgreSQL and its COPY, standard SQL, MySQL again. */
	{ "0x", "", true },
	{ "\\x", "", true },
	{ "\\\\x", "", true },
	{ "X'", "'", true },
	{ "UNHEX('", "')", true },

	/*
	 * A spreadsheet's mark for text. It comes last, as others above start
	 * with it.
	 */
	{ "'", "", false },
};

static bool is_hex_id(const char *text, size_t length)
{
	size_t digits = 0;

	while (digits < length && isxdigit((unsigned char)text[digits]))
		digits++;
	return digits == length && length >= 16 && length % 8 == 0;
}

/* Strip @wrapper from the text. Returns false if the text does not have it. */
static bool take_off(const struct wrapper *wrapper, const char **text,
		     size_t *length)
{
	size_t before = strlen(wrapper->before), after = strlen(wrapper->after);
	size_t inner = *length - before - after;

	if (*length < before + after ||
	    strncasecmp(*text, wrapper->before, before) ||
	    strncasecmp(*text + before + inner, wrapper->after, after) ||
	    (wrapper->binary && !is_hex_id(*text + before, inner)))
		return false;
	*text += before;
	*length = inner;
	return true;
}

/*
 * A quick test that the text has no wrapper, which saves most IDs a search of
 * the table.
 */
static bool is_plain(const char *text, size_t length)
{
	return length > 2 && isalnum((unsigned char)text[0]) &&
	       isalnum((unsigned char)text[1]) &&
	       tolower((unsigned char)text[1]) != 'x' &&
	       isalnum((unsigned char)text[length - 1]);
}

bool unwrap(const char **text, size_t *length, bool binary)
{
	const struct wrapper *end = wrappers + sizeof(wrappers) / sizeof(*end);
	const struct wrapper *wrapper = wrappers;

	while (wrapper < end) {
		size_t old_length = *length;

		*text = uuid7_unwrap(*text, length);
		if (*length < old_length)
			continue;
		if (is_plain(*text, *length))
			break;
		for (wrapper = wrappers; wrapper < end; wrapper++)
			if ((binary || !wrapper->binary) &&
			    take_off(wrapper, text, length))
				break;
		if (wrapper < end && wrapper->binary)
			return true;
	}
	return false;
}
