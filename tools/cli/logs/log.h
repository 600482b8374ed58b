/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Reading a log or an export as entries, each with one ID of its own or none. */
#ifndef CLI_LOG_H
#define CLI_LOG_H

#include "formats.h"

/* How far out of order a log may be, unless --window is given. */
#define DEFAULT_WINDOW_MS 5000

/* record.c */

/* A line continues a record only if its source wrote one of this many lines above. */
#define RECORD_REACH 1000

/*
 * The layouts are learned from this many records, and then stay as they are. A search
 * can therefore pass over later records, and still find the same boundaries.
 */
#define LEARNED_RECORDS 100

/* How a line begins. */
enum layout {
	LAYOUT_BLANK,
	LAYOUT_INDENTED,
	/* With an exception's name, or other words that only a stack trace has. */
	LAYOUT_TRACE,
	/* With a word that is an exception's name only in some places, as "Error:" is. */
	LAYOUT_LABEL,
	/* With nothing that is recognised. */
	LAYOUT_PLAIN,

	/* The rest are the prefixes that loggers give to a record's first line. */
	LAYOUT_JSON,
	LAYOUT_ID,
	LAYOUT_KEY,
	LAYOUT_ADDRESS,
	LAYOUT_TIME,
	LAYOUT_LEVEL,
	/* The time or level is in brackets, or follows a name. */
	LAYOUT_INNER_TIME,
	LAYOUT_INNER_LEVEL,
};

/* What one source's records look like, and how its current record has gone so far. */
struct records {
	/* A bit for each layout that starts a record even without an ID. */
	uint32_t layouts;
	/* A hash of the key before the own ID, as in id=ID, or 0. */
	uint32_t key;
	/* The records that those were learned from, by how they began. */
	unsigned int prefixed, plain, plain_with_id;
	/* One with an ID has had a prefix; one has begun unlike a stack trace. */
	bool has_prefixed_id, has_ordinary_id;
	/* A bit for each other prefix that has started a record by having an ID. */
	uint32_t other_layouts;

	/* The number of the source's last line, or 0. */
	uint64_t last_line;
	enum layout last_layout;
	bool in_trace;
	/* The last indented line was a frame such as "at a.B.c(B.java:1)". */
	bool ended_in_at_frame;
	/* Lines of the current record that might have started another. */
	unsigned int near_misses;
};

enum layout layout_of(const char *text, const char *end);

/* Whether the layouts have been learned, and no later line will change them. */
static inline bool records_are_learned(const struct records *records)
{
	return records->prefixed + records->plain_with_id >= LEARNED_RECORDS;
}

/* Whether a line of @layout starts a record, whatever it holds and whatever is above. */
static inline bool records_always_start(const struct records *records,
					enum layout layout)
{
	return records->layouts & 1U << layout || layout == LAYOUT_JSON;
}

/* The part of records_next() that few lines need. */
bool records_judge(struct records *records, struct entry *entry,
		   enum layout layout, bool told);

/*
 * Takes each of a source's lines in turn, and tells whether it starts a record. @told
 * means that the user has said where a line's own ID is.
 */
static inline bool records_next(struct records *records, struct entry *entry,
				enum layout layout, bool told)
{
	bool starts = true;

	/* A line that begins with a quote may be part of JSON, and need a warning. */
	if (records_are_learned(records) && records->layouts & 1U << layout &&
	    entry->length && *entry_message(entry) != '"')
		records->in_trace = false;
	else
		starts = records_judge(records, entry, layout, told);
	records->last_layout = layout;
	return starts;
}

/* wrapper.c */

enum {
	SOURCE_UNWRAPPED,
	/* The streams of a container, in Docker's or CRI's file. */
	SOURCE_STDOUT,
	SOURCE_STDERR,
	/* The entries of a journal that are each a whole record. */
	SOURCE_WHOLE,
	/* The others go to processes as they appear, and the least recent is reused. */
	SOURCE_FIRST_NAMED,
	SOURCES = 256
};

/* A process, container or stream that writes to a log. */
struct log_source {
	/* A hash of its name, and the number of the line at which it was last seen. */
	uint64_t key, seen;
	/* The pieces so far of a line that was split, and where they began. */
	struct buffer raw, text;
	uint64_t line;
	struct records records;
};

