/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The types that all the stages of reading a log share. An entry is one line on its
 * way through those stages, and the selector says which of its IDs is its own.
 * log.c lists the stages in their order.
 */
#ifndef CLI_ENTRY_H
#define CLI_ENTRY_H

#include <json-c/json.h>
#include <string.h>

#include "../formats/scan.h"
#include "../formats/uuid.h"
#include "../options.h"
#include "../output.h"

/* The longest line or row of a table, and the longest record. */
#define LOG_LINE_LIMIT (16 << 20)
#define RECORD_LIMIT   (64 << 20)

/* A string of bytes that grows as pieces are added. */
struct buffer {
	char *bytes;
	size_t length, capacity;
};

static inline void buffer_add(struct buffer *buffer, const char *text,
			      size_t length)
{
	if (length >= buffer->capacity - buffer->length) {
		buffer->capacity = 2 * (buffer->length + length + 1);
		buffer->bytes = resize(buffer->bytes, buffer->capacity, 1);
	}
	memcpy(buffer->bytes + buffer->length, text, length);
	buffer->length += length;
}

static inline void buffer_add_line(struct buffer *buffer, const char *text,
				   size_t length)
{
	buffer_add(buffer, text, length);
	buffer_add(buffer, "\n", 1);
}

/* The longest NanoID fits in a value. Anything longer is cut off. */
#define VALUE_SIZE 4096

/* The text of one field, without its quotes and escapes. */
struct value {
	size_t length;
	char text[VALUE_SIZE];
};

static inline void value_set(struct value *value, const void *text,
			     size_t length)
{
	value->length = length < VALUE_SIZE ? length : VALUE_SIZE;
	if (length)
		memcpy(value->text, text, value->length);
}

/* The values of --format. */
enum log_format {
	FORMAT_AUTO,
	FORMAT_TEXT,
	FORMAT_LOGFMT,
	FORMAT_JSON,
	/* Tables. */
	FORMAT_CSV,
	FORMAT_TSV,
	FORMAT_PSQL,
	FORMAT_W3C,
	/* Wrappers. */
	FORMAT_DOCKER,
	FORMAT_CRI,
	FORMAT_JOURNAL,
	FORMATS
};

static inline bool format_is_table(enum log_format format)
{
	return format >= FORMAT_CSV && format <= FORMAT_W3C;
}

enum entry_kind {
	/* The line has no ID of its own. */
	ENTRY_TEXT,
	ENTRY_ID,
	/* The line names the columns of a table. */
	ENTRY_HEADER,
	/* The line is blank, or is a table's rule, footer or comment. */
	ENTRY_FILLER,
	/* The field holds something that is not an ID, or cannot be read. */
	ENTRY_BAD,
};

/* The reasons why a line may have been misread. log.c has a message for each. */
enum warning {
	WARNING_NONE,
	WARNING_NOT_WRAPPED,
	WARNING_MESSAGE_OMITTED,
	WARNING_JSON_JOINED,
	WARNING_JSON_SPREAD,
	WARNING_ROW_NARROW,
	WARNING_ROW_WIDE,
	WARNING_ROW_SWALLOWS,
	WARNING_ROW_BROKEN,
	WARNING_NOT_IN_FIELD,
	WARNING_MENTION,
	WARNINGS
};

/* An ID's sort key: its time first, and then its last 16 bytes. */
struct rank {
	int64_t unix_ms;
	uint64_t high, low;
};

static inline bool rank_is_before(const struct rank *a, const struct rank *b)
{
	/* A branch on whether the times are equal would often be mispredicted. */
	if ((a->unix_ms ^ b->unix_ms) | (a->high ^ b->high))
		return a->unix_ms < b->unix_ms + (a->high < b->high);
	return a->low < b->low;
}

/*
 * One line of a log. The pieces of a line that a wrapper has split make one entry,
 * and so do the lines of one row of a table. It is valid until the next is read.
 */
struct entry {
	/* The bytes as they stand in the file, without the last newline. */
	const char *raw;
	size_t raw_length;
	uint64_t line;
	/* What the program wrote. This is @raw unless there is a wrapper. */
	const char *text;
	size_t length;
	/* How much of @text is a prefix such as syslog's, if records were asked for. */
	size_t prefix;
	/* The parsed object of a journal's entry, or of a line of Docker's, or NULL. */
	json_object *wrapper;
	/* The index of the process, container or stream that wrote the line. */
	unsigned int source;

