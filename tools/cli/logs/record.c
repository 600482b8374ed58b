// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A stack trace is written with its record, so the IDs in it are no newer than the
 * record's own. A line with a newer ID therefore starts a record, and shows what such
 * lines look like in this file. A line with an older ID starts one if it has such a
 * shape, as when writers share a file. Otherwise it stays where it is.
 */
#include <ctype.h>
#include <sys/param.h>

#include "../formats/text.h"
#include "record.h"

static bool is_name(char byte)
{
	return isalnum((unsigned char)byte) || byte == '_' || byte & 0x80;
}

static uint32_t mix(uint32_t hash, char byte)
{
	return hash * 131 + (unsigned char)byte;
}

/* The first @count characters that are no part of a word. A run of blanks is one. */
static uint32_t mix_marks(uint32_t hash, const char *text, const char *end,
			  size_t count)
{
	for (char last = ' '; text < end && count; last = *text++) {
		if (is_name(*text) || (*text == ' ' && last == ' '))
			continue;
		hash = mix(hash, *text);
		count--;
	}
	return hash;
}

/* Where the key in front of @id ends, as in id=ID and "id": "ID", or NULL. */
static const char *find_key_end(const char *text, const char *id)
{
	const char *at = id - (id > text && id[-1] == '"');

	if (at > text && at[-1] == '=')
		return at - 1;
	at -= at > text && at[-1] == ' ';
	return at - text >= 2 && at[-1] == ':' && at[-2] == '"' ? at - 2 : NULL;
}

/*
 * A hash of how the line starts and what leads to its ID. Free text may stand before
 * an ID that has a key or ends the line, so there only the line's first marks count.
 */
static uint32_t shape_of(const struct entry *entry)
{
	const char *id = entry->id->text, *text = entry->text,
		   *end = text + entry->length, *key;
	uint32_t hash;

	/* It is in another field of the wrapper. */
	if ((uintptr_t)id - (uintptr_t)text >= entry->length)
		return 1;
	text = skip_blanks(text, id);
	if (text == id)
		return 0;
	hash = isdigit((unsigned char)*text) ? '0' : 'a';
	key = find_key_end(text, id);
	if (key) {
		while (key > text && is_name(key[-1]))
			hash = mix(hash, *--key);
		return mix_marks(hash, text, id, 1);
	}
	if (end - (id + entry->id->length) <= 2)
		return mix(mix_marks(hash, text, id, 2), id[-1]) + 1;
	return mix_marks(hash, text, id, SIZE_MAX);
}

/* Quicker and coarser than a shape: where the ID stands, and the line's first byte. */
static inline uintptr_t outline_of(const struct entry *entry)
{
	uintptr_t offset = (uintptr_t)entry->id->text - (uintptr_t)entry->text;

	return offset ? offset << 8 | (unsigned char)*entry->text : 1;
}

static bool knows(const struct records *records, uint32_t shape)
{
	for (unsigned int i = 0; i < MIN(records->learned, RECORD_SHAPES); i++)
		if (records->shapes[i] == shape)
			return true;
	return false;
}

/* Blanks that only align a number do not count. */
static inline bool is_indented(const struct entry *entry)
{
	const char *end = entry->text + entry->length;
	const char *start = skip_blanks(entry->text, end);

	return start > entry->text && start < end &&
	       (!isdigit((unsigned char)*start) ||
		(entry->kind == ENTRY_ID && start == entry->id->text));
}

static bool ends_with(const char *text, const char *end, const char *word)
{
	return (size_t)(end - text) >= strlen(word) &&
	       starts_with(end - strlen(word), end, word);
}

/* The colon behind a name that starts the line, as in "java.io.IOException:", or NULL. */
static const char *find_label_end(const struct entry *entry)
{
	const char *at = entry->text, *end = at + entry->length;

	if (!isalpha((unsigned char)*at))
		return NULL;
	while (at < end && (is_name(*at) || *at == '.' || *at == '$'))
		at++;
	return starts_with(at, end, ": ") ? at : NULL;
}

static bool looks_like_trace(const struct entry *entry)
{
	const char *text = entry->text, *label = find_label_end(entry);

	if (label)
		return ends_with(text, label, "Error") ||
		       ends_with(text, label, "Exception");
	return is_indented(entry) ||
	       starts_with(text, text + entry->length, "Caused by: ");
}

/* With --first, --field or a format of one line a record, a line in doubt starts one. */
static bool starts_when_told(const struct entry *entry, bool newer, bool trace)
{
	return newer || !trace ||
	       *skip_blanks(entry->text, entry->text + entry->length) == '{';
}

static bool starts_by_shape(struct records *records, struct entry *entry,
			    bool newer, bool trace)
{
	uint32_t shape = shape_of(entry);

	if (trace && !newer)
		return false;
	if (knows(records, shape))
		return true;
	if (newer && !trace) {
		records->shapes[records->learned++ % RECORD_SHAPES] = shape;
		return true;
	}
	/* The same ID sorts to the same place, and Python names its exception last. */
	if ((newer || rank_is_before(&entry->rank, &records->rank)) &&
	    !(records->in_trace && find_label_end(entry)))
		entry->doubt = entry->doubt ?: DOUBT_MENTION;
	return false;
}

/* As in "id": ..., which is inside an object that began on an earlier line. */
static bool is_json_member(const struct entry *entry)
{
	const char *end = entry->text + entry->length,
		   *at = skip_blanks(entry->text, end);

	at = *at == '"' ? memchr(at + 1, '"', end - at - 1) : NULL;
	return at && starts_with(at, end, "\":");
}

static NOINLINE void judge_id(struct records *records, struct entry *entry,
			      enum log_format format, bool told)
{
	bool newer = !records->begun ||
		     rank_is_before(&records->rank, &entry->rank);
	bool like_trace = looks_like_trace(entry);
	bool trace = like_trace && records->begun &&
		     !records->starts_like_trace;

	if (told || format == FORMAT_JSON || format == FORMAT_LOGFMT ?
		    !starts_when_told(entry, newer, trace) :
		    !starts_by_shape(records, entry, newer, trace)) {
		records->in_trace = is_indented(entry);
		entry->kind = ENTRY_TEXT;
		return;
	}
	records->outline = outline_of(entry);
	if (format != FORMAT_TEXT && is_json_member(entry)) {
		entry->doubt = DOUBT_JSON_SPREAD;
		records->outline = 0;
	}
	records->begun = true;
	records->rank = entry->rank;
	records->starts_like_trace = like_trace;
	records->in_trace = false;
}

void records_judge(struct records *records, const struct pick *pick,
		   struct entry *entry, bool by_field)
{
	if (entry->kind != ENTRY_ID) {
		records->in_trace = is_indented(entry);
	} else if (outline_of(entry) != records->outline ||
		   !rank_is_before(&records->rank, &entry->rank)) {
		judge_id(records, entry, pick->format, by_field || pick->first);
	} else {
		/* Most lines are newer than the last and laid out like it. */
		records->rank = entry->rank;
		records->in_trace = false;
	}
}
