/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the stages of reading a log fill in, one after another. log.c has the order. */
#ifndef CLI_ENTRY_H
#define CLI_ENTRY_H

#include <json-c/json.h>

#include "../formats/id.h"

/* The longest line, joined line or row of a table. */
#define LOG_LINE_LIMIT (16 << 20)
/* The longest record that is held in memory. */
#define RECORD_LIMIT   (64 << 20)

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
	/* It has no ID of its own. */
	ENTRY_TEXT,
	ENTRY_ID,
	/* It names the columns of a table. */
	ENTRY_HEADER,
	/* A blank line, or a table's rule, footer or comment. */
	ENTRY_FILLER,
	/* The field holds something that is not an ID, or cannot be read. */
	ENTRY_BAD,
};

/* Why a line may have been misread. log.c has the words for each. */
enum doubt {
	DOUBT_NONE,
	DOUBT_NOT_WRAPPED,
	DOUBT_MESSAGE_OMITTED,
	DOUBT_JSON_JOINED,
	DOUBT_JSON_SPREAD,
	DOUBT_ROW_NARROW,
	DOUBT_ROW_WIDE,
	DOUBT_ROW_SWALLOWS,
	DOUBT_ROW_BROKEN,
	DOUBT_NOT_IN_FIELD,
	DOUBT_MENTION,
	DOUBTS
};

/* Where an ID sorts: by its time, then by its last 16 bytes. */
struct rank {
	int64_t unix_ms;
	uint64_t high, low;
};

static inline bool rank_is_before(const struct rank *a, const struct rank *b)
{
	/* Whether two times are equal is a toss-up, so there is no branch on it. */
	if ((a->unix_ms ^ b->unix_ms) | (a->high ^ b->high))
		return a->unix_ms < b->unix_ms + (a->high < b->high);
	return a->low < b->low;
}

/* A line, or several that make one. It is good until the next is read. */
struct entry {
	/* As it stands in the file, without the last newline. */
	const char *raw;
	size_t raw_length;
	uint64_t line;
	/* What the program wrote. It is the same unless there is a wrapper. */
	const char *text;
	size_t length;
	/* The object of a wrapper that is JSON, or NULL. */
	json_object *wrapper;

	enum entry_kind kind;
	enum doubt doubt;
	/* The caller provides this. For ENTRY_BAD its text is what @problem is about. */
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

#endif
