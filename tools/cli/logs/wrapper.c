// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Each line is judged by itself, since the output of merge mixes wrappers.
 *
 *   Docker   {"log":"text\n","stream":"stdout","time":"..."}
 *   CRI      2026-01-31T12:00:00.5Z stdout F text
 *   journal  {"__CURSOR":"...","MESSAGE":"text"}
 */
#include <stdlib.h>
#include <sys/param.h>

#include "../formats/text.h"
#include "jsonl.h"
#include "wrapper.h"

/* Docker splits a line after this many bytes. */
#define DOCKER_PIECE  16384
#define CRI_TIME_SIZE sizeof("2026-01-31T12:00:00.123456789+01:00")
#define MESSAGE_KEY   "MESSAGE\""

/* What one line of the file turned out to be. */
struct piece {
	bool is_stderr;
	/* More of the program's line is to come. */
	bool partial;
};

static bool has_pieces(const struct wrapper *wrapper)
{
	return wrapper->streams[0].raw.length || wrapper->streams[1].raw.length;
}

static NOINLINE bool read_cri(struct entry *entry, struct piece *piece)
{
	const char *end = entry->raw + entry->raw_length, *at;

	at = memchr(entry->raw, ' ', MIN(entry->raw_length, CRI_TIME_SIZE));
	if (!at)
		return false;
	piece->is_stderr = starts_with(at, end, " stderr ");
	if (!piece->is_stderr && !starts_with(at, end, " stdout "))
		return false;
	at += strlen(" stdout ");
	/* Further tags may follow a colon. */
	if (at == end || (*at != 'P' && *at != 'F') ||
	    (at + 1 < end && !strchr(" :\r", at[1])))
		return false;
	piece->partial = *at == 'P';
	at = memchr(at, ' ', end - at);
	entry->text = at ? at + 1 : end;
	entry->length = end - entry->text;
	entry->length -= entry->length && end[-1] == '\r';
	return true;
}

static void take_string(struct entry *entry, json_object *string)
{
	entry->text = json_object_get_string(string);
	entry->length = json_object_get_string_len(string);
}

static NOINLINE bool read_docker(struct wrapper *wrapper, struct entry *entry,
				 struct piece *piece)
{
	json_object *log, *stream;

	if (wrapper->lazy && entry->raw_length < DOCKER_PIECE &&
	    !has_pieces(wrapper))
		return true;
	wrapper->object = jsonl_parse(entry->raw, entry->raw_length, NULL);
	log = json_object_object_get(wrapper->object, "log");
	stream = json_object_object_get(wrapper->object, "stream");
	if (!json_object_is_type(log, json_type_string) || !stream)
		return false;
	take_string(entry, log);
	piece->is_stderr = !strcmp(json_object_get_string(stream), "stderr");
	if (entry->length && entry->text[entry->length - 1] == '\n')
		entry->length--;
	else
		piece->partial = entry->length >= DOCKER_PIECE;
	entry->wrapper = wrapper->object;
	return true;
}

/* journalctl writes a message with control characters, such as colours, as bytes. */
static void take_bytes(struct buffer *bytes, struct entry *entry,
		       json_object *array)
{
	bytes->length = 0;
	buffer_add(bytes, "", 0);
	for (size_t i = 0; i < json_object_array_length(array); i++) {
		char byte = json_object_get_int(
			json_object_array_get_idx(array, i));

		buffer_add(bytes, &byte, 1);
	}
	entry->text = bytes->bytes;
	entry->length = bytes->length;
}

static NOINLINE bool read_journal(struct wrapper *wrapper, struct entry *entry)
{
	const char *end = entry->raw + entry->raw_length, *key = entry->raw;
	json_object *message;

	/* Its first letter is rarer than the quote before that. */
	do
		key = find_word(key + 1, end, MESSAGE_KEY);
	while (key && key[-1] != '"');
	if (!key)
		return false;
	if (wrapper->lazy && starts_with(key, end, MESSAGE_KEY ":\""))
		return true;
	wrapper->object = jsonl_parse(entry->raw, entry->raw_length, NULL);
	if (!json_object_object_get_ex(wrapper->object, "MESSAGE", &message))
		return false;

	if (!message)
		entry->doubt = DOUBT_MESSAGE_OMITTED;
	else if (json_object_is_type(message, json_type_string))
		take_string(entry, message);
	else if (json_object_is_type(message, json_type_array) &&
		 json_object_is_type(json_object_array_get_idx(message, 0),
				     json_type_int))
		take_bytes(&wrapper->bytes, entry, message);
	entry->wrapper = wrapper->object;
	return true;
}

