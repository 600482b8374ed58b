/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Helpers that read and write short ASCII text. We avoid the C library's
 * functions for this, because they depend on the locale, need a NUL at the end,
 * or are not safe in a signal handler.
 */
#ifndef UUID7_VIEW_H
#define UUID7_VIEW_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The text that is still to be read. */
struct string_view {
	const char *at;
	const char *end;
};

static inline bool at_end(const struct string_view *text)
{
	return text->at == text->end;
}

static inline bool is_blank(char c)
{
	return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

static inline void trim(struct string_view *text)
{
	while (!at_end(text) && is_blank(*text->at))
		text->at++;
	while (!at_end(text) && is_blank(text->end[-1]))
		text->end--;
}

/*
 * If @text starts with @word, in upper or lower case, moves past it and returns
 * true. @word itself must be in lower case.
 */
static inline bool take(struct string_view *text, const char *word)
{
	const char *at = text->at;

	for (; *word; word++, at++)
		if (at == text->end ||
		    (*at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at) != *word)
			return false;
	text->at = at;
	return true;
}

/*
 * Reads up to @most decimal digits into @value, and returns how many there
 * were. @most must not exceed 19, or the value could overflow.
 */
static inline int take_digits(struct string_view *text, int most,
			      uint64_t *value)
{
	int digits = 0;

	for (*value = 0; digits < most && !at_end(text) && *text->at >= '0' &&
			 *text->at <= '9';
	     digits++)
		*value = *value * 10 + (*text->at++ - '0');
	return digits;
}

/* Writes @before, then @value in at least @width digits. Returns the end. */
static inline char *put_number(char *to, const char *before, uint64_t value,
			       int width)
{
	int digits = 1;

	while (*before)
		*to++ = *before++;
	for (uint64_t rest = value; rest >= 10 || digits < width; rest /= 10)
		digits++;
	for (int i = digits; i--; value /= 10)
		to[i] = '0' + value % 10;
	return to + digits;
}

#endif /* UUID7_VIEW_H */
