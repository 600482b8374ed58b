/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A log or an export, read as lines that each have one ID or none. */
#ifndef CLI_LOG_H
#define CLI_LOG_H

#include <ctype.h>

#include "../formats/scan.h"
#include "../lines.h"
#include "../options.h"
#include "table.h"

/* The longest line, or row of a table. */
#define LOG_LINE_LIMIT (16 << 20)

/* How far out of order a log may be, unless --window is given. */
#define DEFAULT_WINDOW_MS 5000

/* clang-format off */
#define PICK_OPTIONS { .id = OPT_FIRST }, { .id = OPT_FIELD }
/* clang-format on */

#define HELP_FIELD                                                                     \
	"--field takes a JSON key (a.b for a nested one), a logfmt key, or the name\n" \
	"or number of a CSV or TSV column. Files may be gzip. See uuid7-logs(7).\n"

/* Which ID of a line is the line's own. */
struct pick {
	const struct id_type *type;
	/* What counts as an ID in free text, if IDs of the type can be found there. */
	struct scan scan;
	bool can_scan;
	/* An ID must hold a time. */
	bool needs_time;
	/* The value of --field, or NULL for the first ID; and that as a number, or 0. */
	const char *field;
	size_t column;
};

/* Pick IDs that hold a time. The range only tells which times are plausible. */
void pick_timed(struct pick *pick, const struct args *args,
		const struct id_type *type, int64_t since_ms, int64_t until_ms);

/* Pick IDs of any kind. In free text, those without a time only if @timeless. */
void pick_any(struct pick *pick, const struct args *args,
	      const struct id_type *type, bool timeless);

enum entry_kind {
	ENTRY_TEXT,
	ENTRY_ID,
	/* It names the columns of a table. */
	ENTRY_HEADER,
	/* The field holds something that is not an ID, or cannot be read. */
	ENTRY_BAD,
};

/* A line, or a row that spans several. It is good until the next is read. */
struct entry {
	enum entry_kind kind;
	const char *text;
	size_t length;
	uint64_t line;
	/* The caller provides this. For ENTRY_BAD its text is what the problem is about. */
	struct id *id;
	int64_t unix_ms;
	const char *problem;
};

enum log_format {
	LOG_UNKNOWN,
	LOG_KEYS,
	LOG_TABLE
};

struct log {
	const struct pick *pick;
	struct lines lines;
	enum log_format format;
	struct table table;
	size_t header_cells;
	struct value value;
	/* What has been met so far. */
	bool has_text, has_ids, has_header, has_bad, has_broken_row, warned;
	/* After a seek, a line may be the middle of a quoted cell. */
	bool adrift;
	/* The time of the last ID, if there was one that is not bare hex digits. */
	int64_t sure_ms;
};

/* A failure shows as the end of the entries, and log_close() reports it. */
void log_open(struct log *log, const char *path, const struct pick *pick);
bool log_next(struct log *log, struct entry *entry);

/* Go to the first line that starts at or after @offset, which is not 0. */
void log_seek(struct log *log, off_t offset);

/* Report the first ENTRY_BAD of a log. */
void log_warn(struct log *log, const struct entry *entry);

/* Returns the exit status. With @needs_ids, text without any is a fault. */
int log_close(struct log *log, bool needs_ids);

static inline const char *log_name(const struct log *log)
{
	return input_name(log->lines.input.path);
}

static inline const char *skip_blanks(const char *text, const char *end)
{
	while (text < end && isspace((unsigned char)*text))
		text++;
	return text;
}

/* The length of the byte order mark that starts @text, or 0. */
static inline size_t bom_length(const char *text, size_t length)
{
	return length >= 3 && !memcmp(text, "\xef\xbb\xbf", 3) ? 3 : 0;
}

#endif
