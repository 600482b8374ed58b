/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Small helpers for text. Those that take an end or a length need no NUL. */
#ifndef CLI_TEXT_H
#define CLI_TEXT_H

#include <stdbool.h>
#include <string.h>

/* Keeps a rare case out of its caller, where it would cost registers on every line. */
#define NOINLINE __attribute__((__noinline__))

/*
 * Whether a file that starts with these bytes is text, and not binary data or
 * UTF-16.
 */
bool looks_like_text(const char *start, size_t size);

bool is_utf8(const char *string);

static inline const char *skip_blanks(const char *text, const char *end)
{
	while (text < end && (*text == ' ' || (*text >= '\t' && *text <= '\r')))
		text++;
	return text;
}

static inline bool starts_with(const char *text, const char *end,
			       const char *word)
{
	return (size_t)(end - text) >= strlen(word) &&
	       !memcmp(text, word, strlen(word));
}

/*
 * Find @word in the text, or return NULL. On a short line this beats memmem(),
 * which is slow to start, provided that the word's first byte is rare.
 */
static inline const char *find_word(const char *text, const char *end,
				    const char *word)
{
	while ((text = memchr(text, *word, end - text)) &&
	       !starts_with(text, end, word))
		text++;
	return text;
}

/* The length of the byte order mark that starts @text, or 0. */
static inline size_t bom_length(const char *text, size_t length)
{
	return starts_with(text, text + length, "\xef\xbb\xbf") ? 3 : 0;
}

#endif
