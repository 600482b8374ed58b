// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Each hint starts with a space, and is empty where there is nothing to say. */
#include <ctype.h>
#include <string.h>

#include "../formats/scan.h"
#include "../formats/uuid.h"
#include "../when.h"
#include "hints.h"

/* As long as a Snowflake that a spreadsheet has rounded, such as 1.29403E+18. */
#define SHORTEST_DAMAGED_ID 11

bool resembles_id(const char *text, size_t length)
{
	size_t digits = 0;

	for (size_t i = 0; i < length; i++) {
		if (strchr(" \t;|", text[i]))
			return false;
		digits += !!isdigit((unsigned char)text[i]);
	}
	return length >= SHORTEST_DAMAGED_ID && digits > length / 3;
}

static bool holds_any(const struct id *id, const char *set)
{
	for (; *set; set++)
		if (memchr(id->text, *set, id->length))
			return true;
	return false;
}

/* The kind of an ID with other words beside it, or ID_ANY if there is none. */
static enum id_kind kind_among_words(const struct id_type *type,
				     const struct id *line)
{
	struct scan_text text = scan_text(line->text, line->length);
	struct scan scan;
	int64_t unix_ms;
	struct id id;

	if (!holds_any(line, " \t,;|=:/") ||
	    scan_init_pasted(&scan, type, time_to_ms(when_now())) ||
	    !scan_next(&scan, &text, &id, &unix_ms))
		return ID_ANY;
	return id.kind;
}

const char *hint_for_bad_line(const struct id_type *type,
			      struct source_item *item)
{
	enum id_kind kind = kind_among_words(type, &item->id);
	bool has_columns = item->header_line && holds_any(&item->id, "\t,;|");

	if (kind != ID_ANY || resembles_id(item->id.text, item->id.length))
		item->header_line = 0;
	if (kind == ID_SNOWFLAKE && type->kind != ID_SNOWFLAKE)
		return " (to read each line's ID, use --first --as snowflake, or --field)";
	if (kind != ID_ANY)
		return " (to read each line's ID, use --first or --field)";
	if (!has_columns || !item->header_line)
		return "";
	item->header_line = 0;
	return " (if it is a header, name the IDs' column with --field)";
}

const char *hint_for_disorder(const struct id *id, const struct id *previous)
{
	int version = id->kind == ID_UUID ? uuid_version(id->bytes) : 0;
	const char *tie_hint = id_kinds[id->kind]->tie_hint;
	int64_t unix_ms, previous_ms;

	if (version == 1)
		return " (v1 does not sort by time; use --unordered)";
	if (id->kind == ID_SNOWFLAKE || id->kind == ID_SQIDS)
		return "";
	if (!id_time(id, NULL, &unix_ms))
		return " (such IDs hold no time to sort by; use --unordered)";
	if (tie_hint && id_time(previous, NULL, &previous_ms) &&
	    unix_ms == previous_ms)
		return tie_hint;
	return "";
}