struct wrapper {
	enum log_format format;
	/* Leave JSON unparsed wherever a search for IDs can see through it. */
	bool lazy;
	/* The first line has Docker's keys. */
	bool is_docker;
	json_object *object;
	/* A journal's message that came as an array of bytes. */
	struct buffer bytes;
	struct log_source *sources;
	unsigned int source_count;
	/* How many sources are in the middle of a split line. */
	unsigned int split_lines;
	/* The source that was last found for a key with these low bits. */
	uint8_t recent[1024];
};

void wrapper_init(struct wrapper *wrapper, enum log_format format);
void wrapper_free(struct wrapper *wrapper);

/* Read a line, and fill in @entry up to its source. False as for lines_try_next(). */
bool wrapper_next(struct wrapper *wrapper, struct lines *lines,
		  struct entry *entry);

/* Unwrap the one line in @entry's raw text, and leave the sources as they are. */
bool wrapper_peek(struct wrapper *wrapper, struct entry *entry);

/* The stream of a line of Docker's or CRI's, without parsing it. 0 if not sure. */
unsigned int wrapper_stream_of(const char *line, const char *end);

/*
 * Whether the line is surely a journal entry that holds a whole record as readable
 * text. The line is not parsed.
 */
bool wrapper_is_whole_record(const char *line, const char *end);

/*
 * If the line has a prefix that names its writer, as syslog's does, set the @entry's
 * source and prefix.
 */
void wrapper_skip_prefix(struct wrapper *wrapper, struct entry *entry);

/* Whether a line starts with a date and a time as syslog writes them. */
static inline bool has_syslog_time(const char *text, const char *end)
{
	return end - text > 15 && text[3] == ' ' && text[9] == ':' &&
	       text[12] == ':';
}

/* Forget the pieces of split lines, as after a seek. */
void wrapper_reset(struct wrapper *wrapper);

/* log.c */

struct log {
	const struct selector *selector;
	struct lines lines;
	struct wrapper wrapper;
	struct table table;
	struct value value;
	struct id_history history;
	/* The source of the last line, if a prefix such as syslog's named it. */
	unsigned int prefix_source;
	/* What has been met so far. Rows are the text below the last header. */
	bool has_text, has_rows, has_ids, has_bad;
	/* A key has given an ID, so the file is no table. */
	bool has_keys;
	/* A bad value has been reported. */
	bool warned;
	/* Some IDs were taken from free text, since no line has had the field. */
	bool did_without_field;
	/* True from a seek to the next ID, as those lines lack their context. */
	bool after_seek;
	struct {
		uint64_t count, first_line;
	} warnings[WARNINGS];
};

/* A failure shows as the end of the entries, and log_report() tells of it. */
void log_open(struct log *log, const char *path,
	      const struct selector *selector);
void log_close(struct log *log);

/* Read the next entry. False at the end, and while a live input is waiting. */
bool log_next(struct log *log, struct entry *entry);

/* The same for a caller that needs only the text, and searches all of it. */
bool log_next_text(struct log *log, struct entry *entry);

/* Go to the first line that starts at or after @offset, which is not 0. */
void log_seek(struct log *log, off_t offset);
void log_set_after_seek(struct log *log, bool after_seek);

/* Report an ENTRY_BAD, if it is the log's first that has no warning of its own. */
void log_warn(struct log *log, const struct entry *entry);

/* When a file without any ID is at fault. A file that lacks the field always is. */
enum log_need {
	NEED_NOTHING,
	/* If it has text, unless it is a table without rows. */
	NEED_ID_IN_ROWS,
	/* If it has text. */
	NEED_ID_IN_TEXT,
};

/* Report the errors and warnings of a log that has ended. Returns the exit status. */
int log_report(const struct log *log, enum log_need need);

static inline const char *log_name(const struct log *log)
{
	return file_name(log->lines.input.path);
}

/* Print each line of @text, behind @name and a colon unless @name is NULL. */
void print_lines(const char *name, const char *text, size_t length);

#endif