	enum entry_kind kind;
	enum warning warning;
	/* The line is the first of a record. Only set if records were asked for. */
	bool starts;
	/* The caller provides @id. For ENTRY_BAD, its text is what @problem is about. */
	struct id *id;
	struct rank rank;
	const char *problem;
};

static inline enum entry_kind entry_bad(struct entry *entry, const char *text,
					size_t length, const char *problem)
{
	entry->id->text = text;
	entry->id->length = length;
	entry->problem = problem;
	return ENTRY_BAD;
}

/* The program's own text, behind any prefix. */
static inline const char *entry_message(const struct entry *entry)
{
	return entry->text + entry->prefix;
}

static inline void entry_take_id(struct entry *entry, const struct entry *from)
{
	memcpy(entry->id, from->id,
	       offsetof(struct id, bytes) + from->id->size);
	entry->rank = from->rank;
}

/* selector.c */

/* clang-format off */
#define SELECTOR_OPTIONS { .id = OPT_FIRST }, { .id = OPT_FIELD }, { .id = OPT_FORMAT }
/* clang-format on */

#define HELP_FIELD                                                                     \
	"--field takes a JSON key (a.b for a nested one), a logfmt key, or the name\n" \
	"or number of a column. Files may be compressed. See uuid7-logs(7).\n"         \
	"Formats: auto text logfmt json csv tsv psql w3c docker cri journal.\n"

/* How a command reads its logs. It does not change while they are read. */
struct selector {
	const struct id_type *type;
	/* What counts as an ID in free text, if IDs of the type can be found there. */
	struct scan scan;
	bool can_scan;
	/* A field's ID must hold a time. */
	bool needs_time;
	/* A line's own ID is its first, or the one in this field, or else its newest. */
	bool first;
	const char *field;
	/* The field as the number of a column, or 0. */
	size_t column;
	enum log_format format;
	/* Group the lines into records. */
	bool records;
	/* Only the records' boundaries matter, so their own IDs need not be found. */
	bool only_boundaries;
	/* In a file that does not have the field, take each line's newest ID. */
	bool field_is_optional;
	/* The files are followed as they grow. */
	bool live;
};

/*
 * Set up a selector for IDs that hold a time. The range does not filter them: it
 * only adds to the times that are plausible for an ID.
 */
void selector_init_timed(struct selector *selector, const struct args *args,
			 const struct id_type *type, int64_t since_ms,
			 int64_t until_ms);

/* The same for IDs of any kind. In free text, those without a time need @timeless. */
void selector_init_any(struct selector *selector, const struct args *args,
		       const struct id_type *type, bool timeless);

/* These two set the @entry's ID and rank, and return its kind. */
enum entry_kind select_in_text(const struct selector *selector,
			       const char *text, size_t length,
			       struct entry *entry);
enum entry_kind select_in_value(const struct selector *selector,
				const struct value *value, struct entry *entry);

/* Whether the ID of @later has a better claim than that of @best, which came first. */
bool selector_prefers(const struct selector *selector,
		      const struct entry *later, const struct entry *best);

/* Whether all of @text is an ID. A number that could be a year or a count is not. */
bool selector_accepts(const struct selector *selector, const char *text,
		      size_t length);

/* Whether an ID stands anywhere in @text. */
bool selector_finds_id(const struct selector *selector, const char *text,
		       size_t length);

/* Whether @text is one long word with many digits: a damaged ID, not a heading. */
bool resembles_id(const char *text, size_t length);

/* A file spells its IDs as bare hex digits if two are within this many records. */
#define HEX_REACH 3

/* What the IDs of one file have been like, for selector_is_chance(). */
struct id_history {
	/* The time of the last own ID, if there has been one. */
	bool has_id;
	int64_t last_ms;
	/* The last ID of bare hex digits: its time, and how many records ago it came. */
	int64_t last_hex_ms;
	uint64_t since_hex;
};

/* The part of selector_is_chance() for all but a UUID with its hyphens. */
bool selector_judge_id(const struct selector *selector,
		       struct id_history *history, const struct entry *entry);

/* Takes each record's first line in turn. True if its ID is only a hash or a number. */
static inline bool selector_is_chance(const struct selector *selector,
				      struct id_history *history,
				      const struct entry *entry)
{
	if (entry->kind != ENTRY_ID || entry->rank.unix_ms == SCAN_NO_TIME) {
		history->since_hex++;
		return false;
	}
	if (entry->id->length != UUID_TEXT_LENGTH)
		return selector_judge_id(selector, history, entry);
	history->has_id = true;
	history->last_ms = entry->rank.unix_ms;
	history->since_hex = HEX_REACH;
	return false;
}

#endif
