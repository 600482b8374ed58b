/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Recognises the escapes and colour codes that can touch an ID in a log. */
#ifndef CLI_ESCAPES_H
#define CLI_ESCAPES_H

#include <stddef.h>

/*
 * Skip the end of an escape at the start of a word. Escapes such as \n, %2F and
 * ESC[32m end in letters or digits, which run into an ID that follows them.
 * Returns where the word at @word really starts, which is @word itself if it
 * follows no escape. The text runs from @line to @end.
 */
const char *escape_skip(const char *line, const char *word, const char *end);

/*
 * Returns the length of the hyphen at @text, which may be escaped or have become
 * an underscore, or 0 if there is none.
 */
size_t escape_hyphen_length(const char *text, const char *end);

#endif
