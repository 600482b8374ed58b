/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The escapes and colour codes that touch an ID in a log. */
#ifndef CLI_ESCAPES_H
#define CLI_ESCAPES_H

#include <stddef.h>

/*
 * An escape ends in letters or digits, as \n, %2F and ESC[32m do, and those run
 * into the word after it. Returns where the word at @word would then really
 * start, or @word if it follows no escape. The text runs from @line to @end.
 */
const char *escape_skip(const char *line, const char *word, const char *end);

/* The length of the hyphen at @text, plain, escaped or turned into _. 0 if none. */
size_t escape_hyphen_length(const char *text, const char *end);

#endif
