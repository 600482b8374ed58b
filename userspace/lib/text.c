// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * IDs to and from text. The three spellings differ in length, so the length
 * picks the parser; wrappings are looked for only once that has failed.
 */
#include <errno.h>
#include <stdatomic.h>

#include "codec.h"
#include "view.h"

/* Returns the conversions that suit this CPU, which it picks at the first call. */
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

/* Returns the size of one ID and its newline, or 0 if @format is not text. */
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

/* Drops the first and the last byte if they are @open and @close. */
static bool take_pair(struct string_view *text, char open, char close)
{
	if (text->end - text->at < 2 || *text->at != open ||
	    text->end[-1] != close)
		return false;
	text->at++;
	text->end--;
	return true;
}

__attribute__((__noinline__)) const char *uuid7_unwrap(const char *text,
						       size_t *length)
{
	struct string_view id = { text, text + *length };

	trim(&id);
	if (!take_pair(&id, '"', '"'))
		take_pair(&id, '\'', '\'');
	if (!take_pair(&id, '{', '}'))
		take(&id, "urn:uuid:");
	*length = id.end - id.at;
	return id.at;
}

int uuid7_parse(const char *text, size_t length, uuid7_t *id)
{
	int err = parse_bare(text, length, id);

	if (err != -EINVAL)
		return err;
	text = uuid7_unwrap(text, &length);
	return parse_bare(text, length, id);
}