static NOINLINE bool read_json(struct wrapper *wrapper, struct entry *entry,
			       struct piece *piece)
{
	const char *text = entry->raw, *end = text + entry->raw_length;

	/* Docker puts this key first. If a tool has moved it, it has on every line. */
	if (entry->line == 1)
		wrapper->is_docker = find_word(text, end, "\"log\"") &&
				     find_word(text, end, "\"stream\"");
	if (starts_with(text, end, "{\"log\":") ||
	    (wrapper->is_docker && find_word(text, end, "\"log\"")))
		return read_docker(wrapper, entry, piece);
	return read_journal(wrapper, entry);
}

static bool unwrap_line(struct wrapper *wrapper, struct entry *entry,
			struct piece *piece)
{
	const char *text = entry->raw, *end = text + entry->raw_length;

	switch (wrapper->format) {
	case FORMAT_AUTO:
		if (text < end && *text == '{')
			return read_json(wrapper, entry, piece);
		return end - text > 10 && text[10] == 'T' && text[4] == '-' &&
		       read_cri(entry, piece);
	case FORMAT_DOCKER:
		return read_docker(wrapper, entry, piece);
	case FORMAT_CRI:
		return read_cri(entry, piece);
	case FORMAT_JOURNAL:
		return text < end && read_journal(wrapper, entry);
	default:
		return false;
	}
}

static void give_pieces(struct pieces *pieces, struct entry *entry)
{
	entry->raw = pieces->raw.bytes;
	entry->raw_length = pieces->raw.length - 1;
	entry->text = pieces->text.bytes;
	entry->length = pieces->text.length;
	entry->line = pieces->line;
	pieces->raw.length = 0;
	pieces->text.length = 0;
}

/* False if the line is a piece that others will follow. */
static NOINLINE bool join(struct wrapper *wrapper, struct lines *lines,
			  struct entry *entry, const struct piece *piece)
{
	struct pieces *pieces = &wrapper->streams[piece->is_stderr];

	if (!pieces->raw.length && !piece->partial)
		return true;
	if (!pieces->raw.length)
		pieces->line = entry->line;
	buffer_add_line(&pieces->raw, entry->raw, entry->raw_length);
	buffer_add(&pieces->text, entry->text, entry->length);
	if (pieces->raw.length > LOG_LINE_LIMIT)
		lines_fail(
			lines,
			"the pieces of a split line pass the limit of 16 MiB");
	if (!piece->partial)
		give_pieces(pieces, entry);
	return !piece->partial;
}

static bool read_line(struct wrapper *wrapper, struct lines *lines,
		      struct entry *entry)
{
	if (wrapper->object) {
		json_object_put(wrapper->object);
		wrapper->object = NULL;
	}
	entry->wrapper = NULL;
	entry->doubt = DOUBT_NONE;
	entry->raw = lines_try_next(lines, &entry->raw_length);
	entry->line = lines->number;
	if (entry->raw && entry->line == 1) {
		size_t bom = bom_length(entry->raw, entry->raw_length);

		entry->raw += bom;
		entry->raw_length -= bom;
	}
	entry->text = entry->raw;
	entry->length = entry->raw_length;
	return entry->raw;
}

bool wrapper_next(struct wrapper *wrapper, struct lines *lines,
		  struct entry *entry)
{
	while (read_line(wrapper, lines, entry)) {
		const char *end = entry->raw + entry->raw_length;
		struct piece piece = { 0 };

		if (!unwrap_line(wrapper, entry, &piece)) {
			if (wrapper->format >= FORMAT_DOCKER &&
			    skip_blanks(entry->raw, end) < end)
				entry->doubt = DOUBT_NOT_WRAPPED;
			return true;
		}
		if (entry->text == entry->raw ||
		    join(wrapper, lines, entry, &piece))
			return true;
	}
	if (lines->input.waiting || !has_pieces(wrapper))
		return false;
	/* The file ends before the line does. */
	give_pieces(&wrapper->streams[!wrapper->streams[0].raw.length], entry);
	return true;
}

void wrapper_reset(struct wrapper *wrapper)
{
	for (size_t i = 0; i < ARRAY_SIZE(wrapper->streams); i++) {
		wrapper->streams[i].raw.length = 0;
		wrapper->streams[i].text.length = 0;
	}
}

void wrapper_free(struct wrapper *wrapper)
{
	for (size_t i = 0; i < ARRAY_SIZE(wrapper->streams); i++) {
		free(wrapper->streams[i].raw.bytes);
		free(wrapper->streams[i].text.bytes);
	}
	free(wrapper->bytes.bytes);
	json_object_put(wrapper->object);
}
