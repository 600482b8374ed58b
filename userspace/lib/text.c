// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * IDs to and from text. The three spellings differ in length, so the length
 * picks the parser; wrappings are looked for only once that has failed.
 */
#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>

#include "codec.h"

static const struct uuid7_codec *codec(void)
{
	static const struct uuid7_codec *_Atomic chosen;
	const struct uuid7_codec *table =
		atomic_load_explicit(&chosen, memory_order_relaxed);

	if (!table) {
		table = uuid7_codec_pick();
		atomic_store_explicit(&chosen, table, memory_order_relaxed);
	}
	return table;
}

static size_t line_size(unsigned int format)
{
	switch (format) {
	case UUID7_FORMAT_TEXT:
		return UUID7_SIZE_TEXT;
	case UUID7_FORMAT_HEX:
		return UUID7_SIZE_HEX;
	case UUID7_FORMAT_ULID:
		return UUID7_SIZE_ULID;
	default:
		return 0;
	}
}

int uuid7_format_lines(const uuid7_t *ids, size_t count, unsigned int format,
		       char *text, size_t size)
{
	size_t needed;

	if (!line_size(format))
		return -EINVAL;
	if (__builtin_mul_overflow(count, line_size(format), &needed) ||
	    size < needed)
		return -ENOBUFS;
	codec()->format[format](ids, count, text);
	return 0;
}

int uuid7_format(const uuid7_t *id, unsigned int format, char *text,
		 size_t size)
{
	int err = uuid7_format_lines(id, 1, format, text, size);

	if (!err)
		text[line_size(format) - 1] = '\0';
	return err;
}

static inline int parse_bare(const char *text, size_t length, uuid7_t *id)
{
	switch (length + 1) {
	case UUID7_SIZE_TEXT:
		return codec()->parse[UUID7_FORMAT_TEXT](text, id);
	case UUID7_SIZE_HEX:
		return codec()->parse[UUID7_FORMAT_HEX](text, id);
	case UUID7_SIZE_ULID:
		return codec()->parse[UUID7_FORMAT_ULID](text, id);
	default:
		return -EINVAL;
	}
}

/* Not isspace() or strncasecmp(): they depend on the locale. */
static bool is_blank(char c)
{
	return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

static size_t urn_prefix(const char *text, size_t length)
{
	static const char lower[] = "urn:uuid:", upper[] = "URN:UUID:";

	for (size_t i = 0; lower[i]; i++)
		if (i == length || (text[i] != lower[i] && text[i] != upper[i]))
			return 0;
	return strlen(lower);
}

/* Returns how many bytes, 0 or 1, to drop at each end. */
static size_t enclosed(const char *text, size_t length, char open, char close)
{
	return length >= 2 && text[0] == open && text[length - 1] == close;
}

static __attribute__((noinline)) int parse_wrapped(const char *text,
						   size_t length, uuid7_t *id)
{
	size_t skip;

	for (; length && is_blank(*text); length--)
		text++;
	while (length && is_blank(text[length - 1]))
		length--;

	skip = enclosed(text, length, '"', '"') +
	       enclosed(text, length, '\'', '\'');
	text += skip;
	length -= 2 * skip;

	skip = enclosed(text, length, '{', '}');
	if (skip)
		return parse_bare(text + 1, length - 2, id);
	skip = urn_prefix(text, length);
	return parse_bare(text + skip, length - skip, id);
}

int uuid7_parse(const char *text, size_t length, uuid7_t *id)
{
	int err = parse_bare(text, length, id);

	return err == -EINVAL ? parse_wrapped(text, length, id) : err;
}
